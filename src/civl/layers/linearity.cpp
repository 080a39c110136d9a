// A forward analysis of which variables are available: hold permissions that no other variable, in
// any thread, holds. See Kragl and Qadeer, "Layered concurrent programs" (CAV 2018).
#include "civl/layers/linearity.hpp"

#include <fmt/core.h>

#include <map>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using Kind = Statement::Kind;

bool is_container(const Type* type) { return type->is_builtin("One") || type->is_builtin("Map"); }

std::string no_permission(const Variable& variable) {
  return fmt::format("`{}` holds no permission here: it was never given one, or has given it away",
                     variable.name);
}

class Availability {
 public:
  Availability(const Layout& layout, const VariableSet& linear_globals, const Procedure& procedure,
               Diagnostics& diagnostics)
      : layout_(layout),
        linear_globals_(linear_globals),
        procedure_(procedure),
        diagnostics_(diagnostics) {}

  void check_specification() {
    check_lending(procedure_.requirements, held_on_entry);
    check_lending(procedure_.guarantees, held_on_exit);
    for (const Clause& clause : procedure_.requirements)
      check_invariant_call(clause, parameters_held(layout_, procedure_, held_on_entry));
    for (const Clause& clause : procedure_.guarantees)
      check_invariant_call(clause, parameters_held(layout_, procedure_, held_on_exit));
    for (const Variable* input : procedure_.inputs) {
      if (procedure_.kind == Procedure::Kind::invariant && input->linearity > Linearity::linear) {
        error(input->span, "an invariant only borrows permissions: write {:linear}");
      }
    }
  }

  // Errors are reported on a last pass, when the sets have stopped shrinking.
  void analyse(FlowGraph& graph, bool report) {
    std::vector<std::optional<VariableSet>> at_start(graph.blocks.size());
    at_start[0] = parameters_held(layout_, procedure_, held_on_entry);
    at_start[0]->insert(linear_globals_.begin(), linear_globals_.end());
    reporting_ = false;
    for (bool changed = true; changed;) {
      changed = false;
      for (std::size_t i = 0; i < graph.blocks.size(); ++i) {
        run(graph.blocks[i], *at_start[i]);
        for (int next : graph.blocks[i].successors) {
          if (!at_start[next]) at_start[next] = held_;
          const bool shrank = std::erase_if(*at_start[next], [&](const Variable* v) {
                                return !held_.contains(v);
                              }) > 0;
          changed |= shrank && next <= static_cast<int>(i);
        }
      }
    }
    reporting_ = report;
    for (std::size_t i = 0; report && i < graph.blocks.size(); ++i)
      run(graph.blocks[i], *at_start[i]);
  }

 private:
  void error(Span where, std::string message) {
    if (reporting_) diagnostics_.error("linearity", where, std::move(message));
  }

  // Boogie asks this even of a parameter whose type holds no permission.
  void check_lending(const std::vector<Clause>& clauses, bool (*is_held)(const Variable&)) {
    for (const Clause& clause : clauses) {
      for (std::size_t i = 0; clause.call && i < clause.call->arguments.size(); ++i) {
        const Variable* lent = clause.call->arguments[i]->variable;
        if (clause.call->callee->inputs[i]->linearity == Linearity::ordinary || !lent ||
            lent->linearity == Linearity::ordinary || is_held(*lent))
          continue;
        error(clause.call->span, no_permission(*lent));
      }
    }
  }

  VariableSet held_locals() const {
    VariableSet locals = held_;
    std::erase_if(locals, [](const Variable* variable) { return variable->is_global(); });
    return locals;
  }

  void require_globals(Span where, const char* when) {
    for (const Variable* global : linear_globals_) {
      if (!held_.contains(global))
        error(where, fmt::format("the linear global `{}` must hold its permissions {}",
                                 global->name, when));
    }
  }

