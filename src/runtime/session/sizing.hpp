#pragma once

#include <vector>

#include "runtime/session/explorer.hpp"

namespace seriatim::runtime {

// Estimates some work, ever more closely, for about so long.
Size measure(Explorer& explorer, const std::vector<Work>& work, double seconds);

// Cuts work into pieces of about the same size.
class Sizer {
 public:
  Sizer(Explorer& explorer, const std::vector<Work>& work);

  std::size_t count() const { return subtrees_.size(); }
  // Whether so many pieces would come out even, or nothing is left to cut.
  bool is_finer_than(std::uint64_t pieces) const;
  // Runs one execution of the largest subtree, which leaves the subtrees that branch off it.
  Status refine();
  std::vector<Work> deal(std::uint64_t pieces);

 private:
  struct Subtree {
    Path path;
    double runs;
    bool operator<(const Subtree& other) const { return runs < other.runs; }
  };

  Explorer& explorer_;
  std::vector<Subtree> subtrees_;  // A heap, with the largest first.
  double total_runs_ = 0;
  std::vector<Work> samples_;
};

}  // namespace seriatim::runtime
