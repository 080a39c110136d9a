#include "actions/bounds.hpp"

#include <fmt/core.h>

#include <limits>

#include "actions/data.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::actions {
namespace {

using civl::Operator;
using Kind = civl::Expr::Kind;

// The members if it lists any, otherwise the integers of an interval.
struct Domain {
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  static Domain of(std::vector<Value> members) { return {.members = std::move(members)}; }
  bool is_empty() const { return members ? members->empty() : low > high; }
  bool is_finite() const { return members || (low > -unlimited && high < unlimited); }

  // The interval only ever narrows the search, so members need not be held to it.
  Domain meet(Domain other) && {
    if (is_partial != other.is_partial && (is_partial ? other : *this).is_finite())
      return std::move(is_partial ? other : *this);
    if (other.members && (!members || other.members->size() < members->size())) return other;
    return {std::max(low, other.low), std::min(high, other.high), std::move(members), is_partial};
  }

  std::vector<Value> listed(Frame& frame, civl::Span where) && {
    if (members || low > high) return std::move(members).value_or(std::vector<Value>());
    frame.spend(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low), where);
    std::vector<Value> values;
    for (std::int64_t value = low; value <= high; ++value) values.emplace_back(value);
    return values;
  }

  std::int64_t low = -unlimited;
  std::int64_t high = unlimited;
  std::optional<std::vector<Value>> members = std::nullopt;
  bool is_partial = false;  // It leaves out the keys at which a map is unspecified.
};

struct Bound {
  std::function<Domain(Frame&)> domain = [](Frame&) { return Domain(); };
  bool below = false;
  bool above = false;
  bool perhaps_finite = false;  // It depends on the state, or on the history.

  bool is_finite() const { return below && above; }
};

Bound both(Bound a, Bound b) {
  if (a.is_finite() && !b.is_finite()) return a;
  return {[first = std::move(a.domain), second = std::move(b.domain)](Frame& frame) {
            // The first may guard what the second reads.
            Domain domain = first(frame);
            const bool settled =
                domain.is_empty() || (domain.members && domain.members->size() == 1);
            return settled && !domain.is_partial ? domain : std::move(domain).meet(second(frame));
          },
          a.below || b.below, a.above || b.above, a.perhaps_finite || b.perhaps_finite};
}

Bound either(Bound a, Bound b, civl::Span where) {
  const bool perhaps = a.is_finite() || a.perhaps_finite || b.is_finite() || b.perhaps_finite;
  return {[where, first = std::move(a.domain), second = std::move(b.domain)](Frame& frame) {
            Domain one = first(frame);
            if (!one.is_finite()) return Domain();
            Domain other = second(frame);
            if (!other.is_finite()) return one.is_empty() ? other : Domain();
            const bool is_partial = one.is_partial || other.is_partial;
            std::vector<Value> members = std::move(one).listed(frame, where);
            std::ranges::move(std::move(other).listed(frame, where), std::back_inserter(members));
            return Domain{.members = std::move(members), .is_partial = is_partial};
          },
          a.is_finite() && b.is_finite(), a.is_finite() && b.is_finite(), perhaps};
}

bool depends(Term term, const std::set<Slot>& slots) {
  bool found = false;
  civl::walk(*term.expr, [&](const civl::Expr& part) {
    if (found || !part.variable || part.variable->kind == civl::Variable::Kind::constant) return;
    const auto alias = term.scope->aliases.find(part.variable);
    found = alias != term.scope->aliases.end() ? depends(alias->second, slots)
                                               : slots.contains(term.scope->slot_of(part.variable));
  });
  return found;
}

// The term must be inlined, and depend on something unknown.
bool is_slot(Term term, Slot slot) {
  return term->kind == Kind::variable && term.scope->slot_of(term->variable) == slot;
}

class Narrower {
 public:
  Narrower(Compiler& compiler, const Problem& problem, Slot target, int hops = 0)
      : compiler_(compiler), problem_(problem), target_(target), hops_(hops) {}

  Bound bound() {
    Bound all;
    for (const Condition& condition : problem_.conditions)
      all = both(std::move(all), narrow(condition.term, condition.wanted));
    for (const Observation& observation : problem_.observations)
      all = both(observe(observation), std::move(all));
    return all;
  }

 private:
  bool is_known(Term term) const { return !depends(term, problem_.unknown); }