  void run(Block& block, const VariableSet& at_start) {
    held_ = at_start;
    block.held = held_locals();
    if (block.loop) {
      require_globals(block.loop->span, "at the head of a loop");
      for (const Clause* clause : block.loop->invariants) check_invariant_call(*clause, held_);
    }
    for (Command& command : block.commands) {
      command.held_before = held_locals();
      run(command);
      command.held_after = held_locals();
    }
    if (!block.successors.empty()) return;
    require_globals(block.span, "on return");
    for (const Variable* parameter : parameters_held(layout_, procedure_, held_on_exit)) {
      // In the paper's notation, a thread keeps what it is started with.
      const bool is_owned = layout_.paper() && parameter->kind == Variable::Kind::input &&
                            !layout_[&procedure_].is_called;
      if (is_owned || held_.contains(parameter)) continue;
      error(block.span, fmt::format("`{}` must hold its permissions when `{}` returns",
                                    parameter->name, procedure_.name.text));
    }
  }

  void run(const Command& command) {
    const Statement& statement = *command.statement;
    if (command.kind == Command::Kind::enter) return enter(statement.calls[0]);
    if (command.kind == Command::Kind::leave) return leave(statement.calls[0]);
    if (command.kind != Command::Kind::statement) return;
    if (statement.kind == Kind::yield) return require_globals(statement.span, "at a yield");
    if (statement.kind == Kind::call) return call(statement);
    if (statement.kind == Kind::assign) return assign(statement);
    const Expr* source =
        statement.kind == Kind::unpack && !layout_.paper() ? statement.values[0] : nullptr;
    if (source && !source->variable && layout_.holds_permissions(source->type)) {
      error(source->span, "only a variable's permissions can be unpacked");
    }
    const bool moves = source && source->variable && held_.erase(source->variable) > 0;
    for (const Variable* target : assigned_by(statement)) set_held(target, moves);
  }

  void set_held(const Variable* variable, bool held) {
    if (held && layout_.is_linear(*variable)) {
      held_.insert(variable);
    } else {
      held_.erase(variable);
    }
  }

  // The variables whose permissions a value is made of; nothing if it has none to give.
  std::optional<std::vector<const Expr*>> sources_of(const Expr& value) {
    if (value.variable) return std::vector{&value};
    if (layout_.paper() || !value.function || !value.function->constructs ||
        value.kind != Expr::Kind::apply || is_container(value.type)) {
      return std::nullopt;
    }
    std::vector<const Expr*> sources;
    for (const Expr* argument : value.operands) {
      if (!layout_.holds_permissions(argument->type)) continue;
      if (!argument->variable) {
        error(argument->span, "a field that holds permissions must be given a variable");
        return std::nullopt;
      }
      sources.push_back(argument);
    }
    return sources;
  }

  void assign(const Statement& statement) {
    VariableSet used;
    std::vector<std::pair<const Variable*, bool>> outcomes;
    for (std::size_t i = 0; i < statement.targets.size(); ++i) {
      const Expr& target = *statement.targets[i];
      const Variable* root = root_of(target);
      for (const Expr* part = &target; !layout_.paper() && !part->variable;
           part = part->operands[0]) {
        if (is_container(part->operands[0]->type))
          error(target.span,
                "the inside of a One or a Map changes only through the linear primitives");
      }
      if (layout_.paper() ? !layout_.is_linear(*root) : !layout_.holds_permissions(target.type))
        continue;
      const auto sources =
          layout_.paper() && !target.variable ? std::nullopt : sources_of(*statement.values[i]);
      bool moves = sources.has_value();
      for (const Expr* source : sources.value_or(std::vector<const Expr*>{})) {
        if (!used.insert(source->variable).second)
          error(source->span,
                fmt::format("the permissions of `{}` cannot go to two places", source->text));
        moves &= held_.contains(source->variable);
      }
      if (layout_.paper() && !moves)
        error(
            statement.span,
            fmt::format(
                "`{}` is linear, so its value must come from a linear variable that still holds it",
                root->name));
      if (moves) {
        for (const Expr* source : *sources) held_.erase(source->variable);
      }
      outcomes.emplace_back(root, moves && (target.variable || held_.contains(root)));
    }
    for (auto [variable, held] : outcomes) set_held(variable, held);
  }

