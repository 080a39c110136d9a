seriatim_example(record_counter SOURCES record_counter.cpp LINK seriatim::check)
