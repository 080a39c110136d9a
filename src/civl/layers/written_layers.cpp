#include "civl/layers/written_layers.hpp"

#include <fmt/core.h>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using enum Procedure::Kind;

// Where an expression in a yield procedure may read a global.
enum class Globals { anywhere, in_old };

std::string describe(LayerRange range) {
  if (range.highest == LayerRange::unbounded)
    return fmt::format("every layer from {}", range.lowest);
  if (range.lowest == range.highest) return fmt::format("layer {}", range.lowest);
  return fmt::format("layers {} to {}", range.lowest, range.highest);
}

class LayerRules {
 public:
  LayerRules(Program& program, Layout& layout, Diagnostics& diagnostics)
      : program_(program), layout_(layout), diagnostics_(diagnostics) {}

  void run() {
    for (Variable* global : program_.globals)
      global->layers = range_of(global->attributes, {}, global->span);
    for (Procedure* procedure : program_.procedures) place(*procedure);
    for (const Procedure* procedure : program_.procedures) check_refined_action(*procedure);
    if (diagnostics_.has_errors()) return;
    for (const Procedure* procedure : program_.procedures) {
      procedure_ = procedure;
      if (procedure->kind == action) check_action(*procedure);
      if (procedure->kind == invariant) check_invariant(*procedure);
      if (procedure->kind == concurrent) check_yield_procedure(*procedure);
    }
    layout_.layers.assign(layers_.begin(), layers_.end());
  }

 private:
  void error(Span where, std::string message) {
    diagnostics_.error("layer", where, std::move(message));
  }

  LayerRange range_of(const Attributes& attributes, LayerRange otherwise, Span where) {
    const std::vector<int>& layers = attributes.layers;
    if (layers.size() > 2) error(where, "a range of layers has at most two numbers");
    return layers.empty() ? otherwise : LayerRange{layers.front(), layers.back()};
  }

  void place(Procedure& procedure) {
    const Name& name = procedure.name;
    if (procedure.is_pure && procedure.modifies && !procedure.modifies->empty())
      error(name.span, "pure code modifies nothing");
    if (procedure.kind == sequential) return;
    if (procedure.kind == action) {
      procedure.layers = range_of(procedure.attributes, {}, name.span);
      if (procedure.action) layers_.insert(procedure.layers.highest);
      return;
    }
    if (procedure.attributes.layers.size() != 1) {
      return error(name.span, fmt::format("`{}` needs one layer, as in {{:layer 1}}", name.text));
    }
    const int layer = procedure.layer = procedure.attributes.layers[0];
    if (procedure.kind == invariant || procedure.has_body) layers_.insert(layer);
    if (procedure.kind == invariant) return;
    layout_.outlines[&procedure].hosts = {layer};
    const auto place_variables = [&](const std::vector<Variable*>& variables) {
      for (Variable* variable : variables) {
        variable->layers = range_of(variable->attributes, {0, layer}, variable->span);
        if (variable->layers.highest <= layer) continue;
        error(variable->span,
              fmt::format("`{}` cannot outlast its procedure's layer, {}", variable->name, layer));
      }
    };
    place_variables(procedure.inputs);
    place_variables(procedure.outputs);
    walk(procedure.body, [&](const Statement& statement) { place_variables(statement.declared); });
  }

  void check_refined_action(const Procedure& procedure) {
    const Procedure* refined = procedure.action;
    if (!refined) return;
    if (procedure.kind == concurrent && procedure.mover)
      return error(procedure.name.span, "a mover procedure refines no action");
    const int next = 1 + (procedure.kind == action ? procedure.layers.highest : procedure.layer);
    if (!refined->layers.contains(next)) {
      error(procedure.name.span,
            fmt::format("the action that `{}` refines must exist at the next layer",
                        procedure.name.text));
    }
    match_parameters(procedure, procedure.inputs, refined->inputs);
    match_parameters(procedure, procedure.outputs, refined->outputs);
  }

  void match_parameters(const Procedure& procedure, std::vector<Variable*> own,
                        const std::vector<Variable*>& wanted) {
    const std::string& name = procedure.action->name.text;
    if (procedure.kind == concurrent)
      std::erase_if(own,
                    [&](const Variable* parameter) { return !is_visible(procedure, *parameter); });
    if (own.size() != wanted.size()) {
      diagnostics_.error(
          "type", procedure.name.span,
          fmt::format("`{}` and its action `{}` differ in their number of parameters",
                      procedure.name.text, name));
      return;
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      const char* difference = own[i]->name != wanted[i]->name             ? "name"
                               : own[i]->type != wanted[i]->type           ? "type"
                               : own[i]->linearity != wanted[i]->linearity ? "linearity"
                                                                           : nullptr;
      if (!difference) continue;
      diagnostics_
          .error("type", own[i]->span,
                 fmt::format("this parameter has another {} in the action `{}`", difference, name))
          .related = {diagnostics_.label(wanted[i]->span, "the action's parameter")};
    }
  }

