#include "civl/logic/permissions.hpp"

namespace seriatim::civl {

Holdings operator+(Holdings some, const Holdings& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

Permissions::Permissions(const Layout& layout, smt::Terms& terms, Encoder& encoder)
    : layout_(layout), terms_(terms), encoder_(encoder) {
  for (const Variable* global : layout.program.globals) {
    if (global->linearity == Linearity::linear && layout.is_linear(*global))
      linear_globals_.insert(global);
  }
}

Holdings Permissions::of_locals(const VariableSet& held, const Values& values, int layer) {
  Holdings holdings;
  for (const Variable* local : held) {
    const auto value = values.find(local);
    if (value == values.end() || (layer != no_layer && !local->layers.contains(layer))) continue;
    holdings.push_back({local->type, value->second, terms_.boolean(true)});
  }
  return holdings;
}

Holdings Permissions::of_globals(const Store& store, int layer) {
  VariableSet present = linear_globals_;
  std::erase_if(present, [&](const Variable* global) { return !global->layers.contains(layer); });
  return of_globals(store, present);
}

Holdings Permissions::of_globals(const Store& store, const VariableSet& wanted) {
  Holdings holdings;
  for (const Variable* global : wanted) {
    if (linear_globals_.contains(global))
      holdings.push_back({global->type, store[global], terms_.boolean(true)});
  }
  return holdings;
}

Holdings Permissions::of_parameters(const std::vector<Variable*>& parameters,
                                    const TermList& values, bool (*is_held)(const Variable&)) {
  Holdings holdings;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (is_held(*parameters[i]) && layout_.is_linear(*parameters[i]))
      holdings.push_back({parameters[i]->type, values[i], terms_.boolean(true)});
  }
  return holdings;
}

// Permissions among a Map's values, or deep in a recursive datatype, are left out: that assumes
// less.
void Permissions::split(const Holding& holding, TypeList& enclosing, std::vector<Piece>& into) {
  const auto [type, value, when] = holding;
  if (layout_.paper()) {
    const bool is_set = type->kind == Type::Kind::map && type->arguments.size() == 2 &&
                        type->arguments[1]->kind == Type::Kind::boolean;
    return into.push_back({is_set ? type->arguments[0] : type, is_set, value, when});
  }
  if (type->is_builtin("One")) return into.push_back({type, false, value, when});
  if (type->is_builtin("Map")) {
    if (type->arguments[0]->is_builtin("One"))
      into.push_back({type->arguments[0], true, encoder_.field_of(type, value, "dom"), when});
    return;
  }
  if (!type->is_datatype() || !layout_.holds_permissions(type) ||
      std::ranges::count(enclosing, type) > 0)
    return;
  enclosing.push_back(type);
  for (const Function* constructor : type->declaration->constructors) {
    const Term built = terms_.all({when, encoder_.is_built_by(type, *constructor, value)});
    for (const Variable* field : constructor->parameters) {
      split({layout_.program.types.field_type(type, field->name),
             encoder_.field_of(type, value, field->name), built},
            enclosing, into);
    }
  }
  enclosing.pop_back();
}

std::vector<Permissions::Piece> Permissions::pieces_of(const Holdings& holdings) {
  std::vector<Piece> pieces;
  TypeList enclosing;
  for (const Holding& holding : holdings) {
    const auto [known, is_new] = pieces_.try_emplace(holding);
    if (is_new) split(holding, enclosing, known->second);
    pieces.insert(pieces.end(), known->second.begin(), known->second.end());
  }
  return pieces;
}

Term Permissions::apart(const Piece& a, const Piece& b) {
  if (a.is_set && b.is_set)
    return encoder_.apply_library("Set_IsDisjoint", {a.kind}, {a.value, b.value});
  if (b.is_set) return apart(b, a);
  return terms_.negation(a.is_set ? terms_.select({a.value, b.value})
                                  : terms_.equal(a.value, b.value));
}

Term Permissions::disjoint(const Holdings& some, const Holdings& others) {
  if (some.empty() || others.empty()) return terms_.boolean(true);
  TermList facts;
  const std::vector<Piece> other_pieces = pieces_of(others);
  for (const Piece& a : pieces_of(some)) {
    for (const Piece& b : other_pieces) {
      if (a.kind == b.kind)
        facts.push_back(terms_.implies(terms_.all({a.when, b.when}), apart(a, b)));
    }
  }
  return terms_.all(facts);
}

Term Permissions::disjoint(const Holdings& holdings) {
  TermList facts;
  for (auto holding = holdings.begin(); holding != holdings.end(); ++holding)
    facts.push_back(disjoint({holdings.begin(), holding}, {*holding}));
  return terms_.all(facts);
}

Term Permissions::includes(const Holdings& whole, const Holdings& part) {
  TermList claims;
  for (const Holding& holding : part) {
    if (std::ranges::count(whole, holding) > 0) continue;
    for (const Piece& piece : pieces_of({holding})) {
      const Piece any{
          piece.kind, false,
          piece.is_set ? terms_.fresh("permission", encoder_.sort_of(piece.kind)) : piece.value,
          piece.when};
      TermList ways{terms_.negation(piece.when), apart(piece, any)};
      for (const Piece& holder : pieces_of(whole)) {
        if (holder.kind == any.kind)
          ways.push_back(terms_.all({holder.when, terms_.negation(apart(holder, any))}));
      }
      claims.push_back(terms_.any(ways));
    }
  }
  return terms_.all(claims);
}

Term Permissions::sound(const Holdings& holdings) {
  TermList facts{disjoint(holdings)};
  for (const Holding& holding : holdings) {
    if (layout_.paper() || !holding.type->is_builtin("Map")) continue;
    facts.push_back(terms_.implies(
        holding.when,
        encoder_.apply_library("Map_WellFormed", holding.type->arguments, {holding.value})));
  }
  return terms_.all(facts);
}

}  // namespace seriatim::civl
