seriatim_example(register SOURCES register.cpp LINK seriatim::check)
seriatim_example(key_value SOURCES key_value.cpp LINK seriatim::check)
seriatim_example(check_user_model SOURCES ../../bench/check_user_model.cpp LINK seriatim::check)
