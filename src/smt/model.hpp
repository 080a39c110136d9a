#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace seriatim::smt {

// The values in a solver's reply to `get-value`, written as users write them: -3, Some(1/2), Tid#0.
// Empty if the reply is anything else.
std::vector<std::string> read_values(std::string_view reply);

}  // namespace seriatim::smt
