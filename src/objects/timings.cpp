// A history only gets harder to linearize as more of its operations precede others. So the
// strictest timings take each return as soon as the order allows, and branch on the next call; the
// loosest take each call at once, and branch on the next return. Timings in which the same
// operations precede the same others are one history, and are given once.
#include "objects/timings.hpp"

#include <set>

namespace seriatim::objects {
namespace {

constexpr std::uint64_t all_returns = 0xAAAA'AAAA'AAAA'AAAA;

constexpr std::uint64_t bit(std::size_t event) { return std::uint64_t{1} << event; }

class Timings {
 public:
  Timings(EventOrder order, std::uint64_t eager) : order_(std::move(order)), eager_(eager) {
    extend({.returns_before_call = std::vector<std::uint64_t>(order_.size() / 2)});
  }

  std::vector<Timing> found;

 private:
  struct Prefix {
    Timing timing = {};
    std::uint64_t done = 0;
    std::vector<std::uint64_t> returns_before_call;
  };

  bool is_ready(const Prefix& prefix, std::size_t event) const {
    return !(prefix.done & bit(event)) && (order_[event] & ~prefix.done) == 0;
  }

  static Prefix with(Prefix prefix, std::size_t event) {
    if (event == call_event(event / 2)) {
      prefix.returns_before_call[event / 2] = prefix.done & all_returns;
    }
    prefix.done |= bit(event);
    prefix.timing.push_back(event);
    return prefix;
  }

  void extend(Prefix prefix) {
    for (std::size_t event = 0; event < order_.size(); ++event) {
      if ((eager_ & bit(event)) && is_ready(prefix, event)) {
        return extend(with(std::move(prefix), event));
      }
    }
    if (!seen_.emplace(prefix.done, prefix.returns_before_call).second) return;
    if (prefix.timing.size() == order_.size()) found.push_back(prefix.timing);
    for (std::size_t event = 0; event < order_.size(); ++event) {
      if (is_ready(prefix, event)) extend(with(prefix, event));
    }
  }

  const EventOrder order_;
  const std::uint64_t eager_;
  std::set<std::pair<std::uint64_t, std::vector<std::uint64_t>>> seen_;
};

}  // namespace

std::vector<Timing> strictest_timings(const EventOrder& order) {
  return Timings(order, all_returns).found;
}

std::vector<Timing> loosest_timings(const EventOrder& order) {
  EventOrder precedence(order.size());
  for (std::size_t operation = 0; operation < order.size() / 2; ++operation) {
    precedence[call_event(operation)] = order[call_event(operation)] & all_returns;
    precedence[return_event(operation)] = bit(call_event(operation));
  }
  return Timings(std::move(precedence), ~all_returns).found;
}

}  // namespace seriatim::objects
