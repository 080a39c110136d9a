#include "civl/obligations/premises.hpp"

#include <fmt/core.h>

#include "civl/layers/linearity.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

constexpr int sample_numbers[] = {-1, 0, 1};
constexpr std::size_t most_samples_of_a_function = 8;

// A solver only tries an axiom on terms that it has seen.
Term mention(smt::Terms& terms, Term sample) {
  return terms.equal(terms.fresh("sample", sample->sort), sample);
}

// Each function at a few numbers, and as the obligations apply it.
TermList samples_for(smt::Terms& terms, const TermList& axioms, const Ledger& ledger) {
  TermList samples;
  std::map<const smt::Symbol*, std::size_t> wanted;
  smt::for_each_subterm(axioms, [&](Term term) {
    if (!term->is(smt::Symbol::Kind::uninterpreted) || term->is_closed() ||
        !wanted.emplace(term->symbol, most_samples_of_a_function).second)
      return true;
    if (std::ranges::count(term->arguments, terms.integer_sort(), &smt::Node::sort) <
        std::ssize(term->arguments))
      return true;
    for (const int number : sample_numbers) {
      samples.push_back(mention(terms, terms.apply(term->symbol, TermList(term->arguments.size(),
                                                                          terms.integer(number)))));
    }
    return true;
  });
  if (wanted.empty()) return samples;
  TermList goals;
  for (const Obligation& obligation : ledger.open)
    goals.insert(goals.end(), obligation.goals.begin(), obligation.goals.end());
  smt::for_each_subterm(goals, [&](Term term) {
    const auto left = term->is_closed() ? wanted.find(term->symbol) : wanted.end();
    if (left != wanted.end() && left->second > 0 && !term->has_quantifier) {
      --left->second;
      samples.push_back(mention(terms, term));
    }
    return true;
  });
  return samples;
}

Premise premise_of(Machine& machine, const Function& recursive) {
  TermList samples;
  for (const int number : sample_numbers) {
    TermList arguments = machine.fresh(recursive.parameters);
    std::ranges::replace_if(
        arguments, [&](Term argument) { return argument->sort == machine.terms.integer_sort(); },
        machine.terms.integer(number));
    samples.push_back(mention(machine.terms, machine.encoder.apply(recursive, {}, arguments)));
  }
  return {recursive.name.span, fmt::format("the definition of `{}`", recursive.name.text),
          machine.terms.all(samples)};
}

Holdings results_of(Machine& machine, const Procedure& primitive, const Effect& run) {
  return machine.permissions.of_parameters(primitive.outputs, run.outputs, held_on_exit);
}

Term runs(Machine& machine, const Effect& effect) {
  return machine.terms.all({machine.gate_of(effect), effect.enabled});
}

// The paths on which a value depends on none of the sources.
Term is_fixed(smt::Terms& terms, Term value, const TermList& sources) {
  if (value->op != smt::Op::ite) return terms.boolean(smt::occurring(sources, {value}).empty());
  return terms.ite(value->arguments[0], is_fixed(terms, value->arguments[1], sources),
                   is_fixed(terms, value->arguments[2], sources));
}

// A result such as `nil` or `None()`, for failure, would be in two threads' hands. Returns that the
// next run's results are other permissions, if it can run.
Term check_results(Machine& machine, Ledger& ledger, const Procedure& primitive,
                   const Store& before, const Effect& first) {
  smt::Terms& terms = machine.terms;
  const Holdings earlier = results_of(machine, primitive, first);
  if (earlier.empty()) return terms.boolean(true);
  const Effect next =
      machine.effect_of(*primitive.action, machine.fresh(primitive.inputs), first.after);
  const Holdings later = results_of(machine, primitive, next);
  TermList sources;
  for (const TermList* some : {&first.inputs, &first.choices, &next.inputs, &next.choices})
    sources.insert(sources.end(), some->begin(), some->end());
  for (auto [global, value] : before.read_so_far()) sources.push_back(value);
  TermList differ;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    differ.push_back(terms.implies(terms.all({is_fixed(terms, earlier[i].value, sources),
                                              is_fixed(terms, later[i].value, sources)}),
                                   machine.permissions.disjoint({earlier[i]}, {later[i]})));
  }
  if (const Term goal = terms.all(differ); !goal->is_true()) {
    const Facts* facts = machine.paths.add(nullptr, {runs(machine, first), runs(machine, next)});
    if (Obligation* open = ledger.add(Check::invariant, primitive.name.span, facts, goal)) {
      open->explain = [&primitive] {
        return Explanation{
            .where = primitive.name.span,
            .message = fmt::format("`{}` can give two threads the same linear result",
                                   primitive.name.text),
            .notes = {"where it has nothing to hand out, leave the result unset"}};
      };
    }
  }
  return terms.implies(runs(machine, next), machine.permissions.disjoint(earlier, later));
}

