seriatim_test(search SOURCES axioms.cpp search_test.cpp toy.cpp LINK seriatim_search)
# The oracle's time is all in its relations.
set_source_files_properties(axioms.cpp PROPERTIES COMPILE_OPTIONS -O2)
