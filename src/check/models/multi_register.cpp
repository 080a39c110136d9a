#include <algorithm>

#include "check/models/common.hpp"

namespace seriatim::models {

using namespace checking;

namespace {

// Jepsen abbreviates the names.
bool reads(const Value& step) { return step.items()[0] == f::read || step.items()[0] == "r"; }
bool writes(const Value& step) { return step.items()[0] == f::write || step.items()[0] == "w"; }

bool are_steps(const Value& steps) {
  return steps.is_array() && std::ranges::all_of(steps.items(), [](const Value& step) {
           return step.is_array() && step.items().size() == 3 && (reads(step) || writes(step));
         });
}

bool same_but_for_values_read(const Value& a, const Value& b) {
  return reads(a) ? reads(b) && a.items()[1] == b.items()[1] : a == b;
}

// JSON's keys are text, so --init cannot tell the key 1 from the key "1".
Value name_of_key(const Value& key) { return key.is_string() ? key : Value(key.to_json()); }

// Registers that no transaction joins are independent objects.
class JoinedRegisters final : public detail::Specialist {
 public:
  explicit JoinedRegisters(const History<>& history) : history_(history) {}

  void refine(std::vector<Index>& partition_of) const override {
    partition_of.resize(history_.size());
    ValueNumbers registers;
    std::vector<Index> leader;
    const auto find = [&](Index node) {
      while (leader[node] != node) node = leader[node] = leader[leader[node]];
      return node;
    };
    const auto group_of = [&](Index id, const Value& key) {
      const Index node = registers(Value::array({history_[id].input.key, name_of_key(key)}));
      if (node == leader.size()) leader.push_back(node);
      return find(node);
    };
    for (Index id = 0; id < history_.size(); ++id) {
      const std::span<const Value> steps = history_[id].input.input.items();
      partition_of[id] = group_of(id, steps.empty() ? Value() : steps[0].items()[1]);
      for (const Value& step : steps) {
        const Index group = group_of(id, step.items()[1]);
        leader[group] = partition_of[id];
      }
    }
    ValueNumbers parts;
    for (Index& part : partition_of) part = parts(find(part));
  }

 private:
  const History<>& history_;
};

}  // namespace

MultiRegister::MultiRegister(const Value& start) {
  require_start(start.kind() == Value::Kind::object, start, "an object of keys and values");
  const std::span<const Value> members = start.items();
  for (std::size_t i = 0; i < members.size(); i += 2) {
    if (!members[i + 1].is_null()) initial_[name_of_key(members[i])] = members[i + 1];
  }
}

bool MultiRegister::step(State& state, const Call& call, const Value* output) {
  const std::span<const Value> steps = call.input.items();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Value key = name_of_key(steps[i].items()[1]);
    if (reads(steps[i])) {
      const auto found = state.find(key);
      const Value value = found == state.end() ? Value() : found->second;
      if (output && output->items()[i].items()[2] != value) return false;
    } else if (steps[i].items()[2].is_null()) {
      state.erase(key);
    } else {
      state[key] = steps[i].items()[2];
    }
  }
  return true;
}

bool MultiRegister::read_only(const Call& call, const Value* /*output*/) {
  return std::ranges::all_of(call.input.items(), reads);
}

Specialist MultiRegister::specialist(const History<>& history) const {
  for (const Operation<>& operation : history) {
    const Value& steps = operation.input.input;
    if (operation.input.f != f::txn) reject_name(operation, "multi-register", {f::txn});
    if (!are_steps(steps))
      reject_input(operation, R"(an array of ["read" or "write", key, value])");
    if (!operation.returned() || std::ranges::none_of(steps.items(), reads)) continue;
    if (!are_steps(operation.output) ||
        !std::ranges::equal(steps.items(), operation.output.items(), same_but_for_values_read)) {
      reject_output(operation, "its own steps, with the values read");
    }
  }
  return std::make_shared<JoinedRegisters>(history);
}

}  // namespace seriatim::models