  void require_present(const Expr& use, LayerRange range) {
    if (use.variable->layers.contains(range)) return;
    error(use.span, fmt::format("`{}` exists at {}, but is needed at {}", use.variable->name,
                                describe(use.variable->layers), describe(range)));
  }

  // Ghost code may write a global at the layer that introduces it, unseen by the checks on actions.
  void require_introduced_below(const Expr& expr, LayerRange range) {
    walk(expr, [&](const Expr& use) {
      if (!use.variable || !use.variable->is_global()) return;
      if (use.variable->layers.lowest < range.lowest) return require_present(use, range);
      error(use.span, fmt::format("`{}` must be introduced below layer {} for `{}` to use it",
                                  use.text, range.lowest, procedure_->name.text));
    });
  }

  void check_use(const Expr& expr, LayerRange range, Globals globals) {
    if (expr.variable && expr.variable->is_global() && globals == Globals::in_old) {
      return error(expr.span, fmt::format("the global `{}` can be read here only inside `old`; "
                                          "elsewhere, use an action or a yield invariant",
                                          expr.text));
    }
    if (expr.variable) require_present(expr, range);
    for (const Expr* operand : expr.operands)
      check_use(*operand, range, expr.kind == Expr::Kind::old ? Globals::anywhere : globals);
  }

  void check_invariant(const Procedure& checked) {
    const LayerRange range{checked.layer, checked.layer};
    for (const Clause& clause : checked.requirements) {
      checked.is_global_invariant ? require_introduced_below(*clause.condition, range)
                                  : check_use(*clause.condition, range, Globals::anywhere);
    }
  }

  void check_action(const Procedure& checked) {
    const LayerRange range = checked.layers;
    if (!checked.requirements.empty() && range.lowest != range.highest) {
      error(checked.name.span, "an action with preconditions exists at a single layer");
    }
    for (const Clause& clause : checked.requirements) {
      if (clause.condition) {
        if (const auto own = layers_of(clause.attributes, clause.span, range))
          check_use(*clause.condition, *own, Globals::in_old);
        continue;
      }
      for (const Expr* argument : clause.call->arguments)
        check_use(*argument, range, Globals::in_old);
      if (!clause.call->callee->is_global_invariant ||
          !range.contains(clause.call->callee->layer)) {
        error(clause.call->span, "an action can require only a global invariant of its own layer");
      }
    }
    for (const Clause& clause : checked.gate) require_introduced_below(*clause.condition, range);
    if (checked.modifies) {
      for (const Expr* variable : *checked.modifies) require_introduced_below(*variable, range);
    }
    walk(checked.body, [&](const Statement& statement) {
      for (const Expr* expr : expressions_of(statement)) require_introduced_below(*expr, range);
      for (const Call& call : statement.calls) {
        if (call.callee->layers.contains(range)) continue;
        error(call.span, fmt::format("`{}` exists at {}, but is needed at {}", call.name.text,
                                     describe(call.callee->layers), describe(range)));
      }
    });
  }

  std::optional<LayerRange> layers_of(const Attributes& attributes, Span where,
                                      LayerRange allowed) {
    const std::vector<int>& layers = attributes.layers;
    if (layers.empty()) {
      error(where, "this needs the layers at which it holds, as in {:layer 1}");
    } else if (const LayerRange range{layers.front(), layers.back()}; allowed.contains(range)) {
      layers_.insert(layers.begin(), layers.end());
      return range;
    } else {
      error(where, fmt::format("this must be within {}", describe(allowed)));
    }
    return std::nullopt;
  }

  LayerRange whole_life() const { return {0, procedure_->layer}; }

  // Other threads can run at a procedure's edges, except at a mover procedure's own layer.
  void check_contract(const Clause& clause, Globals in_arguments) {
    if (clause.call) return check_call(*clause.call, false, in_arguments);
    if (const auto range = layers_of(clause.attributes, clause.span, whole_life())) {
      const bool no_yield = procedure_->mover && range->lowest == procedure_->layer;
      check_use(*clause.condition, *range, no_yield ? Globals::anywhere : Globals::in_old);
    }
  }

