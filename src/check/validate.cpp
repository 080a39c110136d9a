#include "check/validate.hpp"

#include <algorithm>
#include <limits>

namespace seriatim::checking {

std::size_t legal_length(const Subject& subject, std::span<const Index> order, Meter& meter) {
  const std::unique_ptr<detail::Replay> replay = subject.replay();
  Time now = std::numeric_limits<Time>::min();
  for (std::size_t i = 0; i < order.size(); ++i) {
    meter.spend();
    const auto [call, ret] = subject.interval(order[i]);
    now = std::max(now, call);
    if (now > ret || !replay->step(order[i])) return i;
  }
  return order.size();
}

bool is_linearization(const Subject& subject, std::span<const Index> operations,
                      std::span<const Index> order, std::span<std::uint8_t> marks, Meter& meter) {
  for (const Index id : operations) marks[id] = 0;
  for (const Index id : order) {
    if (marks[id]++ != 0) return false;
  }
  std::size_t found = 0;
  for (const Index id : operations) {
    if (marks[id] == 0 && subject.interval(id).ret != never) return false;
    found += marks[id];
  }
  return found == order.size() && legal_length(subject, order, meter) == order.size();
}

}  // namespace seriatim::checking
