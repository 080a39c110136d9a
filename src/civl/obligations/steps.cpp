#include "civl/obligations/steps.hpp"

#include <fmt/core.h>

#include "civl/layers/linearity.hpp"
#include "civl/obligations/claims.hpp"
#include "civl/syntax/walk.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

Step step_of(const Layout& layout, const Procedure& procedure, const Command& command) {
  const Statement& statement = *command.statement;
  Step step{.name = fmt::format("`{}` in `{}`", layout.program.sources.quote(statement.span),
                                procedure.name.text),
            .span = statement.span,
            .layers = {1, layout[&procedure].hosts.back()},
            .command = &command};
  VariableSet locals;
  for (const Expr* expr : expressions_of(statement)) collect_variables(*expr, locals);
  for (const Variable* variable : locals) {
    if (!variable->is_global()) step.inputs.push_back(const_cast<Variable*>(variable));
  }
  return step;
}

VariableSet globals_among(const Store& store, const TermList& terms) {
  VariableSet found;
  for (auto [global, value] : store.read_so_far()) {
    if (!smt::occurring({value}, terms).empty()) found.insert(global);
  }
  return found;
}

// Steps share a constant for inputs of one name and sort, so that the checks of many pairs share
// their facts.
using Arguments = std::map<std::tuple<int, std::string, int, const smt::Sort*>, Term>;

Term precondition_of(Machine& machine, const Step& step, int thread, const Store& globals,
                     TermList& hints) {
  State state = machine.start(globals, step.threads[thread].locals);
  for (const Clause& clause : step.action ? step.action->requirements : std::vector<Clause>{}) {
    if (machine.layout.role(clause, step.layers.highest, step.layers.highest) == Role::ignored)
      continue;
    for (const Claim& claim : claims_of(machine, clause, state, state, state))
      machine.assume(state, claim.condition);
  }
  std::ranges::copy(hints_since(nullptr, state.facts), std::back_inserter(hints));
  return machine.paths.since(nullptr, state.facts);
}

void prepare(Machine& machine, const Store& start, Arguments& arguments, Step& step) {
  for (const int thread : {0, 1}) {
    State& state = step.threads[thread] = machine.start(machine.encoder.any_store());
    std::map<std::string, int> namesakes;
    for (const Variable* input : step.inputs) {
      Term& value = arguments[{thread, input->name, namesakes[input->name]++,
                               machine.encoder.sort_of(input->type)}];
      if (!value) value = machine.encoder.fresh(*input);
      state.locals[input] = value;
    }
    step.alone[thread] = step.run(machine, thread, start);
    step.gate[thread] = machine.gate_of(step.alone[thread]);
    step.precondition[thread] =
        precondition_of(machine, step, thread, start, step.alone[thread].hints);
    Permissions& permissions = machine.permissions;
    const TermList values = values_of(step.inputs, state.locals);
    step.before[thread] =
        step.action ? permissions.of_parameters(step.inputs, values, held_on_entry)
                    : permissions.of_locals(step.command->held_before, state.locals, no_layer);
    if (step.action)
      step.after[thread] = permissions.of_parameters(step.inputs, values, held_on_exit);
  }

  const Store own = machine.encoder.any_store();
  const Effect effect = step.run(machine, 0, own);
  TermList transition = effect.outputs;
  transition.push_back(effect.enabled);
  for (const Variable* global : effect.written) transition.push_back(effect.after[global]);
  step.is_determined = smt::occurring(effect.choices, transition).empty();
  step.writes = effect.written;
  step.uses = globals_among(own, transition);
  step.uses.insert(effect.written.begin(), effect.written.end());
  step.gate_uses = globals_among(own, {machine.gate_of(effect)});
  precondition_of(machine, step, 0, own, transition);
  step.mentions = step.uses;
  for (auto [global, value] : own.read_so_far()) step.mentions.insert(global);
}

}  // namespace

Effect Step::run(Machine& machine, int thread, const Store& globals) const {
  if (action) return machine.effect_of(*action, values_of(inputs, threads[thread].locals), globals);
  State state = threads[thread];
  state.globals = globals;
  return machine.effect_of(*command, state);
}

Holdings Step::results(Machine& machine, const Effect& effect) const {
  return machine.permissions.of_parameters(outputs, effect.outputs, held_on_exit);
}

std::deque<Step> atomic_steps(Machine& machine, const Store& start) {
  const Layout& layout = machine.layout;
  std::deque<Step> steps;
  for (const Procedure* procedure : layout.program.procedures) {
    if (procedure->from_library) continue;
    if (procedure->kind == Procedure::Kind::action) {
      steps.push_back({'`' + procedure->name.text + '`', procedure->name.span, *procedure->mover,
                       procedure->layers, procedure, nullptr, procedure->inputs,
                       procedure->outputs});
    }
    for (const Block& block : layout[procedure].graph.blocks) {
      for (const Command& command : block.commands) {
        if (layout.is_step(command)) steps.push_back(step_of(layout, *procedure, command));
      }
    }
  }
  if (std::ranges::none_of(steps, [](const Step& step) {
        return step.mover != Mover::none || (step.action && !step.action->gate.empty());
      }))
    return {};
  Arguments arguments;
  for (Step& step : steps) prepare(machine, start, arguments, step);
  return steps;
}

}  // namespace seriatim::civl
