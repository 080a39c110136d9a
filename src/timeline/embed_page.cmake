# Joins the page's markup, style and bundled script into one C++ string literal.
file(READ "${web}/src/page.html" page)
file(READ "${web}/src/page.css" style)
file(READ page.js script)
string(REPLACE "/* page.css */" "${style}" page "${page}")
string(REPLACE "/* page.js */" "${script}" page "${page}")
file(WRITE page.inc "R\"timeline(${page})timeline\"\n")
