#pragma once

#include "civl/layers/layout.hpp"

namespace seriatim::civl {

struct Reduction {
  std::size_t checked = 0;  // Bodies, at each of their layers.
  std::vector<Origin> failures;
};

// Checks that each fragment between yields is right movers, at most one non-mover, then left
// movers; that a mover procedure's body has its declared type; and that a new thread's precondition
// is left alone until the next yield.
Reduction check_reduction(const Layout& layout, Diagnostics& diagnostics);

}  // namespace seriatim::civl
