#include "civl/layers/layout.hpp"

#include <fmt/core.h>

#include "civl/layers/inferred_layers.hpp"
#include "civl/layers/linearity.hpp"
#include "civl/layers/written_layers.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using Kind = CallView::Kind;

bool waits_for_callee(const Statement& statement, const Call& call) {
  return !statement.is_async || call.attributes.has("sync");
}

void add_all(VariableSet& into, const VariableSet& more) { into.insert(more.begin(), more.end()); }

void mark_roots(Layout& layout) {
  std::set<const Procedure*> called_from_outside;
  for (const Procedure* procedure : layout.program.procedures) {
    walk(procedure->body, [&](const Statement& statement) {
      for (const Call& call : statement.calls) {
        const bool waits = waits_for_callee(statement, call);
        (waits ? layout.outlines[call.callee].is_called : layout.outlines[call.callee].is_spawned) =
            true;
        if (waits && !layout.recursion->together(procedure, call.callee)) {
          const auto& group = layout.recursion->component_of(call.callee);
          called_from_outside.insert(group.begin(), group.end());
        }
      }
    });
  }
  for (const Procedure* procedure : layout.program.procedures) {
    Outline& outline = layout.outlines[procedure];
    outline.is_root = procedure->kind == Procedure::Kind::concurrent &&
                      (outline.is_spawned || !called_from_outside.contains(procedure));
  }
}

bool depends_on_parent(const Procedure& child) {
  return std::ranges::any_of(child.inputs,
                             [](const Variable* input) { return held_on_entry(*input); }) ||
         std::ranges::any_of(child.requirements, &Clause::mentions_global) ||
         (child.action && has_gate(*child.action) &&
          !globals_mentioned(child.action->body).empty());
}

// Returns whether anything was added to what is known of the procedure.
bool add_effects(Layout& layout, const Procedure& procedure) {
  Outline& outline = layout.outlines[&procedure];
  const auto summary = [&] {
    return std::tuple(outline.writes.size(), outline.spawn_reads.size(), outline.yields_up_to,
                      outline.pauses, outline.starts_dependant);
  };
  const auto before = summary();
  const int layer = outline.hosts.empty() ? no_layer : outline.hosts.back();
  for (const Block& block : outline.graph.blocks) {
    for (const Command& command : block.commands) {
      const Statement& statement = *command.statement;
      add_all(outline.writes, layout.writes(command, layer));
      if (statement.kind == Statement::Kind::yield) {
        outline.yields_up_to = LayerRange::unbounded;
        outline.pauses = true;
      }
      for (const Call& call : statement.calls) {
        add_all(outline.spawn_reads, layout.spawn_reads(statement, call, layer));
        outline.starts_dependant |= statement.is_async
                                        ? layout.paper() && depends_on_parent(*call.callee)
                                        : layout[call.callee].starts_dependant;
        if (statement.is_async) continue;
        outline.pauses |= layout[call.callee].pauses;
        outline.yields_up_to = std::max(outline.yields_up_to, layout.is_helper(*call.callee)
                                                                  ? layout[call.callee].yields_up_to
                                                                  : call.callee->layer);
      }
    }
  }
  return summary() != before;
}

void infer_effects(Layout& layout) {
  for (const Procedure* procedure : layout.program.procedures) {
    if (layout.paper() || !procedure->modifies || procedure->kind == Procedure::Kind::action)
      continue;
    for (const Expr* variable : *procedure->modifies)
      layout.outlines[procedure].writes.insert(variable->variable);
  }
  for (const bool actions : {true, false}) {
    for (const auto& group : layout.recursion->in_order()) {
      if ((group[0]->kind == Procedure::Kind::action) != actions) continue;
      for (bool changed = true; changed;) {
        changed = false;
        for (const Procedure* procedure : group) changed |= add_effects(layout, *procedure);
        changed &= layout.recursion->is_recursive(group[0]);
      }
    }
  }
}

void check_actions_end(const Layout& layout, Diagnostics& diagnostics) {
  for (const Procedure* procedure : layout.program.procedures) {
    if (procedure->kind != Procedure::Kind::action) continue;
    if (layout.recursion->is_recursive(procedure))
      diagnostics.error("type", procedure->name.span, "an action cannot be recursive");
    for (const Block& block : layout[procedure].graph.blocks) {
      if (block.loop) diagnostics.error("type", block.loop->span, "an atomic action cannot loop");
    }
  }
}

}  // namespace

const Procedure* action_at(const Procedure& procedure, int layer) {
  const Procedure* action = procedure.action;
  while (action && layer > action->layers.highest) action = action->action;
  return action;
}

bool has_gate(const Procedure& action) {
  bool asserts = !action.gate.empty();
  walk(action.body, [&](const Statement& statement) {
    asserts |=
        statement.kind == Statement::Kind::assertion || statement.kind == Statement::Kind::unpack;
  });
  return asserts;
}

