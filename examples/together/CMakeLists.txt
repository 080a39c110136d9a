seriatim_example(explore_stock SOURCES explore_stock.cpp
                 LINK seriatim::objects seriatim::actions seriatim::explore)
seriatim_example(record_stock SOURCES record_stock.cpp LINK seriatim::check)
