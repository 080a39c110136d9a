#include "actions/contract.hpp"

#include <algorithm>
#include <iterator>

#include "civl/syntax/walk.hpp"

namespace seriatim::actions {
namespace {

using civl::Expr;
using civl::Statement;
using civl::Statements;

// The translator goes by the order of the text, so `where` is the place at which they run.
Statements claims(civl::Program& program, Statement::Kind kind, civl::Span where,
                  const std::vector<civl::Clause>& own, const civl::Procedure& primitive) {
  Statements made;
  for (const auto* clauses : {&own, &primitive.preserved}) {
    for (const civl::Clause& clause : *clauses) {
      made.push_back(program.new_statement({.kind = kind, .span = where, .clauses = {clause}}));
    }
  }
  return made;
}

// Has each global under `old` read from a local instead, which `saving` sets.
void recall_from_locals(civl::Program& program, Expr& expr, bool is_old, Statement& saving) {
  if (expr.kind == Expr::Kind::old) {
    expr.kind = Expr::Kind::coercion;
    is_old = true;
  }
  if (is_old && expr.variable && expr.variable->is_global()) {
    saving.values.push_back(program.new_expr(expr));
    expr.variable = program.new_variable({.name = expr.text, .span = expr.span, .type = expr.type});
    saving.targets.push_back(&expr);
  }
  for (Expr* operand : expr.operands) recall_from_locals(program, *operand, is_old, saving);
}

}  // namespace

void join_contract_to_action(civl::Program& program, const civl::Procedure& primitive) {
  Statements& body = primitive.action->body;
  const auto ending = [&](civl::Span where) {
    return claims(program, Statement::Kind::assumption, where, primitive.guarantees, primitive);
  };

  Statements returns;
  civl::walk(body, [&](Statement& statement) {
    if (statement.kind == Statement::Kind::exit) returns.push_back(&statement);
  });
  for (Statement* exit : returns) {
    Statements both = ending(exit->span);
    both.push_back(program.new_statement(*exit));
    *exit = {.kind = Statement::Kind::block, .span = exit->span, .body = std::move(both)};
  }
  std::ranges::copy(ending(primitive.action->closing_brace), std::back_inserter(body));

  const civl::Span start = primitive.name.span;
  Statements opening =
      claims(program, Statement::Kind::assertion, start, primitive.requirements, primitive);
  Statement saving{.kind = Statement::Kind::assign, .span = start};
  for (const civl::Clause& clause : primitive.guarantees) {
    recall_from_locals(program, *clause.condition, false, saving);
  }
  if (!saving.targets.empty()) opening.push_back(program.new_statement(std::move(saving)));
  body.insert(body.begin(), opening.begin(), opening.end());
}

}  // namespace seriatim::actions