  Bound narrow(Term term, bool wanted) {
    if (is_known(term)) {
      return {[code = compiler_.compile(term), wanted, where = term->span](Frame& frame) {
        return truth_of(code(frame), where) == wanted ? Domain() : Domain::of({});
      }};
    }
    term = compiler_.inlined(term);
    if (term->kind == Kind::negation) return narrow(term[0], !wanted);
    const Operator op = term->kind == Kind::binary ? term->op : Operator::iff;
    if (op == Operator::conjunction || op == Operator::disjunction || op == Operator::implies) {
      Bound left = narrow(term[0], op == Operator::implies ? !wanted : wanted);
      Bound right = narrow(term[1], wanted);
      return (op == Operator::conjunction) == wanted
                 ? both(std::move(left), std::move(right))
                 : either(std::move(left), std::move(right), term->span);
    }
    for (const std::size_t side : {0, 1}) {
      if (op < Operator::equal || op > Operator::at_least) break;
      if (std::optional<Bound> bound = compare(term, side, wanted)) return std::move(*bound);
    }
    return by_keys(term, wanted);
  }

  // For a comparison whose operand `side` has the target.
  std::optional<Bound> compare(Term term, std::size_t side, bool wanted) {
    const Operator op = term->op;
    const Term other = term[1 - side];
    if (op == Operator::equal || op == Operator::unequal) {
      if ((op == Operator::equal) != wanted || !is_known(other)) return std::nullopt;
      const Code value = isolate(term[side], compiler_.compile(other));
      return value ? std::optional(exactly(value)) : std::nullopt;
    }
    const bool from_above =
        ((op == Operator::less || op == Operator::at_most) == wanted) == (side == 0);
    const bool strict = (op == Operator::less || op == Operator::greater) == wanted;
    const Code edge = is_known(other) ? compiler_.compile(other) : edge_of(other, from_above);
    const Code limit = edge ? isolate(term[side], edge) : nullptr;
    if (!limit) return std::nullopt;
    return Bound{[limit, from_above, strict, where = term->span](Frame& frame) {
                   const Value step = strict ? 1 : 0;
                   const std::int64_t at =
                       *calculate(from_above ? Operator::subtract : Operator::add, limit(frame),
                                  step, where)
                            .integer();
                   return from_above ? Domain{.high = at} : Domain{.low = at};
                 },
                 !from_above, from_above};
  }

  // In `i < j && j < n`, j's highest value limits i.
  Code edge_of(Term term, bool highest) {
    constexpr int most_hops = 2;
    term = compiler_.inlined(term);
    if (term->kind != Kind::variable || is_slot(term, target_) || hops_ == most_hops)
      return nullptr;
    Bound bound =
        Narrower(compiler_, problem_, term.scope->slot_of(term->variable), hops_ + 1).bound();
    if (!(highest ? bound.above : bound.below)) return nullptr;
    return [domain_of = std::move(bound.domain), highest](Frame& frame) {
      const Domain domain = domain_of(frame);
      if (domain.is_empty()) return Value(0);
      if (!domain.members) return Value(highest ? domain.high : domain.low);
      return highest ? std::ranges::max(*domain.members) : std::ranges::min(*domain.members);
    };
  }

  // Code for the target's value, given that the term's is `value`; null if it cannot be worked out.
  Code isolate(Term term, Code value) {
    if (!depends(term, {target_})) return nullptr;
    term = compiler_.inlined(term);
    if (is_slot(term, target_)) return value;
    for (std::size_t i = 0; i < term->operands.size(); ++i) {
      Code part;
      if (term->kind == Kind::apply && term->function->constructs) {
        part = [value, i, number = constructor_number(*term->function)](Frame& frame) {
          const Value record = value(frame);
          return records::constructor_of(record) == number ? records::fields_of(record)[i]
                                                           : Value();
        };
      } else if (term->kind == Kind::binary && is_known(term[1 - i]) &&
                 (term->op == Operator::add || (term->op == Operator::subtract && i == 0))) {
        part = [value, offset = compiler_.compile(term[1 - i]), where = term->span,
                inverse = term->op == Operator::add ? Operator::subtract : Operator::add](
                   Frame& frame) { return calculate(inverse, value(frame), offset(frame), where); };
      }
      if (Code found = part ? isolate(term[i], std::move(part)) : nullptr) return found;
    }
    return nullptr;
  }

  static Bound exactly(Code code) {
    return {
        [code = std::move(code)](Frame& frame) {
          Value value = code(frame);
          return Domain::of(value.is_null() ? std::vector<Value>() : std::vector{std::move(value)});
        },
        true, true};
  }

  Bound observe(const Observation& observation) {
    Code value = [slot = observation.observed](Frame& frame) { return frame[slot]; };
    if (observation.pattern) {
      value = isolate(*observation.pattern, std::move(value));
    } else if (observation.result != target_) {
      value = nullptr;
    }
    if (!value) return {};
    return {
        .domain = [slot = observation.observed, domain = exactly(std::move(value)).domain](
                      Frame& frame) { return frame[slot] == unchosen ? Domain() : domain(frame); },
        .perhaps_finite = true};
  }

