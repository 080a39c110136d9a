#include "actions/bounds.hpp"
#include "actions/data.hpp"

namespace seriatim::actions {
namespace {

using Kind = civl::Expr::Kind;

std::vector<Choices> finite_choices(Compiler& compiler, Term binder, Condition condition) {
  std::vector<Choices> all = solve(compiler, {.conditions = {condition}}, *binder.scope,
                                   {binder->bound.begin(), binder->bound.end()}, binder->span);
  for (const civl::Variable* variable : binder->bound) {
    if (!std::ranges::find(all, binder.scope->slot_of(variable), &Choices::slot)->may_be_finite) {
      reject_unbounded(*variable, binder->span);
    }
  }
  return all;
}

// Whether some values of the variables give the body the truth that is wanted.
bool find(std::span<const Choices> variables, const Code& body, bool wanted, Frame& frame,
          civl::Span where) {
  if (variables.empty()) return truth_of(body(frame), where) == wanted;
  for (Value& value : variables[0].values(frame)) {
    frame.spend(1, where);
    frame[variables[0].slot] = std::move(value);
    if (find(variables.subspan(1), body, wanted, frame, where)) return true;
  }
  return false;
}

// A lambda's value for nearly every key, and the keys at which it may have another.
struct Outline {
  Code fallback;
  KeyList keys;
};

KeyList keys_where(Compiler& compiler, Term lambda, Term condition, KeyList more) {
  return [choices = finite_choices(compiler, lambda, {condition})[0], more = std::move(more)](
             Frame& frame, std::vector<Value>& keys) {
    std::ranges::move(choices.values(frame), std::back_inserter(keys));
    if (more) more(frame, keys);
  };
}

Outline outline_of(Compiler& compiler, Term lambda, Term body) {
  const Slot slot = lambda.scope->slot_of(lambda->bound[0]);
  if (std::optional<KeyList> keys = exceptional_keys(compiler, body, slot, {slot})) {
    return {compiler.compile(body), std::move(*keys)};
  }
  body = compiler.inlined(body);
  if (body->kind == Kind::conditional) {
    Outline rest = outline_of(compiler, lambda, body[2]);
    return {std::move(rest.fallback), keys_where(compiler, lambda, body[0], std::move(rest.keys))};
  }
  if (compiler.type_of(body) != compiler.types().boolean())
    reject_unbounded(*lambda->bound[0], lambda->span);
  return {[](Frame&) { return Value(false); }, keys_where(compiler, lambda, body, nullptr)};
}

}  // namespace

Code Compiler::quantifier(Term term) {
  const bool wanted = term->kind == Kind::exists;
  return [where = term->span, wanted, variables = finite_choices(*this, term, {term[0], wanted}),
          body = compile(term[0])](Frame& frame) {
    return Value(find(variables, body, wanted, frame, where) == wanted);
  };
}

Code Compiler::lambda(Term term) {
  std::set<Slot> slots;
  for (const civl::Variable* variable : term->bound) slots.insert(term.scope->slot_of(variable));
  const std::vector<Value> all = keys_of(type_of(term));
  Outline outline;
  if (slots.size() > 1) {
    // No key is the slot that is asked about, so only a body that ignores them all gets through.
    if (!exceptional_keys(*this, term[0], ~Slot{0}, slots)) {
      throw Fault{term->span,
                  "a lambda of several variables can be run only if its body ignores them"};
    }
    outline = {compile(term[0]), [](Frame&, std::vector<Value>&) {}};
  } else if (!all.empty()) {
    outline = {[](Frame&) { return Value(); },
               [all](Frame&, std::vector<Value>& keys) { keys = all; }};
  } else {
    outline = outline_of(*this, term, term[0]);
  }
  return [where = term->span, slot = *slots.begin(), outline = std::move(outline), all,
          body = compile(term[0])](Frame& frame) {
    frame[slot] = ordinary_key;
    Value map = maps::constant(outline.fallback(frame));
    std::vector<Value> keys;
    outline.keys(frame, keys);
    frame.spend(keys.size(), where);
    for (const Value& key : keys) {
      frame[slot] = key;
      map = maps::with(map, key, body(frame));
    }
    return maps::normalised(std::move(map), all);
  };
}

Code Compiler::let(Term term) {
  std::vector<std::pair<Slot, Code>> bindings;
  for (std::size_t i = 0; i < term->bound.size(); ++i) {
    bindings.emplace_back(term.scope->slot_of(term->bound[i]), compile(term[i]));
  }
  return [bindings = std::move(bindings), body = compile(term.last())](Frame& frame) {
    for (const auto& [slot, value] : bindings) frame[slot] = value(frame);
    return body(frame);
  };
}

}  // namespace seriatim::actions
