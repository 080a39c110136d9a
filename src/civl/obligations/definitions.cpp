// `f(x) = 1 + f(x)` has no solution, and as an axiom it proves anything. So does the length of a
// linked list in a heap that may have a cycle. A solver uses finitely many instances of a
// definition, and those have a solution if no call leads back to itself. That is so if some measure
// falls at each call; it needs no floor. Two kinds of recursion always have a solution: tail calls
// (Manolios and Moore, "Partial functions in ACL2", 2003), and predicates that are never negated.
#include "civl/obligations/definitions.hpp"

#include <fmt/core.h>

namespace seriatim::civl {
namespace {

using Kind = Expr::Kind;
using smt::Op;

struct Site {
  const Function* caller;
  const Function* callee;
  TermList inputs;
  TermList arguments;
  const Facts* facts;
};

// Finds the calls among some functions that call each other. Nothing is known of their values.
class Sites {
 public:
  Sites(Machine& machine, const std::vector<const Function*>& group) : machine_(machine) {
    for (const Function* function : group) {
      caller_ = function;
      inputs_ = machine.fresh(function->parameters);
      names_ = values_for(function->parameters, inputs_);
      visit(*function->body, nullptr, true);
    }
  }

  std::vector<Site> all;
  bool are_harmless = true;

 private:
  Term value(const Expr& expr, const Facts* facts, bool is_harmless = false) {
    return visit(expr, facts, is_harmless)
               ? machine_.terms.fresh("result", machine_.encoder.sort_of(expr.type))
               : machine_.encoder.encode(expr, {.locals = &names_});
  }

  // Returns whether it has such a call.
  bool visit(const Expr& expr, const Facts* facts, bool is_harmless) {
    const std::size_t earlier = all.size();
    const std::vector<Expr*>& operands = expr.operands;
    const auto visit_if = [&](Term condition, bool truth, const Expr& guarded) {
      visit(guarded,
            machine_.paths.add(facts, truth ? condition : machine_.terms.negation(condition)),
            is_harmless);
    };
    const Operator op = expr.kind == Kind::binary ? expr.op : Operator::iff;
    if (expr.variable && expr.variable->initialiser) {
      visit(*expr.variable->initialiser, facts, is_harmless);
    } else if (expr.kind == Kind::conditional) {
      const Term condition = value(*operands[0], facts);
      visit_if(condition, true, *operands[1]);
      visit_if(condition, false, *operands[2]);
    } else if (op == Operator::implies || op == Operator::conjunction ||
               op == Operator::disjunction) {
      visit_if(value(*operands[0], facts, is_harmless && op != Operator::implies),
               op != Operator::disjunction, *operands[1]);
    } else if (!expr.bound.empty()) {
      for (std::size_t i = 0; i < expr.bound.size(); ++i) {
        names_[expr.bound[i]] = expr.kind == Kind::let ? value(*operands[i], facts)
                                                       : machine_.encoder.fresh(*expr.bound[i]);
      }
      visit(*operands.back(), facts, is_harmless && expr.kind != Kind::lambda);
    } else if (expr.kind == Kind::apply && expr.function->recursion == caller_->recursion) {
      Site site{caller_, expr.function, inputs_, {}, facts};
      for (const Expr* argument : operands) site.arguments.push_back(value(*argument, facts));
      all.push_back(std::move(site));
      are_harmless &= is_harmless;
    } else {
      for (const Expr* operand : operands)
        visit(*operand, facts, is_harmless && expr.kind == Kind::coercion);
    }
    return all.size() > earlier;
  }

