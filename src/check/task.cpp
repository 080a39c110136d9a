#include "check/task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace seriatim::checking {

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
  struct Timed {
    Time call;
    Time ret;
    Index id;
  };
  std::vector<Timed> timed;
  make_room(timed, ids.size());
  for (const Index id : ids) {
    const auto [call, ret] = subject.interval(id);
    if (ret < call) {
      throw HistoryError(fmt::format("{} returns before it is called", subject.describe(id)),
                         subject.origin(id).line);
    }
    timed.push_back({call, ret, id});
  }
  if (!std::ranges::is_sorted(timed, {}, &Timed::call)) {
    std::ranges::stable_sort(timed, {}, &Timed::call);
  }

  const std::size_t size = ids.size();
  Task task{filled(size, none), std::vector<std::uint8_t>(size)};
  for (std::size_t op = 0; op < size; ++op) {
    ids[op] = timed[op].id;
    if (timed[op].ret == never) continue;
    // Most operations overlap few others, so gallop up and then halve the stride.
    const auto overlaps = [&](std::size_t other) {
      return other < size && timed[other].call <= timed[op].ret;
    };
    std::size_t stride = 8;
    std::size_t last = op;
    for (; overlaps(last + stride); stride *= 2) last += stride;
    while ((stride /= 2) > 0) last += overlaps(last + stride) ? stride : 0;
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
