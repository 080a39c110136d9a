#include <fmt/core.h>

#include <utility>

#include "civl/syntax/walk.hpp"
#include "civl/types/checker.hpp"
#include "report/wording.hpp"

namespace seriatim::civl {

using Kind = Statement::Kind;

void Checker::check(Statements& statements) {
  const std::size_t outer_start = std::exchange(block_start_, scope_.size());
  for (Statement* statement : statements) check(*statement);
  scope_.resize(std::exchange(block_start_, outer_start));
}

void Checker::check(Statement& statement) {
  const bool in_action = procedure_->kind == Procedure::Kind::action;
  if (in_action && (statement.kind == Kind::loop || statement.kind == Kind::yield)) {
    fail("type", statement.span, "an atomic action cannot loop or yield");
  }
  if (statement.kind == Kind::assign) check_assignment(statement);
  if (statement.kind == Kind::unpack) check_unpack(statement);
  if (statement.kind == Kind::havoc) {
    for (Expr* target : statement.targets) check_target(*target, true);
  }
  for (Variable* variable : statement.declared) bring_into_scope(*variable, block_start_);
  std::vector<Expr*> results;
  for (Call& call : statement.calls) {
    check(call);
    if (call.callee) check_callee(statement, call);
    results.insert(results.end(), call.results.begin(), call.results.end());
  }
  check_targets_differ(results);
  if (statement.guard) require(*statement.guard, program_.types.boolean());
  for (Clause& clause : statement.clauses) check(clause);
  for (Measure& measure : statement.measures) check(measure);
  check(statement.body);
  check(statement.otherwise);
}

void Checker::check(Clause& clause) {
  check_hints(clause.attributes);
  if (clause.condition) return require(*clause.condition, program_.types.boolean());
  check(*clause.call);
  if (clause.call->callee && clause.call->callee->kind != Procedure::Kind::invariant) {
    fail("type", clause.call->name.span, "only a yield invariant can be called in a specification");
  }
}

void Checker::check(Measure& measure) {
  for (Expr* value : measure.values) {
    const Type* type = unifier_.resolve(infer(*value));
    if (type != program_.types.boolean()) require_same(value->span, type, program_.types.integer());
  }
}

void Checker::check(Call& call) {
  const Procedure* callee = procedures_.find(call.name.text, in_library_);
  if (!callee) {
    fail("name", call.name.span, fmt::format("the procedure `{}` is not declared", call.name.text));
    for (Expr* argument : call.arguments) infer(*argument);
    return;
  }
  call.type_arguments = fresh_types(callee->type_parameters.size());
  for (const Type*& type : call.type_arguments) open_types_.emplace_back(&type, call.span);
  if (!check_arguments(call.name, call.arguments, callee->inputs, call.type_arguments)) return;
  if (call.results.size() != callee->outputs.size()) {
    fail("type", call.span,
         fmt::format("`{}` returns {}, but this call takes {}", call.name.text,
                     report::counted(callee->outputs.size(), "value"), call.results.size()));
    return;
  }
  for (std::size_t i = 0; i < call.results.size(); ++i) {
    const Type* found = check_target(*call.results[i], true);
    const Type* returned = callee->outputs[i]->type;
    failed_ |= !returned;
    if (returned) {
      require_same(call.results[i]->span, found,
                   program_.types.instantiate(returned, call.type_arguments));
    }
  }
  call.callee = callee;
}

void Checker::check_callee(const Statement& statement, const Call& call) {
  using enum Procedure::Kind;
  const Procedure& callee = *call.callee;
  const bool may_yield = callee.kind == concurrent || callee.kind == invariant;
  const auto refuse = [&](const char* message) { fail("type", call.span, message); };
  if (procedure_->is_pure && !callee.is_pure) {
    refuse("a pure procedure or action can call only pure ones");
  } else if (procedure_->kind == sequential && callee.kind != sequential) {
    refuse("a sequential procedure can call only sequential procedures");
  } else if (procedure_->kind == action && callee.kind != action && !is_primitive(callee)) {
    refuse(paper() ? "an atomic action cannot call a procedure"
                   : "an action can call only actions and linear primitives");
  } else if (procedure_->kind == concurrent && !may_yield && !callee.is_pure) {
    refuse("a yield procedure can call only yield procedures, yield invariants and pure code");
  } else if (statement.is_async && (callee.kind != concurrent || !callee.outputs.empty())) {
    refuse("only a concurrent procedure with no results can be called asynchronously");
  } else if (statement.calls.size() > 1 && !may_yield) {
    refuse("the arms of a parallel call are yield procedures and yield invariants");
  }
  if (takes_path(callee) && !root_of(*call.arguments[0])) {
    refuse("the first argument must be a variable, or a path of fields and indices from one");
  } else if (const Variable* changed = changed_in_place(call); changed && !failed_) {
    check_target(*call.arguments[0], false);
    for (const Expr* result : call.results) {
      if (result->variable == changed)
        refuse("the variable changed in place cannot also be the result");
    }
  }
  for (const Call& other : statement.calls) {
    if (&other == &call) break;
    for (auto [writer, reader] : {std::pair{&call, &other}, std::pair{&other, &call}}) {
      VariableSet read;
      for (const Expr* argument : reader->arguments) collect_variables(*argument, read);
      for (const Expr* result : writer->results) {
        if (!result->variable || !read.contains(result->variable)) continue;
        fail("type", result->span,
             fmt::format("one arm of this parallel call assigns `{}`, which another reads",
                         result->text));
      }
    }
  }
}

void Checker::check_assignment(Statement& statement) {
  // The paper writes `x := P()` for `call x := P()`.
  const Expr& first = *statement.values[0];
  if (paper() && statement.values.size() == 1 && first.kind == Expr::Kind::apply &&
      (procedures_.find(first.text, false) || !functions_.find(first.text, false))) {
    const Span name{first.span.source, first.span.begin,
                    first.span.begin + static_cast<std::uint32_t>(first.text.size())};
    statement.kind = Kind::call;
    statement.calls.push_back({.span = first.span,
                               .name = {first.text, name},
                               .arguments = first.operands,
                               .results = std::exchange(statement.targets, {})});
    statement.values.clear();
    return;
  }
  if (statement.targets.size() != statement.values.size()) {
    fail("type", statement.span, "each target needs one value");
    return;
  }
  for (std::size_t i = 0; i < statement.targets.size(); ++i) {
    require(*statement.values[i], check_target(*statement.targets[i], false));
  }
  check_targets_differ(statement.targets);
}

void Checker::check_unpack(Statement& statement) {
  Expr& pattern = *statement.targets[0];
  require(*statement.values[0], infer(pattern));
  if (statement.values.size() != 1 || (pattern.function && !pattern.function->constructs)) {
    fail("type", statement.span, "only a constructor can take one value apart");
  }
  for (Expr* target : pattern.operands) check_target(*target, true);
  check_targets_differ(pattern.operands);
}

const Type* Checker::check_target(Expr& target, bool whole_variable) {
  const Type* type = infer(target);
  const Variable* root = root_of(target);
  if (!root || (whole_variable && !target.variable)) {
    if (!failed_) fail("type", target.span, "only a variable can be assigned here");
  } else if (root->kind == Variable::Kind::input || root->kind == Variable::Kind::constant) {
    fail("type", target.span,
         fmt::format("`{}` is {}, which cannot be assigned", root->name,
                     root->kind == Variable::Kind::input ? "an input" : "a constant"));
  }
  return type;
}

void Checker::check_targets_differ(const std::vector<Expr*>& targets) {
  VariableSet seen;
  for (const Expr* target : targets) {
    const Variable* root = root_of(*target);
    if (root && !seen.insert(root).second) {
      fail("type", target->span, fmt::format("`{}` is assigned twice at once", root->name));
    }
  }
}

}  // namespace seriatim::civl
