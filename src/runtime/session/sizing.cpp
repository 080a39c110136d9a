#include "runtime/session/sizing.hpp"

#include <algorithm>

namespace seriatim::runtime {

namespace {
constexpr unsigned subtrees_per_piece = 16;
}  // namespace

Sizer::Sizer(Explorer& explorer, const std::vector<Work>& work) : explorer_(explorer) {
  constexpr double not_measured = 1e30;
  for (const Work& part : work) {
    for (const Path& path : part.paths) subtrees_.push_back({path, not_measured});
    if (part.first_sample != part.end_sample)
      samples_.push_back({{}, part.first_sample, part.end_sample});
  }
}

bool Sizer::is_finer_than(std::uint64_t pieces) const {
  return subtrees_.empty() ||
         subtrees_.front().runs * static_cast<double>(pieces * subtrees_per_piece) <= total_runs_ ||
         (subtrees_.front().runs <= 1 && subtrees_.size() >= pieces);
}

Status Sizer::refine() {
  std::pop_heap(subtrees_.begin(), subtrees_.end());
  const Subtree largest = std::move(subtrees_.back());
  subtrees_.pop_back();
  if (largest.runs <= total_runs_) total_runs_ -= largest.runs;
  Status status = explorer_.run_slice({{largest.path}}, 1);
  for (Path& path : status.work.front().paths) {
    const double runs = explorer_.estimate({path}, 4, 0.05).runs;
    total_runs_ += runs;
    subtrees_.push_back({std::move(path), runs});
    std::push_heap(subtrees_.begin(), subtrees_.end());
  }
  status.work.clear();
  return status;
}

Size measure(Explorer& explorer, const std::vector<Work>& work, double seconds) {
  std::vector<Path> paths;
  double samples = 0;
  for (const Work& part : work) {
    paths.insert(paths.end(), part.paths.begin(), part.paths.end());
    samples += static_cast<double>(part.end_sample - part.first_sample);
  }
  constexpr std::size_t broadest = 4096;
  const Stopwatch watch;
  Size sum;
  double weights = 0;
  for (std::size_t breadth = 16;
       breadth <= broadest && (weights == 0 || watch.seconds() < seconds / 2); breadth *= 2) {
    const Size size = explorer.estimate(paths, breadth, std::max(seconds, 0.2));
    const auto weight = static_cast<double>(breadth);
    sum = {sum.executions + weight * size.executions, sum.runs + weight * size.runs};
    weights += weight;
  }
  return {sum.executions / weights + samples, sum.runs / weights + samples};
}

// Each subtree in turn, from the largest, goes to the piece that has least.
std::vector<Work> Sizer::deal(std::uint64_t pieces) {
  std::vector<Work> work(pieces);
  std::vector<double> loads(pieces);
  std::sort(subtrees_.rbegin(), subtrees_.rend());
  for (Subtree& subtree : subtrees_) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += subtree.runs;
    work[lightest - loads.begin()].paths.push_back(std::move(subtree.path));
  }
  // Sampling has no subtrees, and a search that is being split has one range.
  for (const Work& range : samples_) {
    const Value count = range.end_sample - range.first_sample;
    for (std::uint64_t i = 0; i < pieces; ++i) {
      work[i].first_sample = range.first_sample + static_cast<std::uint64_t>(count * i / pieces);
      work[i].end_sample =
          range.first_sample + static_cast<std::uint64_t>(count * (i + 1) / pieces);
    }
  }
  return work;
}

}  // namespace seriatim::runtime
