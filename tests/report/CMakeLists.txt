seriatim_test(report SOURCES report_test.cpp LINK seriatim::report)
