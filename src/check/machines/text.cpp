// The text under a key matters only while it is the start of something that a get returned. So a
// state is such a prefix, named by the first reading that has it and its length. Every other text
// is the one state `unread`, which only a put can leave.
#include "check/text.hpp"

#include <algorithm>

#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {
namespace {

constexpr State unread = ~State{0};

State prefix_state(std::size_t reading, std::size_t length) {
  return State{reading} << 32 | length;
}

class TextMachine final : public Machine {
 public:
  TextMachine(const Text& text, const Task& task)
      : text_(text), after_put_(task.size()), read_before_(text.readings.size()) {
    detail::Numbering kinds;
    std::vector<Index> samples;
    make_room(traits, task.size());
    for (Index op = 0; op < task.size(); ++op) {
      const Text::Access& access = text.accesses[op];
      if (access.action < Text::Action::put) {
        traits.push_back({.read_only = true});
        if (access.reading == none || !task.required[op]) continue;
        read_before_[access.reading] = std::max(read_before_[access.reading], task.last[op] + 1);
        continue;
      }
      const bool is_put = access.action == Text::Action::put;
      if (is_put) after_put_[op] = find(0, {}, access.text);
      const Index kind = kinds.number(std::hash<std::string_view>{}(access.text), [&](Index known) {
        const Text::Access& other = text.accesses[samples[known]];
        return other.action == access.action && other.text == access.text;
      });
      if (kind == samples.size()) samples.push_back(op);
      traits.push_back({.kind = kind, .coverable = true, .overwrites = is_put});
    }
    initial = find(0, {}, text.start);
  }

  void step(State state, Index op, const View& view, std::vector<State>& next) override {
    const Text::Access& access = text_.accesses[op];
    if (access.action < Text::Action::put) {
      if (access.reading == none || state == prefix_state(access.reading, access.text.size())) {
        next.push_back(state);
      }
      return;
    }
    State after = after_put_[op];
    if (access.action == Text::Action::append) {
      const std::size_t reading = state >> 32;
      after = state == unread
                  ? unread
                  : find(reading, text_.readings[reading].substr(0, static_cast<Index>(state)),
                         access.text);
    }
    if (after != unread && !may_yet_be_read(after, view.now)) after = unread;
    // Until its return forces it, nothing is gained by writing what nobody reads.
    if (after != unread || op == view.frontier) next.push_back(after);
  }

 private:
  // The state for `head` followed by `tail`. No reading before `first` starts with `head`.
  State find(std::size_t first, std::string_view head, std::string_view tail) const {
    const std::span<const std::string_view> readings = text_.readings;
    const auto is_before = [&](std::string_view reading) {
      return reading.starts_with(head) && reading.substr(head.size()) < tail;
    };
    std::size_t stride = 1;
    for (; first + stride <= readings.size() && is_before(readings[first + stride - 1]);
         stride *= 2) {
      first += stride;
    }
    const auto range = readings.subspan(first, std::min(stride - 1, readings.size() - first));
    first +=
        static_cast<std::size_t>(std::ranges::partition_point(range, is_before) - range.begin());
    const bool found = first < readings.size() && readings[first].starts_with(head) &&
                       readings[first].substr(head.size()).starts_with(tail);
    return found ? prefix_state(first, head.size() + tail.size()) : unread;
  }

  // It looks at only a few readings, and says yes if there are more.
  bool may_yet_be_read(State state, Index now) const {
    constexpr std::size_t most_inspected = 8;
    const std::size_t first = state >> 32;
    const std::string_view prefix = text_.readings[first].substr(0, static_cast<Index>(state));
    for (std::size_t reading = first; reading < first + most_inspected; ++reading) {
      if (reading == text_.readings.size()) return false;
      if (reading > first && !text_.readings[reading].starts_with(prefix)) return false;
      if (now < read_before_[reading]) return true;
    }
    return true;
  }

  const Text& text_;
  std::vector<State> after_put_;
  std::vector<Index> read_before_;  // By reading: the point from which no get returns it.
};

}  // namespace

std::unique_ptr<Machine> text_machine(const Text& text, const Task& task) {
  return std::make_unique<TextMachine>(text, task);
}

}  // namespace seriatim::checking
