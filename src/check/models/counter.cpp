#include <fmt/core.h>

#include <algorithm>

#include "check/models/common.hpp"
#include "check/tally.hpp"

namespace seriatim {
namespace checking {
namespace {

void vet(const Operation<>& operation) {
  if (operation.input.f == f::add) {
    if (!operation.input.input.integer()) reject_input(operation, "an integer");
  } else if (operation.input.f != f::read) {
    reject_name(operation, "counter", {f::add, f::read});
  } else if (operation.returned() && !operation.output.integer()) {
    reject_output(operation, "an integer");
  }
}

class CounterObject final : public Object {
 public:
  CounterObject(const History<>& history, std::span<const Index> ids, std::int64_t start) {
    tally_.start = start;
    std::int64_t highest = std::max<std::int64_t>(start, 0);
    std::int64_t lowest = std::min<std::int64_t>(start, 0);
    for (const Index id : ids) {
      const Operation<>& operation = history[id];
      vet(operation);
      const bool is_read = operation.input.f == f::read;
      const std::int64_t amount =
          (is_read ? operation.output : operation.input.input).integer().value_or(0);
      tally_.accesses.push_back({is_read, amount});
      if (is_read) continue;
      tally_.only_grows &= amount >= 0;
      std::int64_t& extreme = amount > 0 ? highest : lowest;
      if (__builtin_add_overflow(extreme, amount, &extreme)) {
        throw HistoryError("the counter's additions total more than 64 bits hold", operation.line);
      }
    }
  }

  Decision monitor(const Task& task) override { return find_read_out_of_bounds(tally_, task); }
  std::unique_ptr<Machine> machine(const Task& task) override {
    return tally_machine(tally_, task);
  }

  std::string narrate(const Story& story) const override {
    if (!tally_.accesses[story.culprit].is_read || !tally_.only_grows) return {};
    std::vector<Index> reads;
    std::vector<Index> additions;
    for (const Index op : story.core) {
      if (op == story.culprit) continue;
      if (!story.precedes(op, story.culprit)) return {};
      (tally_.accesses[op].is_read ? reads : additions).push_back(op);
    }
    if (reads.size() > 1) return {};
    const Index earlier = reads.empty() ? none : reads[0];
    const std::int64_t base = earlier == none ? tally_.start : tally_.accesses[earlier].amount;
    const std::int64_t found = tally_.accesses[story.culprit].amount;
    const std::string since = earlier == none ? fmt::format("the counter started at {}", base)
                                              : story.name(earlier) + " came before it";
    const std::string read = story.name(story.culprit);

    long double certain = 0;
    long double possible = 0;
    for (Index op = 0; op <= story.task.last[story.culprit]; ++op) {
      if (tally_.accesses[op].is_read || (earlier != none && story.precedes(op, earlier))) continue;
      possible += tally_.accesses[op].amount;
      if (std::ranges::binary_search(additions, op) &&
          (earlier == none || story.precedes(earlier, op))) {
        certain += tally_.accesses[op].amount;
      }
    }
    if (found < base)
      return fmt::format("{} went backwards: {}, and nothing subtracts.", read, since);
    if (found < base + certain) {
      return fmt::format(
          "{} has lost an update: {}, and then {} finished before it began, making at "
          "least {:.0f}.",
          read, since, story.list(additions), base + certain);
    }
    if (found > base + possible) {
      return fmt::format(
          "{} is too high: {}, and all that could have been added since makes only {:.0f}.", read,
          since, base + possible);
    }
    return fmt::format(
        "{} is no possible total: {}, and no choice of the additions since{} makes it.", read,
        since, additions.empty() ? "" : " that includes " + story.list(additions));
  }

 private:
  Tally tally_;
};

}  // namespace
}  // namespace checking

namespace models {

using namespace checking;

Counter::Counter(const Value& start) {
  require_start(start.integer().has_value(), start, "an integer");
  initial_ = start.integer().value_or(0);
}

bool Counter::step(State& state, const Call& call, const Value* output) {
  if (call.f == f::read) return !output || output->integer() == state;
  return !__builtin_add_overflow(state, *call.input.integer(), &state);
}

Specialist Counter::specialist(const History<>& history) const {
  return opening(history, vet, [&history, start = initial_](std::span<const Index> ids) {
    return std::make_unique<CounterObject>(history, ids, start);
  });
}

}  // namespace models
}  // namespace seriatim
