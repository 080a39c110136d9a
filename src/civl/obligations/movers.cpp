// The conditions are those of Hawblitzel, Petrank, Qadeer and Tasiran, "Automated and modular
// refinement reasoning for concurrent programs" (CAV 2015). A right mover commutes later past each
// step and preserves its gate. A left mover commutes earlier, keeps its own gate, preserves the
// failure of others' and never blocks.
#include "civl/obligations/movers.hpp"

#include <fmt/core.h>

#include "civl/obligations/claims.hpp"
#include "civl/obligations/steps.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

bool overlap(const VariableSet& a, const VariableSet& b) {
  return std::ranges::any_of(a, [&](const Variable* global) { return b.contains(global); });
}

VariableSet joined(VariableSet a, const VariableSet& b) {
  a.insert(b.begin(), b.end());
  return a;
}

// Two threads that are each about to take a step. The first is a right mover, or the second a left
// one.
class Pair {
 public:
  Pair(Machine& machine, const Store& start, const Step& first, const Step& second, bool is_left)
      : machine_(&machine),
        start_(start),
        steps_{&first, &second},
        mover_(steps_[is_left]),
        is_left_(is_left),
        frame_(joined(first.mentions, second.mentions)) {
    Permissions& permissions = machine.permissions;
    assume(facts_, permissions.sound(permissions.of_globals(start, frame_) + first.before[0] +
                                     second.before[1]));
    for (const int side : {0, 1}) {
      facts_ = machine.paths.add(facts_, alone(side).hints);
    }
    if (is_left) assume(facts_, second.precondition[1]);
  }

  void check_commutativity(Ledger& ledger, bool is_symmetric) const {
    const Step& first = *steps_[0];
    const Step& second = *steps_[1];
    if (!overlap(first.writes, second.uses) && !overlap(first.uses, second.writes)) {
      ++ledger.tally(Check::commutativity).by_footprint;
      return;
    }
    if (is_symmetric) {
      ++ledger.tally(Check::commutativity).by_inspection;
      return;
    }
    smt::Terms& terms = machine_->terms;
    const Effect forward[] = {alone(0), after(1, alone(0))};
    const Effect second_first = steps_[1]->run(*machine_, 1, start_);
    const Effect backward[] = {after(0, second_first), second_first};
    const Facts* facts = with_gates();
    smt::Witnesses witnesses;
    TermList choices;
    TermList same;
    for (const int side : {1, 0}) {
      facts = machine_->paths.add(machine_->paths.add(facts, forward[side].hints),
                                  forward[side].enabled);
      same.push_back(backward[side].enabled);
      for (std::size_t i = 0; i < forward[side].outputs.size(); ++i)
        same.push_back(terms.equal(forward[side].outputs[i], backward[side].outputs[i]));
      for (std::size_t i = 0; i < backward[side].choices.size(); ++i) {
        choices.push_back(backward[side].choices[i]);
        if (forward[side].choices.size() == backward[side].choices.size())
          witnesses[choices.back()] = {forward[side].choices[i]};
      }
    }
    const VariableSet written = joined(first.writes, second.writes);
    for (const Variable* global : written)
      same.push_back(terms.equal(forward[1].after[global], backward[0].after[global]));
    Permissions& permissions = machine_->permissions;
    const Holdings kept =
        permissions.of_globals(forward[1].after, frame_) + first.results(*machine_, forward[0]);
    assume(facts, permissions.disjoint(kept + second.after[1]));
    assume(facts, permissions.disjoint(kept + second.results(*machine_, forward[1])));

    Obligation* open = ledger.add(Check::commutativity, mover_->span, facts,
                                  smt::exists(terms, choices, terms.all(same), witnesses));
    if (!open) return;
    open->explain = [pair = *this,
                     ends = std::vector{forward[0], forward[1], backward[0], backward[1]}, written,
                     witnesses] {
      const auto& [first, second] = pair.steps_;
      Explanation explanation =
          pair.begin_explanation("does not commute with", {"1, then 2", "2, then 1"});
      add_globals(explanation, *pair.machine_, written,
                  {pair.start_, ends[1].after, ends[2].after});
      add_variables(explanation, *pair.machine_, "1: ", first->outputs,
                    {{}, ends[0].outputs, ends[2].outputs});
      add_variables(explanation, *pair.machine_, "2: ", second->outputs,
                    {{}, ends[1].outputs, ends[3].outputs});
      smt::Terms& terms = pair.machine_->terms;
      const Term possible = terms.all({ends[2].enabled, ends[3].enabled});
      if (!possible->is_true() && !possible->has_quantifier)
        explanation.rows.push_back({"can run", {nullptr, terms.boolean(true), possible}});
      // The second order is shown making the same choices as the first.
      TermList alike = ends[2].choices;
      alike.insert(alike.end(), ends[3].choices.begin(), ends[3].choices.end());
      for (Term& choice : alike)
        choice = terms.equal(choice, witnesses.contains(choice) ? witnesses.at(choice)[0] : choice);
      explanation.focus = terms.all(alike);
      return explanation;
    };
  }

