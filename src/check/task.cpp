#include "check/task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace seriatim::checking {
namespace {

using detail::Interval;

void sort_by_call(std::span<Index> ids, std::span<const Interval> intervals) {
  std::vector<std::pair<Time, Index>> calls;
  make_room(calls, ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) calls.emplace_back(intervals[i].call, ids[i]);
  std::ranges::stable_sort(calls, {}, &std::pair<Time, Index>::first);
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = calls[i].second;
}

}  // namespace

Task Task::requiring(std::span<const Index> kept) const {
  Index end = 0;
  for (const Index op : kept) end = std::max(end, last[op] + 1);
  Task task{{last.begin(), last.begin() + end}, std::vector<std::uint8_t>(end)};
  for (Index& point : task.last) {
    if (point != none) point = std::min(point, end - 1);
  }
  for (const Index op : kept) task.required[op] = true;
  return task;
}

Task make_task(const Subject& subject, std::span<Index> ids) {
  const std::size_t size = ids.size();
  // One more stands at the end, which nothing overlaps.
  std::vector<Interval> intervals = filled<Interval>(size + 1);
  subject.intervals(ids, intervals.data());
  bool is_sorted = true;
  for (std::size_t i = 0; i < size; ++i) {
    is_sorted &= intervals[i].call <= intervals[i + 1].call;
    if (intervals[i].call <= intervals[i].ret) continue;
    throw HistoryError(fmt::format("{} returns before it is called", subject.describe(ids[i])),
                       subject.origin(ids[i]).line);
  }
  if (!is_sorted) {
    sort_by_call(ids, intervals);
    subject.intervals(ids, intervals.data());
  }

  // Neighbours overlap about as many others, so one reach serves many binary searches, and the
  // processor can predict their length.
  constexpr std::size_t operations_between_shrinks = 128;
  std::size_t reach = 1;
  Task task{filled<Index>(size, none), std::vector<std::uint8_t>(size)};
  for (std::size_t op = 0; op < size; ++op) {
    if (op % operations_between_shrinks == 0) reach = (reach + 1) / 2;
    const Time ret = intervals[op].ret;
    if (ret == never) continue;
    const auto overlaps = [&](std::size_t other) {
      return intervals[std::min(other, size)].call <= ret;
    };
    while (overlaps(op + reach)) reach *= 2;
    std::size_t last = op;
    for (std::size_t stride = reach; (stride /= 2) > 0;) last += stride * overlaps(last + stride);
    task.last[op] = static_cast<Index>(last);
    task.required[op] = true;
  }
  return task;
}

std::vector<Index> sorted_by_key(std::span<const Index> keys, Index bound) {
  std::vector<Index> starts = filled<Index>(std::size_t{bound} + 1);
  for (const Index key : keys) {
    if (key != none) ++starts[key + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> sorted = filled<Index>(starts.back());
  for (Index i = 0; i < keys.size(); ++i) {
    if (keys[i] != none) sorted[starts[keys[i]]++] = i;
  }
  return sorted;
}

}  // namespace seriatim::checking
