// Layers for the paper's notation.
//
// A procedure with an action sits just above all that it calls, and one without takes each caller's
// layer. An action lasts up to the last layer that uses it, and a global up to the last layer whose
// actions mention it. Each conjunct of an annotation goes to the highest layer that has its
// globals: so a client can carry an invariant about a lock's hidden state without bringing that
// state to light.
#include "civl/layers/inferred_layers.hpp"

#include <fmt/core.h>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using Kind = Statement::Kind;

bool is_concurrent(const Procedure* procedure) {
  return procedure->kind == Procedure::Kind::concurrent;
}

void split_conjuncts(std::vector<Clause>& clauses) {
  std::vector<Clause> split;
  for (const Clause& clause : clauses) {
    const std::vector<Expr*> conjuncts = conjuncts_of(clause.condition);
    for (Expr* conjunct : conjuncts) {
      Clause& part = split.emplace_back(clause);
      part.condition = conjunct;
      part.mentions_global = !globals_in(*conjunct).empty();
      if (conjuncts.size() > 1) part.span = conjunct->span;
    }
  }
  clauses = std::move(split);
}

Statement* claim(Program& program, Kind kind, const Clause& clause) {
  return program.new_statement({.kind = kind, .span = clause.span, .clauses = {clause}});
}

// `call x := P(y)`, with x and y global, is a read, a call and a write.
void separate_globals_from_call(Program& program, Statement& statement, Diagnostics& diagnostics) {
  Statement* inner = program.new_statement(statement);
  Statement* before = program.new_statement({.kind = Kind::assign, .span = statement.span});
  Statement* after = program.new_statement({.kind = Kind::assign, .span = statement.span});
  const auto pass_through_local = [&](Expr*& expr, std::vector<Expr*>& shared,
                                      std::vector<Expr*>& locals) {
    if (!reads_global(*expr)) return;
    if (expr->variable && expr->variable->linearity != Linearity::ordinary) {
      diagnostics.error("linearity", expr->span,
                        "only an action can take permissions from a linear global, or give it any");
    }
    const Variable* local = program.new_variable(
        {.name = program.sources.quote(expr->span), .span = expr->span, .type = expr->type});
    shared.push_back(expr);
    expr = locals.emplace_back(program.new_expr(
        {.kind = Expr::Kind::variable, .span = expr->span, .type = expr->type, .variable = local}));
  };
  for (Expr*& argument : inner->calls[0].arguments)
    pass_through_local(argument, before->values, before->targets);
  for (Expr*& result : inner->calls[0].results)
    pass_through_local(result, after->targets, after->values);
  statement = {.kind = Kind::block, .span = statement.span, .body = {before, inner, after}};
  std::erase_if(statement.body,
                [](const Statement* part) { return part->calls.empty() && part->targets.empty(); });
}

// It would be a read that takes no step.
void refuse_recall(const Statement& statement, Diagnostics& diagnostics) {
  for (const Expr* expr : expressions_of(statement)) {
    walk(*expr, [&](const Expr& part) {
      if (part.kind != Expr::Kind::old || globals_in(part).empty()) return;
      diagnostics.error(
          "name", part.span,
          "only an annotation can use `old` of a global: code must read it into a local");
    });
  }
}

// A postcondition that only ties results to the present state describes a read. Any other that
// mentions a global describes a change to it.
std::vector<Expr*> changed_by_contract(Program& program, const Procedure& procedure) {
  VariableSet changed;
  for (const Clause& clause : procedure.guarantees) {
    bool has_result = false;
    VariableSet recalled;
    walk(*clause.condition, [&](const Expr& part) {
      has_result |= part.variable && part.variable->kind == Variable::Kind::output;
      if (part.kind == Expr::Kind::old) recalled.merge(globals_in(part));
    });
    const std::function<void(const Expr&)> visit = [&](const Expr& part) {
      if (part.variable && part.variable->is_global() &&
          (!has_result || recalled.contains(part.variable)))
        changed.insert(part.variable);
      if (part.kind == Expr::Kind::old) return;
      for (const Expr* operand : part.operands) visit(*operand);
    };
    visit(*clause.condition);
  }
  std::vector<Expr*> targets;
  for (const Variable* global : changed) {
    targets.push_back(program.new_expr({.kind = Expr::Kind::variable,
                                        .span = procedure.name.span,
                                        .type = global->type,
                                        .variable = global}));
  }
  return targets;
}