  void check_claim(const Clause& clause) {
    if (clause.call) return check_call(*clause.call, false, Globals::anywhere);
    if (clause.free) return check_use(*clause.condition, whole_life(), Globals::in_old);
    if (clause.attributes.has("yields") && clause.attributes.layers.empty()) return;
    if (const auto range = layers_of(clause.attributes, clause.span, whole_life()))
      check_use(*clause.condition, *range, Globals::anywhere);
  }

  void check_measures(const std::vector<Measure>& measures) {
    for (const Measure& measure : measures) {
      const auto range = layers_of(measure.attributes, measure.span, whole_life());
      for (const Expr* value : measure.values)
        check_use(*value, range.value_or(whole_life()), Globals::anywhere);
    }
  }

  void check_yield_procedure(const Procedure& checked) {
    for (const Clause& clause : checked.requirements) check_contract(clause, Globals::anywhere);
    for (const Clause& clause : checked.guarantees) check_contract(clause, Globals::in_old);
    for (const Clause& clause : checked.preserved) {
      if (clause.call || (checked.mover && clause.attributes.layers == std::vector{checked.layer}))
        continue;
      error(clause.span,
            "only a mover procedure preserves a plain condition, and only at its own layer");
    }
    check_measures(checked.measures);
    if (!checked.mover && !checked.measures.empty())
      error(checked.measures[0].span, "only a mover procedure has a measure");
    for (const Expr* variable : checked.modifies.value_or(std::vector<Expr*>{})) {
      if (!checked.mover) error(variable->span, "only a mover procedure has a `modifies` clause");
      require_present(*variable, {checked.layer, checked.layer});
    }
    walk(checked.body, [&](const Statement& statement) { check_statement(statement); });
    for (const Block& block : layout_[&checked].graph.blocks) {
      if (block.loop) check_loop(*block.loop);
    }
  }

  void check_statement(const Statement& statement) {
    if (statement.guard) check_use(*statement.guard, whole_life(), Globals::in_old);
    check_measures(statement.measures);
    for (const Call& call : statement.calls) {
      check_call(call, statement.is_async,
                 call.callee->kind == concurrent ? Globals::in_old : Globals::anywhere);
    }
    if (!statement.calls.empty()) return check_arms(statement);
    for (const Clause& clause : statement.clauses) {
      statement.kind == Statement::Kind::assumption
          ? check_use(*clause.condition, whole_life(), Globals::in_old)
          : check_claim(clause);
    }
    LayerRange all{procedure_->layer, 0};
    for (const Variable* target : assigned_by(statement)) {
      if (target->is_global()) {
        return error(statement.span,
                     fmt::format("a yield procedure changes the global `{}` only through an action",
                                 target->name));
      }
      all = {std::min(all.lowest, target->layers.lowest),
             std::max(all.highest, target->layers.highest)};
    }
    for (std::size_t i = 0; i < statement.values.size(); ++i) {
      const bool unpacks = statement.kind == Statement::Kind::unpack;
      const LayerRange range = unpacks ? all : root_of(*statement.targets[i])->layers;
      check_use(*statement.values[i], range, Globals::in_old);
      if (!unpacks) check_use(*statement.targets[i], range, Globals::in_old);
    }
  }

  void check_loop(const Loop& loop) {
    if (loop.yields && loop.yields->attributes.layers.size() > 1)
      error(loop.yields->span, "{:yields} takes one layer, the highest at which the loop yields");
    for (const Clause* clause : loop.invariants) {
      if (clause->call && !loop.yields_at(clause->call->callee->layer)) {
        error(clause->span,
              fmt::format("the loop must be marked {{:yields}} at layer {} to have this invariant",
                          clause->call->callee->layer));
      }
      const std::vector<int>& layers = clause->attributes.layers;
      if (clause->condition && !layers.empty() && loop.yields_at(layers[0]) &&
          reads_global(*clause->condition)) {
        error(clause->span,
              "the loop yields at this layer, so only a yield invariant can speak of globals");
      }
    }
  }

  LayerRange parameter_layers(const Call& call, const Variable& parameter) const {
    const Procedure& callee = *call.callee;
    if (callee.kind == invariant) return {callee.layer, callee.layer};
    if (callee.kind != concurrent)
      return call.attributes.layers.empty() ? whole_life() : ghost_layers(call);
    return is_visible(callee, parameter) ? LayerRange{parameter.layers.lowest, procedure_->layer}
                                         : parameter.layers;
  }

