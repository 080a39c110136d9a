#include "civl/obligations/proof.hpp"

#include <fmt/core.h>

#include "civl/layers/linearity.hpp"
#include "civl/obligations/movers.hpp"
#include "civl/obligations/sequential.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

using Kind = Procedure::Kind;

constexpr int sample_numbers[] = {-1, 0, 1};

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

// A solver only tries an axiom on terms that it has seen, so it is shown each function at a few
// numbers.
void add_samples(smt::Terms& terms, TermList& axioms) {
  smt::for_each_subterm(TermList(axioms), [&](Term term) {
    const auto is_integer = [&](Term argument) { return argument->sort == terms.integer_sort(); };
    if (!term->is(smt::Symbol::Kind::uninterpreted) || term->is_closed() ||
        !std::ranges::all_of(term->arguments, is_integer))
      return true;
    for (const int number : sample_numbers) {
      const Term sample =
          terms.apply(term->symbol, TermList(term->arguments.size(), terms.integer(number)));
      axioms.push_back(terms.equal(terms.fresh("sample", term->sort), sample));
    }
    return true;
  });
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

// That a primitive of the paper's notation can run, and leave no permission in two places.
Premise premise_of(Machine& machine, const Procedure& primitive) {
  Permissions& permissions = machine.permissions;
  State state = machine.start(machine.encoder.any_store());
  const Effect effect =
      machine.effect_of(*primitive.action, machine.fresh(primitive.inputs), state.globals);
  machine.perform(effect, state, primitive.name.span);
  machine.assume(state,
                 permissions.disjoint(
                     permissions.of_parameters(primitive.inputs, effect.inputs, held_on_exit) +
                     permissions.of_parameters(primitive.outputs, effect.outputs, held_on_exit) +
                     permissions.of_globals(effect.after, effect.written)));
  return {primitive.name.span, fmt::format("the specification of `{}`", primitive.name.text),
          machine.paths.since(nullptr, state.facts)};
}

Premise premise_of(Machine& machine, const Function& recursive) {
  TermList samples;
  for (const int number : sample_numbers) {
    TermList arguments = machine.fresh(recursive.parameters);
    std::ranges::replace_if(
        arguments, [&](Term argument) { return argument->sort == machine.terms.integer_sort(); },
        machine.terms.integer(number));
    const Term sample = machine.encoder.apply(recursive, {}, arguments);
    samples.push_back(machine.terms.equal(machine.terms.fresh("sample", sample->sort), sample));
  }
  return {recursive.name.span, fmt::format("the definition of `{}`", recursive.name.text),
          machine.terms.all(samples)};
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
  if (const auto& axioms = machine.encoder.axioms(); !axioms.empty()) {
    TermList all;
    for (auto [where, axiom] : axioms) all.push_back(axiom);
    add_samples(machine.terms, all);
    proof.premises.push_back({axioms[0].first, "the set of axioms", machine.terms.all(all), true});
  }
  check_initial_state(machine, proof.ledger);
  for (const Function* function : program.functions) {
    if (function->is_recursive && function->type_parameters.empty())
      proof.premises.push_back(premise_of(machine, *function));
  }
  for (const Procedure* procedure : program.procedures) {
    if (machine.layout.paper() && procedure->kind == Kind::concurrent && !procedure->has_body)
      proof.premises.push_back(premise_of(machine, *procedure));
    if (procedure->from_library || !procedure->has_body) continue;
    if (procedure->kind == Kind::sequential)
      Sequential(machine, proof, nullptr, *procedure, no_layer, no_layer, false).check();
    if (procedure->kind == Kind::action && procedure->action)
      check_action_refinement(machine, *procedure, proof.ledger);
  }
  check_movers(machine, proof.ledger, proof.steps);
  for (int layer : machine.layout.layers) check_layer(machine, proof, layer);
}

}  // namespace seriatim::civl
