seriatim_test(history
  SOURCES history_test.cpp
  LINK seriatim::history)