  Machine& machine_;
  const Function* caller_ = nullptr;
  TermList inputs_;
  Values names_;
};

// A strict order: a lower number, a shorter vector, a smaller set, or a part of a datatype's value.
Term is_below(Machine& machine, const Type* type, Term after, Term before) {
  smt::Terms& terms = machine.terms;
  Encoder& encoder = machine.encoder;
  if (after->sort == terms.integer_sort() && before->sort == after->sort)
    return terms.arithmetic(Op::less, after, before);
  if (after->sort == before->sort && type->is_builtin("Vec")) {
    return terms.arithmetic(Op::less, encoder.field_of(type, after, "len"),
                            encoder.field_of(type, before, "len"));
  }
  if (after->sort == before->sort && type->kind == Type::Kind::map && type->arguments.size() == 2 &&
      type->arguments[1]->kind == Type::Kind::boolean) {
    return terms.all({encoder.apply_library("Set_IsSubset", {type->arguments[0]}, {after, before}),
                      terms.negation(terms.equal(after, before))});
  }
  if (after->op == Op::ite) {
    return terms.ite(after->arguments[0], is_below(machine, type, after->arguments[1], before),
                     is_below(machine, type, after->arguments[2], before));
  }
  if (!after->is(smt::Symbol::Kind::selector)) return terms.boolean(false);
  const Term whole = after->arguments[0];
  return terms.all(
      {terms.apply(whole->sort->constructors[after->symbol->constructor].test, {whole}),
       whole == before ? terms.boolean(true) : is_below(machine, type, whole, before)});
}

// Whether a call lowers some measure, and whether it leaves it as it is.
struct Change {
  Term falls;
  Term stays;
};

// For each measure: each input, all of them in order, each integer's opposite, and the difference
// of each two.
std::vector<Change> changes_at(Machine& machine, const Site& site, std::size_t inputs) {
  smt::Terms& terms = machine.terms;
  const Change unfit{terms.boolean(false), terms.boolean(false)};
  std::vector<Change> changes;
  Change in_order{terms.boolean(false), terms.boolean(true)};
  const auto is_integer = [&](std::size_t i) {
    return site.inputs[i]->sort == terms.integer_sort() &&
           site.arguments[i]->sort == terms.integer_sort();
  };
  for (std::size_t i = 0; i < inputs; ++i) {
    const Term before = site.inputs[i];
    const Term after = site.arguments[i];
    const Change own{is_below(machine, site.caller->parameters[i]->type, after, before),
                     before->sort == after->sort ? terms.equal(before, after) : unfit.stays};
    changes.push_back(own);
    in_order = {terms.any({in_order.falls, terms.all({in_order.stays, own.falls})}),
                terms.all({in_order.stays, own.stays})};
  }
  changes.push_back(in_order);
  for (std::size_t low = 0; low < inputs; ++low) {
    for (std::size_t high = 0; high < inputs; ++high) {
      if (!is_integer(low) || !is_integer(high)) {
        changes.push_back(unfit);
        continue;
      }
      const auto gap = [&](const TermList& values) {
        return terms.arithmetic(Op::subtract, low == high ? terms.integer(0) : values[high],
                                values[low]);
      };
      changes.push_back({terms.arithmetic(Op::less, gap(site.arguments), gap(site.inputs)),
                         terms.equal(gap(site.arguments), gap(site.inputs))});
    }
  }
  return changes;
}

void check_group(Machine& machine, const std::vector<const Function*>& group,
                 Termination& termination) {
  constexpr std::size_t most_inputs = 12;
  const Sites sites(machine, group);
  if (sites.are_harmless) return;
  const Name& name = group[0]->name;
  Hazard& hazard = termination.add(
      nullptr, name.span, fmt::format("the recursion of `{}` may go round in a circle", name.text));
  hazard.is_definition = true;
  std::size_t inputs = most_inputs;
  for (const Function* member : group) inputs = std::min(inputs, member->parameters.size());
  // A call to another function may keep the measure, if all that do go one way through the text.
  const std::size_t directions = std::min<std::size_t>(group.size(), 2);
  for (const Site& site : sites.all) {
    const std::vector<Change> changes = changes_at(machine, site, inputs);
    hazard.remedies.resize(changes.size() * directions);
    const bool goes_down = site.caller->name.span < site.callee->name.span;
    for (std::size_t i = 0; i < hazard.remedies.size(); ++i) {
      const auto [falls, stays] = changes[i / directions];
      const bool may_stay = site.caller != site.callee && goes_down == (i % directions == 0);
      hazard.remedies[i].ledger.add(Check::termination, name.span, site.facts,
                                    may_stay ? machine.terms.any({falls, stays}) : falls);
    }
  }
}

}  // namespace

void check_definitions(Machine& machine, Termination& termination) {
  std::map<Span, std::vector<const Function*>> groups;
  for (const Function* function : machine.layout.program.functions) {
    if (function->recursion) groups[function->recursion->name.span].push_back(function);
  }
  for (const auto& [leader, group] : groups) check_group(machine, group, termination);
}

}  // namespace seriatim::civl
