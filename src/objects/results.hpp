#pragma once

#include <functional>
#include <string>

#include "seriatim/object_options.hpp"
#include "system/budget.hpp"

namespace seriatim::objects {

ObjectResult result_of(Verdict verdict, std::string kind, std::string message,
                       const std::string& evidence = {});

// A description that does not fit its specification, or bad options, become an `error`.
ObjectResult guarded(const std::function<ObjectResult()>& test);

// The limits for one part of a longer job.
Limits remainder(Limits whole, const system::Budget& budget);

}  // namespace seriatim::objects
