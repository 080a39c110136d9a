#include "runtime/session/sizing.hpp"

#include <algorithm>
#include <chrono>
#include <random>

namespace seriatim::runtime {

namespace {
constexpr unsigned probes_per_subtree = 6;
constexpr unsigned subtrees_per_piece = 32;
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
    double runs = 0;
    for (unsigned i = 0; i < probes_per_subtree; ++i)
      runs += explorer_.probe(path).runs / probes_per_subtree;
    total_runs_ += runs;
    subtrees_.push_back({std::move(path), runs});
    std::push_heap(subtrees_.begin(), subtrees_.end());
  }
  status.work.clear();
  return status;
}

Explorer::Size Sizer::measure(double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::duration<double>(seconds);
  std::vector<const Path*> order;
  for (const Subtree& subtree : subtrees_) order.push_back(&subtree.path);
  std::ranges::shuffle(order, std::minstd_rand(order.size()));

  Explorer::Size size;
  std::size_t probes = 0;
  while (!order.empty() && (probes == 0 || (Clock::now() < end && !Machine::stop_requested))) {
    const Explorer::Size probe = explorer_.probe(*order[probes++ % order.size()]);
    size = {size.executions + probe.executions, size.runs + probe.runs};
  }
  const double scale =
      static_cast<double>(order.size()) / static_cast<double>(std::max<std::size_t>(probes, 1));
  double samples = 0;
  for (const Work& work : samples_)
    samples += static_cast<double>(work.end_sample - work.first_sample);
  return {size.executions * scale + samples, size.runs * scale + samples};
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
