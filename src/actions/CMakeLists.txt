seriatim_library(actions
  SOURCES action.cpp binders.cpp bounds.cpp contract.cpp data.cpp doubt.cpp expressions.cpp
          json_form.cpp library.cpp locality.cpp model.cpp resemblance.cpp specification.cpp
  PUBLIC seriatim::check
  PRIVATE seriatim::civl seriatim::report seriatim::system fmt::fmt)
