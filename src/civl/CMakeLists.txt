# The libraries are built into the program as strings.
set(libraries "")
foreach(name base node set_size)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS library/${name}.bpl)
  file(READ library/${name}.bpl text)
  string(APPEND libraries "{\"${name}\", R\"bpl(${text})bpl\"},\n")
endforeach()
file(CONFIGURE OUTPUT libraries.inc CONTENT "@libraries@" @ONLY)

# Parsing, names and types. It needs no solver.
seriatim_library(civl
  SOURCES front_end.cpp
          syntax/lexer.cpp syntax/parse_declaration.cpp syntax/parse_expression.cpp
          syntax/parse_statement.cpp syntax/parser.cpp syntax/source.cpp syntax/walk.cpp
          types/check_declaration.cpp types/check_expression.cpp types/check_statement.cpp
          types/type.cpp types/unifier.cpp
  PRIVATE seriatim::report fmt::fmt)
target_include_directories(seriatim_civl PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
