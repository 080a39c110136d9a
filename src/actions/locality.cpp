#include "actions/locality.hpp"

#include "check/models/common.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::actions {
namespace {

using checking::Index;
using civl::Expr;
using Entry = Specification::Entry;

bool is_local_to(const civl::Procedure& action, const civl::Variable* key) {
  int elsewhere = 0;  // The mentions of globals, less those that the key indexes.
  const auto is_keyed = [&](const Expr& expr, Expr::Kind kind, std::size_t operands) {
    return expr.kind == kind && expr.operands.size() == operands && expr.operands[0]->variable &&
           expr.operands[0]->variable->is_global() && expr.operands[1]->variable == key;
  };
  const auto count = [&](const Expr* whole) {
    if (!whole) return;
    civl::walk(*whole, [&](const Expr& expr) {
      elsewhere += expr.variable && expr.variable->is_global();
      elsewhere -= is_keyed(expr, Expr::Kind::select, 2);
    });
  };
  civl::walk(action.body, [&](const civl::Statement& statement) {
    count(statement.guard);
    std::ranges::for_each(statement.targets, count);
    std::ranges::for_each(statement.values, count);
    for (const civl::Clause& clause : statement.clauses) count(clause.condition);
    for (std::size_t i = 0; i < statement.values.size(); ++i) {
      const Expr& value = *statement.values[i];
      // `map := map[k := v]`
      if (is_keyed(value, Expr::Kind::update, 3) &&
          value.operands[0]->variable == statement.targets[i]->variable)
        elsewhere -= 2;
    }
  });
  return elsewhere == 0;
}

class Keyed final : public detail::Specialist {
 public:
  Keyed(const Specification& specification, const History<>& history,
        std::map<const Entry*, std::size_t> key_inputs)
      : specification_(specification), history_(history), key_inputs_(std::move(key_inputs)) {}

  void refine(std::vector<Index>& partition_of) const override {
    checking::ValueNumbers parts;
    partition_of.clear();
    for (const Operation<>& operation : history_) {
      const Call& call = operation.input;
      const Entry& entry = specification_.entry_of(call);
      const std::size_t i = key_inputs_.at(&entry);
      const Value& json = entry.inputs.size() == 1 ? call.input : call.input.items()[i];
      partition_of.push_back(parts(Value::array({call.key, *entry.inputs[i]->decode(json)})));
    }
  }

 private:
  const Specification& specification_;
  const History<>& history_;
  std::map<const Entry*, std::size_t> key_inputs_;
};

}  // namespace

models::Specialist keyed_specialist(const Specification& specification, const History<>& history) {
  std::map<const Entry*, std::size_t> key_inputs;
  for (const Operation<>& operation : history) {
    const Entry& entry = specification.entry_of(operation.input);
    if (key_inputs.contains(&entry)) continue;
    const std::vector<civl::Variable*>& inputs = entry.procedure->inputs;
    const auto key = std::ranges::find_if(
        inputs, [&](const civl::Variable* input) { return is_local_to(*entry.procedure, input); });
    if (key == inputs.end()) return nullptr;
    key_inputs.emplace(&entry, key - inputs.begin());
  }
  return std::make_shared<Keyed>(specification, history, std::move(key_inputs));
}

}  // namespace seriatim::actions
