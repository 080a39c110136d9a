#pragma once

#include <string>
#include <vector>

#include "civl/layers/layout.hpp"

namespace seriatim::civl {

// What a proof takes on trust, one line each, in the order of the source: axioms, procedures with
// no body, assumptions and the like.
std::vector<std::string> list_trusted(const Layout& layout);

}  // namespace seriatim::civl
