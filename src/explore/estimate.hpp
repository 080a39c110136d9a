#pragma once

#include <functional>
#include <random>
#include <vector>

#include "explore/search.hpp"

namespace seriatim::exploration {

struct Size {
  double executions = 0;
  double runs = 0;  // Blocked executions too.
};

// An unbiased estimate of the subtrees under some paths. The search must hold no work. `breadth` is
// asked how many executions may be run at each level of the tree; zero gives up.
Size estimate(Search& search, const std::vector<Path>& roots, std::minstd_rand& random,
              const std::function<std::size_t()>& breadth);

}  // namespace seriatim::exploration
