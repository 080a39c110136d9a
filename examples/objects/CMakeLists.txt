seriatim_example(object_tests SOURCES moodycamel_test.cpp stack_test.cpp
                 LINK seriatim::objects seriatim::explore GTest::gtest_main)