  // That the second's gate is still true after the first's step.
  void check_gate_preservation(Ledger& ledger) const {
    if (!overlap(steps_[1]->gate_uses, steps_[0]->writes)) {
      ++ledger.tally(Check::gate_preservation).by_footprint;
      return;
    }
    const Effect& other = alone(0);
    const Effect later = after(1, other);
    Permissions& permissions = machine_->permissions;
    const Facts* facts = machine_->paths.add(with_gates(), later.hints);
    assume(facts, other.enabled);
    assume(facts,
           permissions.disjoint(permissions.of_globals(other.after, frame_) + steps_[1]->before[1] +
                                steps_[0]->results(*machine_, other)));
    for (const Claim& claim : later.gate) {
      add_gate_obligation(ledger, Check::gate_preservation, facts, claim, 1,
                          is_left_ ? "has its gate made false by" : "can make false the gate of");
    }
  }

  // That the first's gate, if it is true after the left mover, was true before.
  void check_failure_preservation(Ledger& ledger) const {
    if (!overlap(steps_[0]->gate_uses, steps_[1]->writes)) {
      ++ledger.tally(Check::failure_preservation).by_footprint;
      return;
    }
    smt::Terms& terms = machine_->terms;
    const Effect& mover = alone(1);
    const Effect later = after(0, mover);
    const Term passes = machine_->gate_of(later);
    const Facts* facts = machine_->paths.add(facts_, later.hints);
    assume(facts, steps_[1]->gate[1]);
    assume(facts, terms.negation(smt::exists(terms, mover.choices,
                                             terms.all({mover.enabled, terms.negation(passes)}))));
    // It never blocks, so some run of it is known to exist.
    assume(facts, terms.all({mover.enabled, passes}));
    for (const Claim& claim : steps_[0]->run(*machine_, 0, start_).gate) {
      add_gate_obligation(ledger, Check::failure_preservation, facts, claim, 0,
                          "can hide a failure of");
    }
  }

 private:
  void assume(const Facts*& facts, Term fact) const { facts = machine_->paths.add(facts, fact); }
  const Effect& alone(int side) const { return steps_[side]->alone[side]; }
  Effect after(int side, const Effect& earlier) const {
    return steps_[side]->run(*machine_, side, earlier.after);
  }
  const Facts* with_gates() const {
    return machine_->paths.add(facts_, {steps_[0]->gate[0], steps_[1]->gate[1]});
  }

  Explanation begin_explanation(const char* relation, std::vector<std::string> columns) const {
    const bool is_first = !is_left_;
    const Step& other = *steps_[is_first];
    Explanation explanation{
        .where = mover_->span,
        .message =
            fmt::format("{} is no {} mover: it {} {}{}", mover_->name, is_first ? "right" : "left",
                        relation, other.name, &other == mover_ ? " in another thread" : ""),
        .label = &other == mover_ ? "steps 1 and 2" : fmt::format("step {}", 2 - is_first),
        .columns = std::move(columns)};
    explanation.columns.insert(explanation.columns.begin(), "before");
    if (&other != mover_)
      explanation.related = {{other.span, fmt::format("step {}", 1 + is_first)}};
    for (const int side : {0, 1}) {
      add_variables(explanation, *machine_, fmt::format("{}: ", side + 1), steps_[side]->inputs,
                    {values_of(steps_[side]->inputs, steps_[side]->threads[side].locals)});
    }
    return explanation;
  }