  Bound by_keys(Term term, bool wanted) {
    std::optional<KeyList> list = exceptional_keys(compiler_, term, target_, problem_.unknown);
    if (!list) return {};
    return {.domain =
                [list = std::move(*list), code = compiler_.compile(term), wanted,
                 slot = target_](Frame& frame) {
                  Frame trial = frame;
                  bool is_partial = false;
                  trial.read_unspecified = &is_partial;
                  trial[slot] = ordinary_key;
                  try {
                    if (code(trial) != Value(!wanted)) return Domain();
                  } catch (const Fault&) {
                    return Domain();  // The map is unspecified elsewhere, so it bounds nothing.
                  }
                  std::vector<Value> keys;
                  list(frame, keys);
                  return Domain{.members = std::move(keys), .is_partial = is_partial};
                },
            .perhaps_finite = true};
  }

  Compiler& compiler_;
  const Problem& problem_;
  Slot target_;
  int hops_;
};

Choices choices_of(Compiler& compiler, const Problem& problem, Scope& scope,
                   const civl::Variable& variable, civl::Span where) {
  const Slot slot = scope.slot_of(&variable);
  std::vector<Value> all = compiler.values_of(compiler.type_in(variable.type, scope));
  if (!all.empty()) return {slot, [all = std::move(all)](Frame&) { return all; }, true};
  Bound bound = Narrower(compiler, problem, slot).bound();
  return {slot,
          [domain_of = std::move(bound.domain), &variable, where](Frame& frame) {
            Domain domain = domain_of(frame);
            if (!domain.is_finite()) reject_unbounded(variable, where);
            if (domain.is_partial) frame.noting({});
            std::vector<Value> values = std::move(domain).listed(frame, where);
            std::ranges::sort(values);
            values.erase(std::ranges::unique(values).begin(), values.end());
            return values;
          },
          bound.is_finite() || bound.perhaps_finite};
}

}  // namespace

void reject_unbounded(const civl::Variable& variable, civl::Span where) {
  throw Fault{
      where, fmt::format("this cannot be run, because `{0}` has no end of values to try: bound it, "
                         "as in `0 <= {0} && {0} < n` or `members[{0}]`",
                         variable.name)};
}

std::vector<Choices> solve(Compiler& compiler, Problem problem, Scope& scope,
                           std::vector<const civl::Variable*> variables, civl::Span where) {
  for (const civl::Variable* variable : variables) problem.unknown.insert(scope.slot_of(variable));
  std::vector<Choices> order;
  while (!variables.empty()) {
    auto next = variables.begin();
    Choices choices = choices_of(compiler, problem, scope, **next, where);
    while (!choices.may_be_finite && next + 1 != variables.end()) {
      choices = choices_of(compiler, problem, scope, **++next, where);
    }
    problem.unknown.erase(choices.slot);
    variables.erase(next);
    order.push_back(std::move(choices));
  }
  return order;
}

std::optional<KeyList> exceptional_keys(Compiler& compiler, Term term, Slot slot,
                                        const std::set<Slot>& unknown) {
  if (!depends(term, unknown)) return [](Frame&, std::vector<Value>&) {};
  term = compiler.inlined(term);
  if (term->kind == Kind::variable || !term->bound.empty()) return std::nullopt;
  const auto is_the_key = [&](std::size_t i) {
    return term->operands.size() == 2 && !depends(term[1 - i], unknown) &&
           depends(term[i], unknown) && is_slot(compiler.inlined(term[i]), slot);
  };
  if (term->kind == Kind::select && is_the_key(1)) {
    if (term[0]->kind == Kind::field && is_vector(compiler.type_of(term[0][0])))
      return std::nullopt;
    return [map = compiler.compile(term[0]), where = term->span](Frame& frame,
                                                                 std::vector<Value>& keys) {
      maps::add_keys(specified(map(frame), where), keys);
    };
  }
  const bool compares =
      term->kind == Kind::binary && (term->op == Operator::equal || term->op == Operator::unequal);
  std::vector<KeyList> lists;
  for (std::size_t i = 0; i < term->operands.size(); ++i) {
    if (compares && is_the_key(i)) {
      return [other = compiler.compile(term[1 - i])](Frame& frame, std::vector<Value>& keys) {
        keys.push_back(other(frame));
      };
    }
    std::optional<KeyList> list = exceptional_keys(compiler, term[i], slot, unknown);
    if (!list) return std::nullopt;
    lists.push_back(std::move(*list));
  }
  return [lists = std::move(lists)](Frame& frame, std::vector<Value>& keys) {
    for (const KeyList& list : lists) list(frame, keys);
  };
}

}  // namespace seriatim::actions
