seriatim_test(smt SOURCES smt_test.cpp LINK seriatim::smt)
