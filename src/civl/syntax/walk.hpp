#pragma once

#include <functional>

#include "civl/syntax/program.hpp"

// Questions about a resolved tree that several stages ask.
namespace seriatim::civl {

// Visits an expression and all that it contains, parents first. Triggers and hints are left out.
void walk(const Expr& expr, const std::function<void(const Expr&)>& visit);

// Visits the statements and those nested in them, in the order of the source.
void walk(const Statements& statements, const std::function<void(Statement&)>& visit);

// The variable at the root of `a[i]->f`, or null if the expression is no such path.
const Variable* root_of(const Expr& path);

// Adds the program variables that it mentions: neither constants nor bound ones.
void collect_variables(const Expr& expr, VariableSet& into);
VariableSet globals_in(const Expr& expr);

// The expressions that a statement itself evaluates or assigns, without specifications of loops and
// yields, or nested statements.
std::vector<const Expr*> expressions_of(const Statement& statement);

// The variables that a statement itself assigns. A callee's effect on globals is not included.
VariableSet assigned_by(const Statement& statement);

// Whether the procedure is the library's one of that name.
bool is_builtin(const Procedure& procedure, std::string_view name);

// The library's procedures that move permissions. Those that take a path change it in place.
bool is_primitive(const Procedure& procedure);
bool takes_path(const Procedure& procedure);
// The variable that a primitive changes in place, or null.
const Variable* changed_in_place(const Call& call);

// The operands of the conjunctions at the top of an expression.
std::vector<Expr*> conjuncts_of(Expr* expr);

}  // namespace seriatim::civl
