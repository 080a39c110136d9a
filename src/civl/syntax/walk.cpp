#include "civl/syntax/walk.hpp"

namespace seriatim::civl {

void walk(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr* operand : expr.operands) walk(*operand, visit);
}

void walk(const Statements& statements, const std::function<void(Statement&)>& visit) {
  for (Statement* statement : statements) {
    visit(*statement);
    walk(statement->body, visit);
    walk(statement->otherwise, visit);
  }
}

const Variable* root_of(const Expr& path) {
  if (path.kind == Expr::Kind::variable) return path.variable;
  const bool descends = path.kind == Expr::Kind::select || path.kind == Expr::Kind::field;
  return descends ? root_of(*path.operands[0]) : nullptr;
}

void collect_variables(const Expr& expr, VariableSet& into) {
  walk(expr, [&](const Expr& part) {
    if (part.variable && part.variable->kind != Variable::Kind::constant &&
        part.variable->kind != Variable::Kind::bound) {
      into.insert(part.variable);
    }
  });
}

VariableSet globals_in(const Expr& expr) {
  VariableSet globals;
  walk(expr, [&](const Expr& part) {
    if (part.variable && part.variable->is_global()) globals.insert(part.variable);
  });
  return globals;
}

std::vector<const Expr*> expressions_of(const Statement& statement) {
  std::vector<const Expr*> all(statement.targets.begin(), statement.targets.end());
  all.insert(all.end(), statement.values.begin(), statement.values.end());
  if (statement.guard) all.push_back(statement.guard);
  if (statement.kind == Statement::Kind::assertion ||
      statement.kind == Statement::Kind::assumption) {
    for (const Clause& clause : statement.clauses) all.push_back(clause.condition);
  }
  for (const Call& call : statement.calls) {
    all.insert(all.end(), call.arguments.begin(), call.arguments.end());
    all.insert(all.end(), call.results.begin(), call.results.end());
  }
  return all;
}

VariableSet assigned_by(const Statement& statement) {
  VariableSet assigned(statement.declared.begin(), statement.declared.end());
  const bool unpacks = statement.kind == Statement::Kind::unpack;
  for (const Expr* target : unpacks ? statement.targets[0]->operands : statement.targets) {
    assigned.insert(root_of(*target));
  }
  for (const Call& call : statement.calls) {
    for (const Expr* result : call.results) assigned.insert(result->variable);
    if (const Variable* changed = changed_in_place(call)) assigned.insert(changed);
  }
  return assigned;
}

bool is_builtin(const Procedure& procedure, std::string_view name) {
  return procedure.from_library && procedure.name.text == name;
}

bool is_primitive(const Procedure& procedure) {
  return procedure.from_library && procedure.attributes.has("primitive");
}

bool takes_path(const Procedure& procedure) {
  return is_primitive(procedure) && !procedure.inputs.empty() &&
         procedure.inputs[0]->name == "path";
}

const Variable* changed_in_place(const Call& call) {
  if (!takes_path(*call.callee) || is_builtin(*call.callee, "Path_Load")) return nullptr;
  return root_of(*call.arguments[0]);
}

std::vector<Expr*> conjuncts_of(Expr* expr) {
  if (expr->kind != Expr::Kind::binary || expr->op != Operator::conjunction) return {expr};
  std::vector<Expr*> conjuncts = conjuncts_of(expr->operands[0]);
  for (Expr* conjunct : conjuncts_of(expr->operands[1])) conjuncts.push_back(conjunct);
  return conjuncts;
}

}  // namespace seriatim::civl
