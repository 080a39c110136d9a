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

seriatim_library(prove
  SOURCES explanations/explanation.cpp explanations/schedule.cpp explanations/unfolding.cpp
          explanations/unfolding_code.cpp
          layers/flow_graph.cpp layers/inferred_layers.cpp layers/layout.cpp layers/linearity.cpp
          layers/written_layers.cpp
          logic/effect.cpp logic/encode_expression.cpp logic/encode_function.cpp
          logic/encode_type.cpp logic/facts.cpp logic/machine.cpp logic/permissions.cpp
          logic/state.cpp logic/store.cpp
          obligations/claims.cpp obligations/definitions.cpp obligations/movers.cpp
          obligations/non_interference.cpp obligations/obligation.cpp obligations/premises.cpp
          obligations/proof.cpp obligations/reduction.cpp obligations/refinement.cpp
          obligations/sequential.cpp obligations/sequential_calls.cpp
          obligations/sequential_loops.cpp obligations/sequential_roots.cpp obligations/steps.cpp
          obligations/termination.cpp
          prover/discharge.cpp prover/memo.cpp prover/prover.cpp prover/query.cpp
          prover/statistics.cpp prover/trust.cpp
  PUBLIC seriatim::timeline
  PRIVATE seriatim::civl seriatim::smt seriatim::report seriatim::system fmt::fmt)