  // Each variable that is passed to a linear parameter, with that parameter.
  std::vector<std::pair<const Variable*, const Variable*>> linear_arguments(const Call& call) {
    std::vector<std::pair<const Variable*, const Variable*>> passed;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Expr& argument = *call.arguments[i];
      const Variable* parameter = call.callee->inputs[i];
      if (parameter->linearity == Linearity::ordinary ||
          !(layout_.paper() || layout_.holds_permissions(argument.type)))
        continue;
      const Variable* variable =
          i == 0 && takes_path(*call.callee) ? root_of(argument) : argument.variable;
      if (!variable || (variable->is_global() && !call.callee->is_pure)) {
        error(argument.span, "a linear parameter must be given a local variable");
      } else if (std::ranges::count(passed, variable, &decltype(passed)::value_type::first) > 0) {
        error(call.span, fmt::format("`{}` is passed to two linear parameters", variable->name));
      } else {
        passed.emplace_back(variable, parameter);
      }
    }
    return passed;
  }

  void require_held(const Call& call, const Variable* variable, const VariableSet& held) {
    if (held.contains(variable)) return;
    error(call.span, layout_.is_linear(*variable)
                         ? no_permission(*variable)
                         : fmt::format("`{}` takes a linear argument, but `{}` is not linear",
                                       call.name.text, variable->name));
  }

  void check_invariant_call(const Clause& clause, const VariableSet& held) {
    if (!clause.call) return;
    for (auto [variable, parameter] : linear_arguments(*clause.call))
      require_held(*clause.call, variable, held);
  }

  void check_primitive(const Call& call) {
    if (is_builtin(*call.callee, "Move") &&
        !(call.arguments[0]->variable && call.arguments[1]->variable))
      error(call.span, "Move takes two variables");
    if (!takes_path(*call.callee)) return;
    const Expr& path = *call.arguments[0];
    for (const Expr* part = &path; !part->variable; part = part->operands[0]) {
      const Type* whole = part->operands[0]->type;
      if (whole->is_builtin("One") || (whole->is_builtin("Map") && part->text == "dom"))
        error(path.span, "a path cannot lead into a permission");
    }
    if (call.callee->inputs[0]->linearity == Linearity::ordinary &&
        layout_.holds_permissions(path.type)) {
      error(path.span, "loading or storing this value would copy its permissions");
    }
  }

  // Invariants may share a variable, as they only look at it.
  void check_arms(const Statement& statement) {
    std::map<const Variable*, const Call*> borrowers;
    for (const Call& arm : statement.calls) {
      for (std::size_t i = 0; i < arm.arguments.size(); ++i) {
        const Variable* variable = arm.arguments[i]->variable;
        if (!variable || arm.callee->inputs[i]->linearity == Linearity::ordinary) continue;
        const Call* earlier = borrowers.emplace(variable, &arm).first->second;
        if (earlier == &arm || (earlier->callee->kind == Procedure::Kind::invariant &&
                                arm.callee->kind == Procedure::Kind::invariant))
          continue;
        error(statement.span,
              fmt::format("`{}` is passed to two arms of this parallel call", variable->name));
      }
    }
  }

  void call(const Statement& statement) {
    const Procedure& first = *statement.calls[0].callee;
    is_primitive(first) ? check_primitive(statement.calls[0])
                        : require_globals(statement.span, "at a call");
    const VariableSet before = held_;
    check_arms(statement);
    for (const Call& arm : statement.calls) {
      for (auto [variable, parameter] : linear_arguments(arm)) {
        if (parameter->linearity == Linearity::linear_out) {
          set_held(variable, !statement.is_async);
          continue;
        }
        require_held(arm, variable, before);
        if (statement.is_async || parameter->linearity == Linearity::linear_in)
          held_.erase(variable);
      }
    }
    for (const Call& arm : statement.calls) receive_results(arm);
  }

  void receive_results(const Call& call) {
    for (std::size_t i = 0; i < call.results.size(); ++i) {
      const Variable* result = call.results[i]->variable;
      const bool is_given = call.callee->outputs[i]->linearity != Linearity::ordinary;
      if (layout_.paper() && !is_given && layout_.is_linear(*result)) {
        error(call.span, fmt::format("`{}` is linear, but this result of `{}` is not", result->name,
                                     call.name.text));
      }
      set_held(result, is_given);
    }
  }

  void enter(const Call& call) {
    for (auto [variable, parameter] : linear_arguments(call)) {
      held_.erase(variable);
      set_held(parameter, held_on_entry(*parameter));
    }
  }

  void leave(const Call& call) {
    for (auto [variable, parameter] : linear_arguments(call)) {
      held_.erase(parameter);
      set_held(variable, held_on_exit(*parameter));
    }
    for (const Variable* output : call.callee->outputs) held_.erase(output);
    receive_results(call);
  }

  const Layout& layout_;
  const VariableSet& linear_globals_;
  const Procedure& procedure_;
  Diagnostics& diagnostics_;
  VariableSet held_;
  bool reporting_ = true;
};