// A choice or an ordinary global may be how it finds a permission that nobody holds. With neither,
// it can only pass on those that it has.
void check_deposits(Machine& machine, Ledger& ledger, const Procedure& primitive,
                    const Store& before, const Effect& effect) {
  Permissions& permissions = machine.permissions;
  TermList sources = effect.choices;
  VariableSet used = effect.written;
  for (auto [global, value] : before.read_so_far()) {
    used.insert(global);
    if (!machine.layout.is_linear(*global)) sources.push_back(value);
  }
  const Term can_run = runs(machine, effect);
  for (const Variable* global : effect.written) {
    if (!machine.layout.is_linear(*global) ||
        !smt::occurring(sources, {effect.after[global], can_run}).empty())
      continue;
    const Holdings deposited = permissions.of_globals(effect.after, VariableSet{global});
    const Holdings had = permissions.of_parameters(primitive.inputs, effect.inputs, held_on_entry) +
                         permissions.of_globals(before, used);
    VariableSet others = used;
    others.erase(global);
    const Holdings elsewhere =
        permissions.of_parameters(primitive.inputs, effect.inputs, held_on_exit) +
        permissions.of_globals(effect.after, others);
    Obligation* open = ledger.add(Check::invariant, primitive.name.span,
                                  machine.paths.add(nullptr, {permissions.sound(had), can_run}),
                                  machine.terms.all({permissions.includes(had, deposited),
                                                     permissions.disjoint(deposited, elsewhere)}));
    if (!open) continue;
    open->explain = [&primitive, global] {
      return Explanation{
          .where = primitive.name.span,
          .message = fmt::format("`{}` can put in `{}` a value that another linear variable holds",
                                 primitive.name.text, global->name),
          .notes = {"a linear global takes its values from `linear_in` inputs, or from another "
                    "linear global, which loses them"}};
    };
  }
}

}  // namespace

void check_primitive(Machine& machine, Proof& proof, const Procedure& primitive) {
  const Store before = machine.encoder.any_store();
  const Effect effect =
      machine.effect_of(*primitive.action, machine.fresh(primitive.inputs), before);
  proof.ledger.start_group({primitive.action});
  check_deposits(machine, proof.ledger, primitive, before, effect);

  // The premise is that it can run, and leave no permission in two places.
  Permissions& permissions = machine.permissions;
  State state = machine.start(before);
  machine.perform(effect, state, primitive.name.span);
  machine.assume(state, permissions.disjoint(permissions.of_parameters(
                                                 primitive.inputs, effect.inputs, held_on_exit) +
                                             results_of(machine, primitive, effect) +
                                             permissions.of_globals(effect.after, effect.written)));
  machine.assume(state, check_results(machine, proof.ledger, primitive, before, effect));
  proof.premises.push_back({primitive.name.span,
                            fmt::format("the specification of `{}`", primitive.name.text),
                            machine.paths.since(nullptr, state.facts)});
}

void add_axioms_and_definitions(Machine& machine, Proof& proof) {
  for (const Function* function : machine.layout.program.functions) {
    if (function->recursion && function->type_parameters.empty())
      proof.premises.push_back(premise_of(machine, *function));
  }
  const auto& axioms = machine.encoder.axioms();
  if (axioms.empty()) return;
  TermList all;
  for (auto [where, axiom] : axioms) all.push_back(axiom);
  std::ranges::copy(samples_for(machine.terms, all, proof.ledger), std::back_inserter(all));
  proof.premises.insert(proof.premises.begin(),
                        {axioms[0].first, "the set of axioms", machine.terms.all(all), true});
}

}  // namespace seriatim::civl
