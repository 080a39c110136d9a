#include "civl/logic/state.hpp"

namespace seriatim::civl {

VariableSet Fragment::written() const {
  VariableSet globals;
  for (const Write& write : writes) globals.insert(write.global);
  return globals;
}

void merge(smt::Terms& terms, Paths& paths, std::optional<State>& arrived, State other) {
  if (!arrived) {
    arrived = std::move(other);
    return;
  }
  State& state = *arrived;
  const Term first = paths.since(shared_start(state.decisions, other.decisions), state.decisions);
  const auto choose = [&](Term& own, Term others) {
    own = own && others ? terms.ite(first, own, others) : nullptr;
  };
  const auto choose_store = [&](Store& own, const Store& others) {
    own = Store::choose(terms, first, own, others);
  };

  state.facts = paths.either(state.facts, other.facts);
  state.decisions = paths.either(state.decisions, other.decisions);
  // One that a side never declared is out of scope.
  std::erase_if(state.locals,
                [&](const auto& local) { return !other.locals.contains(local.first); });
  for (auto& [variable, value] : state.locals) choose(value, other.locals[variable]);
  choose_store(state.globals, other.globals);
  for (std::size_t i = 0; i < state.olds.size(); ++i) choose_store(state.olds[i], other.olds[i]);
  choose(state.took_effect, other.took_effect);
  choose(state.matched, other.matched);

  Fragment& own = state.fragment;
  Fragment& others = other.fragment;
  choose_store(own.start, others.start);
  choose(own.committed, others.committed);
  choose(own.slot, others.slot);
  for (std::size_t i = 0; i < own.outputs.size(); ++i) choose(own.outputs[i], others.outputs[i]);
  const auto unshared = std::ranges::mismatch(own.writes, others.writes).in2;
  own.writes.insert(own.writes.end(), unshared, others.writes.end());
  if (own.holdings == others.holdings) return;
  for (Holding& holding : own.holdings) holding.when = terms.all({first, holding.when});
  for (Holding& holding : others.holdings) {
    holding.when = terms.all({terms.negation(first), holding.when});
    const auto twin = std::ranges::find_if(own.holdings, [&](const Holding& each) {
      return each.value == holding.value && each.type == holding.type;
    });
    if (twin == own.holdings.end()) {
      own.holdings.push_back(holding);
    } else {
      twin->when = terms.any({twin->when, holding.when});
    }
  }
}

}  // namespace seriatim::civl