bool is_visible(const Procedure& procedure, const Variable& parameter) {
  return procedure.action && parameter.layers.highest >= procedure.layer &&
         !parameter.attributes.has("hide");
}

LayerRange ghost_layers(const Call& call) {
  const std::vector<int>& layers = call.attributes.layers;
  return layers.empty() ? LayerRange{} : LayerRange{layers.front(), layers.back()};
}

std::vector<const Procedure*> callees_of(const Procedure& procedure, bool with_spawned) {
  std::vector<const Procedure*> callees;
  walk(procedure.body, [&](const Statement& statement) {
    for (const Call& call : statement.calls) {
      if (with_spawned || waits_for_callee(statement, call)) callees.push_back(call.callee);
    }
  });
  return callees;
}

bool Layout::is_step(const Command& command) const {
  const bool acts =
      command.kind == Command::Kind::statement || command.kind == Command::Kind::read_guard;
  return paper() && acts && command.frame->kind == Procedure::Kind::concurrent &&
         touches_global(*command.statement);
}

CallView Layout::view(const Statement& statement, const Call& call, int layer) const {
  const Procedure& callee = *call.callee;
  if (callee.kind == Procedure::Kind::invariant)
    return {callee.layer == layer ? Kind::invariant : Kind::nothing};
  if (callee.kind != Procedure::Kind::concurrent) {
    if (callee.kind == Procedure::Kind::sequential && !callee.is_pure) return {Kind::contract};
    return {layer == no_layer || ghost_layers(call).contains(layer) ? Kind::ghost : Kind::nothing};
  }
  if (!waits_for_callee(statement, call)) return {Kind::spawn, Mover::left};
  if (is_helper(callee)) return {Kind::helper};
  if (callee.mover && callee.layer == layer) return {Kind::contract, *callee.mover};
  if (callee.layer >= layer)
    return statement.is_async ? CallView{Kind::spawn, Mover::left} : CallView{Kind::yielding};
  const Procedure* action = action_at(callee, layer);
  const Mover mover = action ? *action->mover : Mover::both;
  // The start of a thread cannot move right, although the action does not show it.
  if ((*this)[&callee].starts_dependant)
    return {Kind::action, moves_left(mover) ? Mover::left : Mover::none, action};
  return {Kind::action, mover, action};
}

Role Layout::role(const Clause& clause, int host, int layer) const {
  const Role if_present = clause.free ? Role::assumed : Role::checked;
  if (layer == no_layer) return if_present;
  if (paper()) {
    if (std::min(host, clause.visible_up_to) == layer) return if_present;
    // If a claim about locals is false, the layer that checks it reaches it too, and fails.
    return !clause.mentions_global && layer < host ? Role::assumed : Role::ignored;
  }
  if (clause.call) return clause.call->callee->layer == layer ? Role::checked : Role::ignored;
  return clause.free || std::ranges::count(clause.attributes.layers, layer) > 0 ? if_present
                                                                                : Role::ignored;
}

bool Layout::is_exported(const Procedure& procedure, const Clause& postcondition) const {
  return !paper() || !postcondition.mentions_global ||
         postcondition.visible_up_to <= procedure.layer;
}

VariableSet Layout::writes(const Statement& statement, const Call& call, int layer) const {
  const CallView seen = view(statement, call, layer);
  VariableSet written;
  if (seen.kind == Kind::nothing) return written;
  if (seen.action) written = (*this)[seen.action].writes;
  if (seen.kind == Kind::ghost || seen.kind == Kind::contract || seen.kind == Kind::helper)
    written = (*this)[call.callee].writes;
  for (const Expr* result : call.results) written.insert(result->variable);
  if (const Variable* changed = changed_in_place(call)) written.insert(changed);
  std::erase_if(written, [](const Variable* variable) { return !variable->is_global(); });
  return written;
}

VariableSet Layout::writes(const Command& command, int layer) const {
  const Statement& statement = *command.statement;
  VariableSet written;
  if (command.kind != Command::Kind::statement) return written;
  if (statement.calls.empty()) written = assigned_by(statement);
  for (const Call& call : statement.calls) add_all(written, writes(statement, call, layer));
  std::erase_if(written, [](const Variable* variable) { return !variable->is_global(); });
  return written;
}

VariableSet Layout::spawn_reads(const Statement& statement, const Call& call, int layer) const {
  const Kind kind = view(statement, call, layer).kind;
  if (kind == Kind::contract || kind == Kind::helper) return (*this)[call.callee].spawn_reads;
  VariableSet read;
  if (kind != Kind::spawn) return read;
  for (const Clause& clause : call.callee->requirements) {
    if (paper()) add_all(read, globals_in(*clause.condition));
    if (!clause.call || clause.call->callee->layer != layer) continue;
    for (const Clause& condition : clause.call->callee->requirements)
      add_all(read, globals_in(*condition.condition));
  }
  if (paper() && call.callee->action) add_all(read, globals_mentioned(call.callee->action->body));
  return read;
}

