#include "civl/obligations/sequential.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

// What the iterations of a loop may do.
struct Iterations {
  VariableSet assigned;
  bool yield = false;
  bool commit = false;
};

Iterations summarise(const Layout& layout, const FlowGraph& graph, const Loop& loop, int layer) {
  Iterations may{.yield = loop.yields_at(layer)};
  for (int member : loop.blocks) {
    for (const Command& command : graph.blocks[member].commands) {
      const Statement& statement = *command.statement;
      const VariableSet written = layout.writes(command, layer);
      VariableSet locals = assigned_by(statement);
      std::erase_if(locals, [](const Variable* variable) { return variable->is_global(); });
      may.assigned.merge(locals);
      may.assigned.insert(written.begin(), written.end());
      may.yield |= layout.paper() && layout.may_yield(command, layer);
      may.commit |= statement.calls.empty() && !written.empty();
      for (const Call& call :
           command.kind == Command::Kind::statement ? statement.calls : std::vector<Call>{}) {
        const CallView seen = layout.view(statement, call, layer);
        may.commit |= seen.kind == CallView::Kind::helper || layout[call.callee].starts_dependant ||
                      (!moves_right(seen.mover) && (!seen.action || !written.empty()));
      }
    }
  }
  return may;
}

}  // namespace

std::vector<Expr*> Sequential::measure_at_layer(const std::vector<const Measure*>& measures) const {
  for (const Measure* measure : measures) {
    if (layout_.paper() || layer_ == no_layer ||
        std::ranges::count(measure->attributes.layers, layer_) > 0)
      return measure->values;
  }
  return {};
}

void Sequential::require_invariants(const Loop& loop, const Occasion& occasion, State& state) {
  if (loop.is_inverted) return;
  for (const Clause* clause : loop.invariants)
    require_clause(*clause, host_, Check::invariant, state, state, occasion);
}

// A fragment of the paper's notation may cross the head of a loop that yields. It is then checked
// in two pieces, which is stricter.
void Sequential::enter_loop(int index, State& state) {
  const Block& block = graph_.blocks[index];
  const Loop& loop = *block.loop;
  const Iterations may = summarise(layout_, graph_, loop, layer_);
  require_invariants(loop, {"on entry to the loop", loop.span}, state);
  if (may.yield) end_fragment(state, block.held, loop.span, ledger_);

  const State entry = state;
  if (may.yield) state.globals = machine_.encoder.any_store();
  for (const Variable* variable : may.assigned) {
    if (variable->is_global() ? !may.yield : state.locals.contains(variable))
      machine_.havoc(state, variable, loop.span);
  }
  // An invariant's arguments were read before other threads ran.
  State before_yield = state;
  if (may.yield) before_yield.globals = machine_.encoder.any_store();
  for (const Clause* clause : loop.invariants)
    assume_clause(*clause, host_, state, before_yield, state);
  if (loop.is_inverted && loop.statement->guard)
    machine_.assume(state, machine_.value(*loop.statement->guard, state));

  Head& head = heads_[index];
  if (may.yield) {
    if (refinement_) refinement_->enter_loop(state, entry);
    begin_fragment(state, block.held);
  } else if (layer_ != no_layer) {
    assume_linearity(state, block.held);
  }
  if (may.yield ? layout_.paper() : may.commit) commit(state);
  const bool repeats = loop.blocks.size() > 1 || std::ranges::count(block.successors, index) > 0;
  if (repeats && !may.yield && measure_at_layer(loop.measures).empty()) {
    head.hazard = add_hazard(state, block.held, loop.span, "this loop may not end");
  }
  if (head.hazard) {
    head.gaps = gaps_in(graph_, loop.blocks, true);
    for (std::size_t i = 0; i < head.gaps.size(); ++i) head.hazard->remedies.emplace_front();
  }
  head.state = state;
  head.is_cut = may.yield;
}

void Sequential::close_loop(int index, const Block& from, State& state) {
  const Block& block = graph_.blocks[index];
  const Loop& loop = *block.loop;
  const Head& head = heads_.at(index);
  require_invariants(loop, {"after an iteration of the loop", from.span}, state);
  if (head.is_cut) end_fragment(state, block.held, from.span, ledger_);
  if (head.is_cut && refinement_)
    demand(Refinement::Demand::leaves_loop, refinement_->leaves_loop(head.state, state), state,
           from.span, ledger_);

  if (const std::vector<Expr*> measure = measure_at_layer(loop.measures);
      !measure.empty() && (!layout_.paper() || layer_ == host_)) {
    const TermList before = machine_.encoder.encode(measure, head.state.scope());
    const Span where = measure.front()->span.through(measure.back()->span);
    if (Obligation* open =
            ledger_.add(Check::termination, where, state.facts,
                        falls(terms_, before, machine_.encoder.encode(measure, state.scope())))) {
      open->explain = [where] {
        return Explanation{
            where, "this measure may not fall, or may be negative, on an iteration of the loop"};
      };
    }
  }
  for (std::size_t i = 0; i < head.gaps.size(); ++i) {
    const Term before = value_of(machine_, head.gaps[i], head.state);
    head.hazard->remedies[i].ledger.add(
        Check::termination, loop.span, state.facts,
        falls(terms_, {before}, {value_of(machine_, head.gaps[i], state)}));
  }
}

}  // namespace seriatim::civl