// The precondition is the action's gate, and the postcondition describes its effect.
void make_primitive(Program& program, Procedure& procedure) {
  if (!procedure.action) {
    procedure.action =
        &program.procedure_storage.emplace_back(Procedure{.kind = Procedure::Kind::action,
                                                          .name = procedure.name,
                                                          .inputs = procedure.inputs,
                                                          .outputs = procedure.outputs,
                                                          .mover = Mover::none,
                                                          .written_in = &procedure,
                                                          .has_body = true});
    program.procedures.push_back(procedure.action);
    const std::vector<Expr*> changed =
        procedure.modifies ? *procedure.modifies : changed_by_contract(program, procedure);
    procedure.action->body = {program.new_statement(
        {.kind = Kind::havoc, .span = procedure.name.span, .targets = changed})};
  }
  Statements body;
  for (const Clause& clause : procedure.requirements)
    body.push_back(claim(program, Kind::assertion, clause));
  // A `return` in the action must not skip the postcondition.
  const Name end{"end of action", procedure.name.span};
  walk(procedure.action->body, [&](Statement& statement) {
    if (statement.kind == Kind::exit)
      statement = {.kind = Kind::jump, .span = statement.span, .labels = {end}};
  });
  body.insert(body.end(), procedure.action->body.begin(), procedure.action->body.end());
  body.push_back(program.new_statement({.kind = Kind::label, .span = end.span, .labels = {end}}));
  for (const Clause& clause : procedure.guarantees)
    body.push_back(claim(program, Kind::assumption, clause));
  procedure.action->body = std::move(body);
}

// Returns the top layer.
int place_procedures(Program& program, Layout& layout) {
  std::unordered_map<const Procedure*, int> height;  // The highest layer among it and its callees.
  int top = 1;
  for (const auto& group : layout.recursion->in_order()) {
    int highest = 0;
    for (const Procedure* member : group) {
      for (const Procedure* callee : callees_of(*member, false))
        highest = std::max(highest, height[callee]);
    }
    if (std::ranges::any_of(
            group, [](const Procedure* member) { return member->action && member->has_body; }))
      ++highest;
    for (const Procedure* member : group) height[member] = highest;
    top = std::max(top, highest + 1);
  }
  for (Procedure* procedure : program.procedures) {
    if (!is_concurrent(procedure)) continue;
    procedure->layer = procedure->action ? height[procedure] : top;
    if (!procedure->action) continue;
    procedure->action->layers = {procedure->layer + 1,
                                 layout[procedure].is_root ? top : procedure->layer + 1};
  }
  const std::function<void(const Procedure*, int)> host = [&](const Procedure* procedure,
                                                              int layer) {
    std::vector<int>& hosts = layout.outlines[procedure].hosts;
    if (std::ranges::count(hosts, layer) > 0) return;
    hosts.insert(std::ranges::lower_bound(hosts, layer), layer);
    for (const Procedure* callee : callees_of(*procedure, false)) {
      if (!callee->action) {
        host(callee, layer);
      } else {
        callee->action->layers.highest = std::max(callee->action->layers.highest, layer);
      }
    }
  };
  for (const Procedure* procedure : program.procedures) {
    if (is_concurrent(procedure) && (procedure->action || layout[procedure].is_root))
      host(procedure, procedure->layer);
  }
  return top;
}

void place_globals(Program& program, const Layout& layout) {
  std::unordered_map<const Variable*, int> last_use;
  VariableSet written;
  for (const Procedure* procedure : program.procedures) {
    if (procedure->from_library) continue;
    const int highest =
        is_concurrent(procedure) ? layout[procedure].hosts.back() : procedure->layers.highest;
    for (const Variable* global : globals_mentioned(procedure->body))
      last_use[global] = std::max(last_use[global], highest);
    walk(procedure->body,
         [&](const Statement& statement) { written.merge(assigned_by(statement)); });
  }
  for (Variable* global : program.globals) {
    if (written.contains(global)) global->layers.highest = last_use[global];
  }
}

