seriatim_test(record SOURCES recorder_test.cpp LINK seriatim::check)
