#include "civl/obligations/proof.hpp"

#include <fmt/core.h>

#include "civl/layers/linearity.hpp"
#include "civl/obligations/definitions.hpp"
#include "civl/obligations/movers.hpp"
#include "civl/obligations/premises.hpp"
#include "civl/obligations/sequential.hpp"

namespace seriatim::civl {
namespace {

using Kind = Procedure::Kind;

void add_invariant(Machine& machine, Proof& proof, const Procedure& invariant,
                   NonInterference& interference) {
  Predicate predicate{.owner = &invariant,
                      .held = parameters_held(machine.layout, invariant, held_on_entry)};
  State state = machine.start(machine.encoder.any_store(),
                              values_for(invariant.inputs, machine.fresh(invariant.inputs)));
  for (const Clause& clause : invariant.requirements) {
    predicate.clauses.push_back(&clause);
    machine.assume(state, machine.value(*clause.condition, state));
  }
  interference.add_predicate({&invariant, 0}, predicate);
  proof.premises.push_back({invariant.name.span,
                            fmt::format("the invariant `{}`", invariant.name.text),
                            machine.paths.since(nullptr, state.facts)});
}

// Boogie's global invariants hold between any two actions, not only at yields.
void check_global_invariants(Machine& machine, Proof& proof, int layer) {
  const std::vector<Procedure*>& procedures = machine.layout.program.procedures;
  NonInterference* interference = nullptr;
  for (const Procedure* invariant : procedures) {
    if (!invariant->is_global_invariant || invariant->layer != layer) continue;
    if (!interference) interference = &proof.interference.emplace_back(machine, layer);
    add_invariant(machine, proof, *invariant, *interference);
  }
  if (!interference) return;
  for (const Procedure* action : procedures) {
    if (action->kind != Kind::action || !action->layers.contains(layer)) continue;
    add_action(machine, *interference, *action, machine.start(machine.encoder.any_store()), layer,
               proof.ledger);
  }
  interference->check();
}

void check_initial_state(Machine& machine, Ledger& ledger) {
  ledger.start_group({});
  State state = machine.start(machine.encoder.initial_store());
  for (const Clause& clause : machine.layout.program.invariants) {
    require(machine, ledger, Check::invariant, state, claim_of(machine, clause, state, state),
            {.situation = "in the initial state",
             .note = "a global with no initialiser may start with any value"});
  }
  VariableSet earlier;
  for (const Variable* global : machine.layout.program.globals) {
    if (!global->initialiser || global->linearity == Linearity::ordinary) continue;
    Permissions& permissions = machine.permissions;
    const Term apart =
        permissions.disjoint(permissions.of_globals(state.globals, earlier),
                             permissions.of_globals(state.globals, VariableSet{global}));
    if (Obligation* open = ledger.add(Check::invariant, global->span, nullptr, apart)) {
      open->explain = [global] {
        return Explanation{
            global->span,
            fmt::format("`{}` starts with a value that another linear global holds", global->name)};
      };
    }
    earlier.insert(global);
  }
}

void check_layer(Machine& machine, Proof& proof, int layer) {
  const Layout& layout = machine.layout;
  NonInterference& interference = proof.interference.emplace_back(machine, layer);
  for (const Procedure* procedure : layout.program.procedures) {
    if (procedure->kind == Kind::invariant && !procedure->is_global_invariant &&
        procedure->layer == layer) {
      add_invariant(machine, proof, *procedure, interference);
    }
    if (procedure->kind != Kind::concurrent) continue;
    const Outline& outline = layout[procedure];
    const auto check = [&](int host, bool as_thread) {
      Sequential(machine, proof, &interference, *procedure, host, layer, as_thread).check();
    };
    if (layout.paper() && outline.is_root && procedure->layer < layer) {
      proof.ledger.start_group({procedure, layer});
      State state = machine.start(machine.encoder.any_store());
      assume_program_invariants(machine, state, layer);
      state = add_action(machine, interference, *procedure->action, std::move(state), layer,
                         proof.ledger);
      require_program_invariants(machine, proof.ledger, state, layer, *procedure);
    }
    if (!procedure->has_body || procedure->layer < layer) continue;
    if (!layout.is_helper(*procedure) || outline.is_root)
      check(procedure->layer, !procedure->mover || procedure->layer > layer);
    if (!layout.is_helper(*procedure) || outline.goes_in_line) continue;
    for (int host : outline.hosts) {
      if (host >= layer) check(host, layer <= outline.yields_up_to);
    }
  }
  interference.check();
  check_global_invariants(machine, proof, layer);
}

}  // namespace

void gather_obligations(Machine& machine, Proof& proof) {
  const Program& program = machine.layout.program;
  check_initial_state(machine, proof.ledger);
  check_definitions(machine, proof.termination);
  for (const Procedure* procedure : program.procedures) {
    if (machine.layout.paper() && procedure->kind == Kind::concurrent && !procedure->has_body)
      check_primitive(machine, proof, *procedure);
    if (procedure->from_library || !procedure->has_body) continue;
    if (procedure->kind == Kind::sequential)
      Sequential(machine, proof, nullptr, *procedure, no_layer, no_layer, false).check();
    if (procedure->kind == Kind::action && procedure->action)
      check_action_refinement(machine, *procedure, proof.ledger);
  }
  check_movers(machine, proof.ledger, proof.steps);
  for (int layer : machine.layout.layers) check_layer(machine, proof, layer);
  add_axioms_and_definitions(machine, proof);
}

}  // namespace seriatim::civl