void place_clauses(std::vector<Clause>& clauses) {
  for (Clause& clause : clauses) {
    for (const Variable* global : globals_in(*clause.condition)) {
      clause.visible_up_to = std::min(clause.visible_up_to, global->layers.highest);
    }
  }
}

// Callers see only the action, so what they must establish joins its gate. A root has no caller to
// keep a precondition true until its action happens, so only one about its arguments can join.
void move_preconditions_to_gate(Program& program, Procedure& procedure, const Outline& outline) {
  Statements gate;
  for (Clause& clause : procedure.requirements) {
    if (clause.mentions_global &&
        (outline.is_root || clause.visible_up_to < procedure.action->layers.highest))
      continue;
    gate.push_back(claim(program, Kind::assertion, clause));
    clause.free = true;
  }
  std::erase_if(procedure.requirements,
                [](const Clause& clause) { return clause.free && clause.mentions_global; });
  procedure.action->body.insert(procedure.action->body.begin(), gate.begin(), gate.end());
}

}  // namespace

VariableSet globals_mentioned(const Statements& statements) {
  VariableSet mentioned;
  walk(statements, [&](const Statement& statement) {
    for (const Expr* expr : expressions_of(statement)) mentioned.merge(globals_in(*expr));
  });
  return mentioned;
}

void spell_out_steps(Program& program, Diagnostics& diagnostics) {
  split_conjuncts(program.invariants);
  for (Procedure* procedure : std::vector(program.procedures)) {
    if (!is_concurrent(procedure)) continue;
    split_conjuncts(procedure->requirements);
    split_conjuncts(procedure->guarantees);
    walk(procedure->body, [&](Statement& statement) {
      split_conjuncts(statement.clauses);
      if (statement.kind != Kind::assertion) refuse_recall(statement, diagnostics);
      if (statement.kind != Kind::call) return;
      statement.calls[0].attributes = {};
      if (touches_global(statement)) separate_globals_from_call(program, statement, diagnostics);
    });
    if (!procedure->has_body) make_primitive(program, *procedure);
  }
}

void infer_layers(Program& program, Layout& layout) {
  const int top = place_procedures(program, layout);
  for (int layer = 1; layer <= top; ++layer) layout.layers.push_back(layer);
  place_globals(program, layout);
  place_clauses(program.invariants);
  for (Procedure* procedure : program.procedures) {
    if (!is_concurrent(procedure) || !procedure->has_body) continue;
    place_clauses(procedure->requirements);
    place_clauses(procedure->guarantees);
    walk(procedure->body, [](Statement& statement) { place_clauses(statement.clauses); });
    if (procedure->action) move_preconditions_to_gate(program, *procedure, layout[procedure]);
  }
}

void check_modifies(const Layout& layout, Diagnostics& diagnostics) {
  for (const Procedure* procedure : layout.program.procedures) {
    if (!procedure->modifies) continue;
    VariableSet missing = layout[procedure->action ? procedure->action : procedure].writes;
    for (const Expr* listed : *procedure->modifies) missing.erase(listed->variable);
    for (const Variable* global : missing) {
      diagnostics.error("modifies", procedure->name.span,
                        fmt::format("`{}` may change `{}`, which its `modifies` does not list",
                                    procedure->name.text, global->name));
    }
  }
}

void flatten(Layout& layout, Diagnostics& diagnostics) {
  const std::vector<const Procedure*> all(layout.program.procedures.begin(),
                                          layout.program.procedures.end());
  const Components<Procedure> among_helpers(all, [&](const Procedure* procedure) {
    return layout.is_helper(*procedure) ? callees_of(*procedure, false)
                                        : std::vector<const Procedure*>{};
  });
  const auto goes_in_line = [&](const Procedure& callee) {
    return layout.is_helper(callee) && !among_helpers.is_recursive(&callee);
  };
  for (const Procedure* procedure : all) {
    if (!is_concurrent(procedure) || !procedure->has_body) continue;
    if (layout[procedure].is_root || !goes_in_line(*procedure)) {
      layout.outlines[procedure].flat = build_flat_graph(*procedure, goes_in_line, diagnostics);
    }
    layout.outlines[procedure].goes_in_line = goes_in_line(*procedure);
  }
}

}  // namespace seriatim::civl
