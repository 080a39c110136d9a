#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "actions/code.hpp"
#include "civl/syntax/program.hpp"

namespace seriatim::actions {

struct Scope;

// An expression, and what its names mean.
struct Term {
  const civl::Expr* expr;
  Scope* scope;

  Term operator[](std::size_t operand) const { return {expr->operands[operand], scope}; }
  Term last() const { return {expr->operands.back(), scope}; }
  const civl::Expr* operator->() const { return expr; }
};

// The variables of one action or function.
struct Scope {
  Slot slot_of(const civl::Variable* variable) {
    const auto [entry, added] = slots.try_emplace(variable, *frame_size);
    *frame_size += added;
    return entry->second;
  }

  std::size_t* frame_size;
  civl::TypeList type_arguments = {};
  std::map<const civl::Variable*, Slot> slots = {};
  std::map<const civl::Variable*, Term> aliases = {};  // The parameters of an inlined function.
};

// Turns expressions into Code, which must not outlive it. It throws Fault for one that cannot be
// run.
class Compiler {
 public:
  explicit Compiler(const civl::Program& program) : program_(program) {}

  Code compile(Term term);
  // For a value that is compared or returned, which reads each entry if it is a map.
  Code in_full(Term term);
  // Code for the whole new value of the variable at the root of `path`, such as `m[k]->next`.
  Code stored(Term path, Code value);
  // Of an expression that mentions no variable.
  Value evaluate(const civl::Expr& expr);

  const civl::Type* type_of(Term term) const { return type_in(term->type, *term.scope); }
  const civl::Type* type_in(const civl::Type* type, const Scope& scope) const;
  // Every value of the type if they are few; otherwise none.
  std::vector<Value> values_of(const civl::Type* type, int depth = 0) const;
  // The same for the keys of a map type.
  std::vector<Value> keys_of(const civl::Type* map) const;
  const civl::Types& types() const { return program_.types; }

  // Looks through parameters, coercions and the applications of functions that are not recursive.
  Term inlined(Term term);

 private:
  struct Instance {
    Code body;
    std::size_t frame_size = 0;
    std::optional<Fault> fault;
  };

  Code variable(Term term);
  Code binary(Term term);
  Code key(Term indexing, std::size_t indices);
  Code select(Term term);
  Code updated_map(Term indexing, std::size_t indices, Code value);
  Code field(Term term);
  Code updated_field(Term access, Code value);
  Code application(Term term);
  Code call(Term term, std::vector<Code> arguments);
  civl::TypeList type_arguments_of(Term application) const;
  std::vector<Value> tuples_of(std::span<const civl::Type* const> types, int depth) const;

  // In library.cpp. Null for a function that has no built-in meaning.
  Code built_in(Term term, const std::vector<Code>& arguments);
  // In binders.cpp.
  Code quantifier(Term term);
  Code lambda(Term term);
  Code let(Term term);

  const civl::Program& program_;
  std::map<std::pair<const civl::Function*, civl::TypeList>, Instance> instances_;
  std::deque<Scope> inlined_scopes_;
};

std::int64_t constructor_number(const civl::Function& constructor);
bool is_vector(const civl::Type* type);

// `+`, `-`, `*`, `div`, `mod` or a comparison of sizes, on integers.
Value calculate(civl::Operator op, const Value& left, const Value& right, civl::Span where);

}  // namespace seriatim::actions
