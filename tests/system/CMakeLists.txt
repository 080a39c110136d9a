seriatim_test(system SOURCES system_test.cpp)
