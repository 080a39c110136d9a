target_sources(seriatim_cli PRIVATE prove.cpp)
target_link_libraries(seriatim_cli PRIVATE seriatim::prove seriatim::civl seriatim::smt)
