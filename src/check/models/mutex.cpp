#include <fmt/core.h>

#include <algorithm>

#include "check/cell.hpp"
#include "check/models/common.hpp"

namespace seriatim {
namespace checking {
namespace {

void vet(const Operation<>& operation) {
  if (operation.input.f != f::acquire && operation.input.f != f::release) {
    reject_name(operation, "mutex", {f::acquire, f::release});
  }
}

class MutexObject final : public Object {
 public:
  MutexObject(const History<>& history, std::span<const Index> ids, bool starts_held)
      : held_(starts_held ? 0 : 1) {
    cell_.values = 2;
    for (const Index id : ids) {
      const Operation<>& operation = history[id];
      vet(operation);
      const Index after = operation.input.f == f::acquire ? held_ : held_ ^ 1;
      const bool did_nothing = operation.returned() && operation.output == false;
      cell_.accesses.push_back(did_nothing ? Cell::Access{} : Cell::swap(after ^ 1, after));
    }
  }

  Decision monitor(const Task& task) override {
    Decision decision = find_stale_read(cell_, task);
    return decision.verdict == Verdict::unknown ? monitor_flag(cell_, task) : decision;
  }
  bool monitor_first() const override { return true; }
  std::unique_ptr<Machine> machine(const Task& task) override { return cell_machine(cell_, task); }

  std::string narrate(const Story& story) const override {
    const Index after = cell_.accesses[story.culprit].leaves;
    std::vector<Index> others(story.core.begin(), story.core.end());
    std::erase(others, story.culprit);
    if (std::ranges::any_of(others, [&](Index op) { return cell_.accesses[op].leaves != after; }))
      return {};
    const char* fault = after == held_ ? "took a lock that was held" : "freed a lock that was free";
    const char* opposite = after == held_ ? "release" : "acquire";
    const std::string culprit = story.name(story.culprit);
    if (others.empty())
      return fmt::format("{} {}: no {} could have come before it.", culprit, fault, opposite);
    if (others.size() == 1) {
      return fmt::format("{} {}: no {} could have come between it and {}.", culprit, fault,
                         opposite, story.name(others[0]));
    }
    return fmt::format("{} {}: too few {}s could have come between it and {}.", culprit, fault,
                       opposite, story.list(others));
  }

 private:
  Index held_;  // The cell's value for it.
  Cell cell_;
};

}  // namespace
}  // namespace checking

namespace models {

using namespace checking;

Mutex::Mutex(const Value& start) {
  require_start(start.boolean().has_value(), start, "true (held) or false (free)");
  initial_ = start == true;
}

bool Mutex::step(State& held, const Call& call, const Value* output) {
  if (output && *output == false) return true;
  const bool acquires = call.f == f::acquire;
  return std::exchange(held, acquires) != acquires;
}

Specialist Mutex::specialist(const History<>& history) const {
  return opening(history, vet, [&history, held = initial_](std::span<const Index> ids) {
    return std::make_unique<MutexObject>(history, ids, held);
  });
}

}  // namespace models
}  // namespace seriatim