  void check_call(const Call& call, bool is_async, Globals in_arguments) {
    const Procedure& callee = *call.callee;
    const int layer = procedure_->layer;
    if (callee.is_pure) {
      check_ghost_call(call);
    } else if (callee.layer > layer) {
      return error(call.span, fmt::format("`{}` is at layer {}, above its caller's layer {}",
                                          callee.name.text, callee.layer, layer));
    } else if (procedure_->mover && callee.layer == layer && !callee.mover && !is_async) {
      error(call.span, "a mover procedure cannot yield at its own layer");
    } else if (callee.mover || callee.action) {
      check_procedure_call(call, is_async);
    }
    for (std::size_t i = 0; i < call.arguments.size(); ++i)
      check_use(*call.arguments[i], parameter_layers(call, *callee.inputs[i]), in_arguments);
    for (std::size_t i = 0; i < call.results.size(); ++i)
      check_result(call, *call.results[i]->variable, parameter_layers(call, *callee.outputs[i]));
    if (const Variable* changed = changed_in_place(call))
      check_result(call, *changed, parameter_layers(call, *changed));
  }

  void check_result(const Call& call, const Variable& result, LayerRange given) {
    if (!result.is_global()) {
      if (given.contains(result.layers)) return;
      return error(call.span, fmt::format("`{}` exists at {}, but this call sets it only at {}",
                                          result.name, describe(result.layers), describe(given)));
    }
    if (!call.callee->is_pure) {
      error(call.span,
            fmt::format("a yield procedure changes the global `{}` only through an action",
                        result.name));
    } else if (result.layers.lowest != given.lowest) {
      error(call.span,
            fmt::format("ghost code can change `{}` only at layer {}, which introduces it",
                        result.name, result.layers.lowest));
    } else if (given.lowest < procedure_->layer && result.layers.highest != given.lowest) {
      error(call.span,
            fmt::format("`{}` must be hidden at layer {}, since this ghost code is gone above it",
                        result.name, given.lowest));
    }
  }

  void check_ghost_call(const Call& call) {
    const LayerRange range = range_of(call.attributes, whole_life(), call.span);
    if (range.highest > procedure_->layer)
      error(call.span, fmt::format("this must be within {}", describe(whole_life())));
    for (const auto* exprs : {&call.arguments, &call.results}) {
      for (const Expr* expr : *exprs) {
        if (call.attributes.layers.size() != 1 && !globals_in(*expr).empty())
          error(call.span, "ghost code that uses a global belongs to a single layer");
      }
    }
  }

  void check_procedure_call(const Call& call, bool is_async) {
    const Procedure& callee = *call.callee;
    const int layer = procedure_->layer;
    if (is_async && !call.attributes.has("sync")) {
      return error(
          call.span,
          fmt::format("`{}` has an effect above its layer, so this call must be marked {{:sync}}",
                      callee.name.text));
    }
    if (callee.mover) {
      if (callee.layer != layer)
        error(call.span, "a mover procedure can be called only from its own layer");
      if (is_async && !moves_left(*callee.mover))
        error(call.span, "the callee of a {:sync} call must be a left mover");
    } else if (callee.layer == layer) {
      if (is_async) error(call.span, "the callee of a {:sync} call must be at a lower layer");
    } else if (!action_at(callee, layer)) {
      error(call.span,
            fmt::format("the action of `{}` does not exist at layer {}", callee.name.text, layer));
    } else if (is_async) {
      for (const Procedure* step = callee.action; step != action_at(callee, layer)->action;
           step = step->action) {
        if (!moves_left(*step->mover))
          error(call.span,
                fmt::format("`{}` must be a left mover for this {{:sync}} call", step->name.text));
      }
    }
  }

  void check_arms(const Statement& statement) {
    const auto refines = [&](const Call& call) {
      return call.callee->action && call.callee->layer == procedure_->layer;
    };
    if (std::ranges::count_if(statement.calls, refines) > 1)
      error(statement.span, "at most one arm of a parallel call can take part in refinement");
  }

  Program& program_;
  Layout& layout_;
  Diagnostics& diagnostics_;
  const Procedure* procedure_ = nullptr;
  std::set<int> layers_;
};

}  // namespace

void read_layers(Program& program, Layout& layout, Diagnostics& diagnostics) {
  LayerRules(program, layout, diagnostics).run();
}

}  // namespace seriatim::civl