  void add_gate_obligation(Ledger& ledger, Check check, const Facts* facts, const Claim& claim,
                           int side, const char* relation) const {
    Obligation* open = ledger.add(check, claim.span, facts, claim.condition);
    if (!open) return;
    open->explain = [pair = *this, where = claim.span, side, relation] {
      Explanation explanation =
          pair.begin_explanation(relation, {fmt::format("after {}", 2 - side)});
      explanation.related.emplace_back(where, "the gate");
      add_globals(explanation, *pair.machine_, pair.steps_[side]->gate_uses,
                  {pair.start_, pair.alone(1 - side).after});
      return explanation;
    };
  }

  Machine* machine_;
  Store start_;
  std::array<const Step*, 2> steps_;
  const Step* mover_;
  bool is_left_;
  VariableSet frame_;
  const Facts* facts_ = nullptr;
};

void check_alone(Machine& machine, const Store& start, const Step& step, Ledger& ledger) {
  const Effect& effect = step.alone[0];
  State state = machine.start(start);
  state.facts = machine.paths.add(nullptr, effect.hints);
  machine.assume(state, machine.permissions.sound(
                            machine.permissions.of_globals(start, step.mentions) + step.before[0]));
  machine.assume(state, step.gate[0]);
  if (moves_left(step.mover)) {
    const Facts* facts = machine.paths.add(state.facts, step.precondition[0]);
    if (Obligation* open = ledger.add(Check::nonblocking, step.span, facts,
                                      smt::exists(machine.terms, effect.choices, effect.enabled))) {
      open->explain = [&machine, &step, start] {
        Explanation explanation{
            .where = step.span,
            .message = fmt::format("{} can block, which {} must not", step.name,
                                   step.action->is_pure ? "a pure action" : "a left mover"),
            .columns = {"before"}};
        add_variables(explanation, machine, "", step.inputs, {step.alone[0].inputs});
        add_globals(explanation, machine, step.mentions, {start});
        return explanation;
      };
    }
  }
  for (const Claim& claim : effect.assertions)
    require(machine, ledger, Check::gate, state, claim,
            {"although the gate of " + step.name + " does"});
}

// With no choices and no blocking, commuting one way round is commuting the other.
bool is_function(const Step& step) {
  const Effect& effect = step.alone[0];
  return effect.enabled->is_true() && step.is_determined && step.precondition[0]->is_true() &&
         step.before[0] == step.after[0] && step.outputs.empty();
}

}  // namespace

void check_movers(Machine& machine, Ledger& ledger, std::deque<Step>& steps) {
  const Store start = machine.encoder.any_store();
  steps = atomic_steps(machine, start);
  std::map<const Variable*, std::vector<std::size_t>> users;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Variable* global : steps[i].mentions) users[global].push_back(i);
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    ledger.start_group(
        {step.action, step.action && step.action->is_pure ? no_layer : step.layers.lowest});
    check_alone(machine, start, step, ledger);
    if (step.mover == Mover::none) continue;
    std::set<std::size_t> neighbours;
    for (const Variable* global : step.mentions)
      neighbours.insert(users[global].begin(), users[global].end());
    for (std::size_t j : neighbours) {
      const Step& other = steps[j];
      if (!step.layers.overlaps(other.layers)) continue;
      const auto is_done = [&](bool mirror_comes_first) {
        return mirror_comes_first && is_function(step) && is_function(other);
      };
      if (moves_right(step.mover)) {
        const Pair pair(machine, start, step, other, false);
        pair.check_commutativity(
            ledger, is_done(j < i && moves_right(other.mover)) ||
                        (i == j && step.inputs.empty() && step.outputs.empty() && step.action));
        pair.check_gate_preservation(ledger);
      }
      if (!moves_left(step.mover)) continue;
      const Pair pair(machine, start, other, step, true);
      // A right mover's own checks cover the first two.
      if (!moves_right(other.mover)) {
        pair.check_commutativity(ledger,
                                 is_done(moves_right(step.mover)) ||
                                     (i == j && step.inputs.empty() && step.outputs.empty()));
        pair.check_gate_preservation(ledger);
      }
      pair.check_failure_preservation(ledger);
    }
  }
}

}  // namespace seriatim::civl