// A permission's identity must be a plain value.
void check_type(const Layout& layout, const Type* type, Span where, std::set<const Type*>& seen,
                Diagnostics& diagnostics) {
  if (!seen.insert(type).second) return;
  if (is_container(type)) {
    const Type* key = type->arguments[0];
    if (key->kind != Type::Kind::parameter && layout.holds_permissions(key) &&
        !(type->is_builtin("Map") && key->is_builtin("One"))) {
      diagnostics.error("linearity", where,
                        fmt::format("in `{}`, the key `{}` cannot itself hold permissions",
                                    to_string(type), to_string(key)));
    }
  }
  for (const Type* argument : type->arguments)
    check_type(layout, argument, where, seen, diagnostics);
}

}  // namespace

bool held_on_entry(const Variable& parameter) {
  return parameter.kind == Variable::Kind::input &&
         (parameter.linearity == Linearity::linear || parameter.linearity == Linearity::linear_in);
}

bool held_on_exit(const Variable& parameter) {
  return parameter.linearity == Linearity::linear || parameter.linearity == Linearity::linear_out;
}

VariableSet parameters_held(const Layout& layout, const Procedure& procedure,
                            bool (*is_held)(const Variable&)) {
  VariableSet held;
  for (const auto* list : {&procedure.inputs, &procedure.outputs}) {
    for (const Variable* parameter : *list) {
      if (is_held(*parameter) && layout.is_linear(*parameter)) held.insert(parameter);
    }
  }
  return held;
}

void check_linearity(Layout& layout, Diagnostics& diagnostics) {
  const Program& program = layout.program;
  std::set<const Type*> seen;
  for (const Variable& variable : program.variables) {
    if (program.sources[variable.span.source].is_library || !variable.type) continue;
    if (!layout.paper()) check_type(layout, variable.type, variable.span, seen, diagnostics);
    if (variable.kind != Variable::Kind::input && variable.linearity > Linearity::linear) {
      diagnostics.error("linearity", variable.span, "only an input can be linear_in or linear_out");
    }
  }
  VariableSet linear_globals;
  for (const Variable* global : program.globals) {
    if (global->linearity == Linearity::linear && layout.is_linear(*global))
      linear_globals.insert(global);
  }
  for (const Procedure* procedure : program.procedures) {
    // The paper's actions either are trusted or describe a body that is checked.
    if (procedure->from_library || (layout.paper() && procedure->kind == Procedure::Kind::action))
      continue;
    Availability availability(layout, linear_globals, *procedure, diagnostics);
    availability.check_specification();
    Outline& outline = layout.outlines[procedure];
    if (procedure->has_body) availability.analyse(outline.graph, true);
    if (outline.flat) availability.analyse(*outline.flat, false);
    for (const Block& block : outline.graph.blocks) {
      for (const Command& command : block.commands) {
        if (command.statement->kind == Kind::yield)
          layout.held_at_yield[command.statement] = command.held_before;
      }
    }
  }
}

}  // namespace seriatim::civl
