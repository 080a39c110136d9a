seriatim_test(actions
  SOURCES actions_test.cpp
  LINK seriatim::actions seriatim_check_reference)