bool Layout::may_yield(const Command& command, int layer) const {
  const Statement& statement = *command.statement;
  if (command.kind != Command::Kind::statement) return false;
  return statement.kind == Statement::Kind::yield ||
         std::ranges::any_of(statement.calls, [&](const Call& call) {
           const Kind kind = view(statement, call, layer).kind;
           return kind == Kind::invariant || kind == Kind::yielding ||
                  (kind == Kind::helper && layer <= (*this)[call.callee].yields_up_to);
         });
}

bool Layout::starts_unchecked(const Procedure& procedure) const {
  return paper() && (*this)[&procedure].is_root && !(*this)[&procedure].is_spawned;
}

bool Layout::may_start_late(const Procedure& procedure, int layer) const {
  std::vector<std::pair<const FlowGraph*, int>> pending;
  std::set<std::pair<const FlowGraph*, int>> seen;
  const auto reach = [&](const FlowGraph& graph, int block) {
    if (seen.emplace(&graph, block).second) pending.emplace_back(&graph, block);
  };
  bool is_late = false;
  const auto goes_on = [&](const Command& command) {
    const Statement& statement = *command.statement;
    if (is_step(command) || statement.kind == Statement::Kind::yield) return false;
    if (command.kind != Command::Kind::statement || statement.calls.empty()) return true;
    const Outline& callee = (*this)[statement.calls[0].callee];
    const CallView call = view(statement, statement.calls[0], layer);
    if (call.kind == Kind::helper) reach(*callee.flat, 0);
    is_late |= call.kind == Kind::action && callee.pauses;
    return call.kind != Kind::yielding && moves_right(call.mover);
  };
  for (reach(*(*this)[&procedure].flat, 0); !pending.empty() && !is_late;) {
    const auto [graph, index] = pending.back();
    pending.pop_back();
    const Block& block = graph->blocks[index];
    if (!std::ranges::all_of(block.commands, goes_on)) continue;
    for (int next : block.successors) reach(*graph, next);
  }
  return is_late;
}

bool Layout::is_linear(const Variable& variable) const {
  return paper() ? variable.linearity != Linearity::ordinary : holds_permissions(variable.type);
}

bool Layout::holds_permissions(const Type* type) const {
  if (const auto known = permission_types_.find(type); known != permission_types_.end())
    return known->second;
  bool holds = false;
  TypeList parts{type};
  for (std::size_t i = 0; i < parts.size() && !holds; ++i) {
    const Type* part = parts[i];
    // A generic procedure must be right for any type.
    holds = part->is_builtin("One") || part->kind == Type::Kind::parameter;
    TypeList inner = part->is_builtin("Map") ? part->arguments : TypeList{};
    if (part->is_datatype()) {
      for (const Function* constructor : part->declaration->constructors) {
        for (const Variable* field : constructor->parameters)
          inner.push_back(program.types.instantiate(field->type, part->arguments));
      }
    }
    std::ranges::copy_if(inner, std::back_inserter(parts),
                         [&](const Type* next) { return std::ranges::count(parts, next) == 0; });
  }
  return permission_types_[type] = holds;
}

std::unique_ptr<Layout> lay_out(Program& program, Diagnostics& diagnostics) {
  auto layout = std::make_unique<Layout>(program);
  for (Procedure* procedure : program.procedures) {
    for (const Clause& clause : procedure->preserved) {
      procedure->requirements.push_back(clause);
      procedure->guarantees.push_back(clause);
    }
    // A lone call to an invariant serves as a loop's invariant when it follows the loop's label.
    walk(procedure->body, [](Statement& statement) {
      if (statement.calls.size() != 1 ||
          statement.calls[0].callee->kind != Procedure::Kind::invariant)
        return;
      statement.clauses.push_back({.span = statement.span, .call = statement.calls[0]});
    });
  }
  if (layout->paper()) spell_out_steps(program, diagnostics);
  layout->recursion.emplace(
      std::vector<const Procedure*>(program.procedures.begin(), program.procedures.end()),
      [](const Procedure* procedure) { return callees_of(*procedure, false); });
  mark_roots(*layout);
  if (layout->paper()) infer_layers(program, *layout);
  for (const Procedure* procedure : program.procedures) {
    if (procedure->has_body)
      layout->outlines[procedure].graph =
          build_flow_graph(*procedure, program.notation, diagnostics);
  }
  check_actions_end(*layout, diagnostics);
  if (!layout->paper()) read_layers(program, *layout, diagnostics);
  if (diagnostics.has_errors()) return nullptr;
  infer_effects(*layout);
  if (layout->paper()) {
    check_modifies(*layout, diagnostics);
    flatten(*layout, diagnostics);
  }
  check_linearity(*layout, diagnostics);
  return diagnostics.has_errors() ? nullptr : std::move(layout);
}

}  // namespace seriatim::civl
