seriatim_test(check
  SOURCES differential_test.cpp reference.cpp
  LINK seriatim::check)
