#pragma once

#include <unordered_map>

#include "civl/syntax/program.hpp"
#include "civl/types/unifier.hpp"

namespace seriatim::civl {

// Top-level names of one sort. The user's hide the library's, except from the library itself.
template <typename Declaration>
class Namespace {
 public:
  // Returns the earlier declaration of that name, if there is one.
  Declaration* declare(const std::string& name, Declaration* declaration, bool in_library) {
    const auto [entry, added] = names_[in_library].emplace(name, declaration);
    return added ? nullptr : entry->second;
  }
  Declaration* find(const std::string& name, bool from_library) const {
    for (int level = from_library; level < 2; ++level) {
      if (const auto entry = names_[level].find(name); entry != names_[level].end()) {
        return entry->second;
      }
    }
    return nullptr;
  }

 private:
  std::unordered_map<std::string, Declaration*> names_[2];
};

// Resolves names and infers types, by unification within each declaration.
class Checker {
 public:
  Checker(Program& program, Diagnostics& diagnostics)
      : program_(program), diagnostics_(diagnostics), unifier_(program.types) {}

  void check();

 private:
  // Which states an expression may read: none, the current one, or that and `old`.
  enum class States { none, one, two };

  // check_declaration.cpp
  bool paper() const { return program_.notation == Notation::paper; }
  void begin(Span where, const std::vector<Name>& type_parameters, States states);
  void finish();
  void declare_names();
  void attach_implementations();
  const Type* resolve(const TypeSyntax& written);
  const Type* expand(const TypeDeclaration& synonym);
  void resolve_types(const std::vector<Variable*>& variables);
  void resolve_signatures();
  void check_datatype(const TypeDeclaration& datatype);
  void check_function(Function& function);
  void find_recursive_functions();
  void check_axiom(Axiom& axiom);
  void check_specification(Procedure& procedure);
  void check_body(Procedure& procedure);

  // check_statement.cpp
  void check(Statements& statements);
  void check(Statement& statement);
  void check(Clause& clause);
  void check(Measure& measure);
  void check(Call& call);
  void check_assignment(Statement& statement);
  void check_unpack(Statement& statement);
  void check_callee(const Statement& statement, const Call& call);
  const Type* check_target(Expr& target, bool whole_variable);
  void check_targets_differ(const std::vector<Expr*>& targets);

  // check_expression.cpp
  void bring_into_scope(Variable& variable, std::size_t scope_start);
  void require(Expr& expr, const Type* wanted);
  void require_same(Span where, const Type* found, const Type* wanted);
  const Type* infer(Expr& expr);
  const Type* infer_kind(Expr& expr);
  const Type* infer_variable(Expr& expr);
  const Type* infer_application(Expr& expr);
  const Type* infer_binary(Expr& expr);
  const Type* infer_indexing(Expr& expr);
  const Type* infer_field(Expr& expr);
  const Type* infer_test(Expr& expr);
  const Type* infer_binder(Expr& expr);
  const Type* infer_number(Expr& operand);
  void check_hints(Attributes& attributes);
  TypeList fresh_types(std::size_t count);
  bool check_arguments(const Name& name, const std::vector<Expr*>& arguments,
                       const std::vector<Variable*>& parameters, const TypeList& type_arguments);
  const Type* fail(const char* kind, Span where, std::string message);

  Program& program_;
  Diagnostics& diagnostics_;
  Unifier unifier_;
  Namespace<TypeDeclaration> types_;
  Namespace<Variable> globals_;
  Namespace<Function> functions_;
  Namespace<Procedure> procedures_;
  std::unordered_map<const TypeDeclaration*, const Type*> synonyms_;  // Null while being expanded.

  // About the declaration being checked.
  bool in_library_ = false;
  bool failed_ = false;
  States states_ = States::none;
  const Procedure* procedure_ = nullptr;
  const Expr* generic_quantifier_ = nullptr;
  int synonym_depth_ = 0;
  std::vector<Name> type_parameters_;
  std::vector<std::pair<std::string_view, Variable*>> scope_;
  std::size_t block_start_ = 0;
  std::vector<std::pair<const Type**, Span>> open_types_;  // To fill in once all is inferred.
  std::vector<const Expr*> numbers_;
};

}  // namespace seriatim::civl
