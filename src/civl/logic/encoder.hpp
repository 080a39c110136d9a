#pragma once

#include <unordered_map>
#include <unordered_set>

#include "civl/logic/store.hpp"

namespace seriatim::civl {

// What the names in an expression stand for.
struct Scope {
  const Values* locals = nullptr;
  const Store* now = nullptr;
  const Store* old = nullptr;
  TypeList types = {};  // For the type parameters of the enclosing declaration.
};

// Turns types into sorts and expressions into terms. Generic functions and axioms get an instance
// for each type that they are used at.
class Encoder {
 public:
  Encoder(const Program& program, smt::Terms& terms);

  // encode_type.cpp
  const smt::Sort* sort_of(const Type* type);
  // The type of the value, if it is a Vec.
  const Type* vector_type(Term value) const;
  Term fresh(const Variable& variable, const TypeList& types = {});
  Store any_store();
  // A global with no initialiser may start with any value.
  Store initial_store();
  Term construct(const Type* type, const Function& constructor, TermList fields);
  Term is_built_by(const Type* type, const Function& constructor, Term value);
  Term field_of(const Type* type, Term value, std::string_view field);
  Term with_field(const Type* type, Term value, std::string_view field, Term replacement);

  // encode_expression.cpp
  Term encode(const Expr& expr, const Scope& scope);
  TermList encode(const std::vector<Expr*>& exprs, const Scope& scope);
  // The terms of each {:add_to_pool}.
  TermList hints(const Attributes& attributes, const Scope& scope);
  const Type* type_of(const Expr& expr, const Scope& scope) const {
    return program_.types.instantiate(expr.type, scope.types);
  }

  // encode_function.cpp
  Term apply(const Function& function, const TypeList& types, TermList arguments);
  Term apply_library(std::string_view name, const TypeList& types, TermList arguments);
  // The user's own, each with where it is written; of a generic one, the instances so far.
  const std::vector<std::pair<Span, Term>>& axioms() const { return axioms_; }

 private:
  using Instance = std::pair<const Function*, TypeList>;
  // A generic axiom, and the types in it of one function that it is about.
  struct Subject {
    const Axiom* axiom;
    TypeList types;
  };

  Term field_at(const Type* type, const Function& constructor, std::size_t field, Term value);
  Term encode_variable(const Variable& variable, const Scope& scope);
  Term encode_binary(const Expr& expr, const Scope& scope);
  Term encode_binder(const Expr& expr, const Scope& scope);
  Term encode_apart(const Expr& expr, const TypeList& types);
  TermList bind(const std::vector<Variable*>& variables, const TypeList& types);

  Term apply_builtin(const std::string& name, const smt::Sort* result, TermList arguments);
  Term expand(const Function& function, const TypeList& types, const TermList& arguments);
  bool is_expanded(const Function& function) const;
  const smt::Symbol* symbol_of(const Function& function, const TypeList& types);
  void find_subjects(const Expr& expr, const TypeList& types, std::set<Instance>& into) const;
  void add_generic_axiom(const Axiom& axiom);
  void add_axiom(Term axiom);
  void add_uniqueness();

  const Program& program_;
  smt::Terms& terms_;
  std::unordered_map<const Type*, const smt::Sort*> sorts_;
  std::map<std::pair<const Type*, const Variable*>, const smt::Symbol*> abstract_fields_;
  std::map<Instance, const smt::Symbol*> symbols_;
  std::map<std::pair<Instance, TermList>, Term> expansions_;
  std::unordered_multimap<const Function*, Subject> subjects_;
  std::unordered_set<const Function*> in_triggers_;
  std::vector<std::pair<Span, Term>> axioms_;
  std::unordered_map<std::string_view, const Function*> library_;
  Values constants_;
  std::vector<std::pair<const Variable*, Term>> bound_;
  int depth_ = 0;  // How many binders enclose the expression being encoded.
};

// The pools that a variable's {:pool} attributes name.
std::vector<std::string> pools_of(const Variable& variable);

}  // namespace seriatim::civl
