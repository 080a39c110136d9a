// Lipton, "Reduction: a method of proving properties of parallel programs" (1975). Any execution
// can be rearranged so that each fragment runs without interruption, provided that none goes back
// to a step that cannot move left once it has taken a step that cannot move right.
#include "civl/obligations/reduction.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "report/columns.hpp"

namespace seriatim::civl {
namespace {

using Kind = CallView::Kind;

constexpr std::size_t longest_trail = 12;

const char* describe(Mover mover) {
  constexpr const char* names[] = {"non-mover", "right mover", "left mover", "both mover"};
  return names[static_cast<int>(mover)];
}

struct Step {
  Span span;
  Mover mover;
  const Procedure* spawner = nullptr;  // The callee, if it starts a thread.
};

// What matters of the fragment so far.
struct Fragment {
  std::optional<Step> commit;  // Its first step that cannot move right.
  std::vector<Step> trail;
  std::map<const Variable*, Span, ByDeclaration> frozen;  // By the spawn at that place.
  bool has_steps = false;

  // Returns whether it got worse.
  bool join(const Fragment& other) {
    const std::pair before(frozen.size(), has_steps);
    has_steps |= other.has_steps;
    frozen.insert(other.frozen.begin(), other.frozen.end());
    if (commit || !other.commit) return std::pair(frozen.size(), has_steps) != before;
    commit = other.commit;
    trail = other.trail;
    return true;
  }
};

class Reducer {
 public:
  Reducer(const Layout& layout, int layer, Diagnostics& diagnostics)
      : layout_(layout), layer_(layer), diagnostics_(diagnostics) {}

  void check(const Procedure& procedure) {
    do {
      summaries_changed_ = false;
      entered_.clear();
      run(procedure, {});
    } while (summaries_changed_);
  }

 private:
  Fragment run(const Procedure& procedure, const Fragment& entry) {
    const Outline& outline = layout_[&procedure];
    const std::vector<Block>& blocks = (outline.flat ? *outline.flat : outline.graph).blocks;
    const Procedure* outer = std::exchange(procedure_, &procedure);
    std::vector<std::optional<Fragment>> at_start(blocks.size());
    at_start[0] = entry;
    Fragment at_return;
    for (std::set<int> pending{0}; !pending.empty();) {
      const int index = pending.extract(pending.begin()).value();
      const Block& block = blocks[index];
      Fragment fragment =
          block.loop && block.loop->yields_at(layer_) ? Fragment{} : *at_start[index];
      if (block.loop && !layout_.paper()) check_loop(*block.loop, blocks);
      for (const Command& command : block.commands) run(command, fragment);
      if (block.successors.empty()) at_return.join(fragment);
      for (int next : block.successors) {
        if (at_start[next] && !at_start[next]->join(fragment)) continue;
        if (!at_start[next]) at_start[next] = fragment;
        pending.insert(next);
      }
    }
    procedure_ = outer;
    return at_return;
  }

  bool is_mover_procedure() const { return procedure_->mover && procedure_->layer == layer_; }

  void check_loop(const Loop& loop, const std::vector<Block>& blocks) {
    if (loop.yields_at(layer_)) {
      if (is_mover_procedure())
        diagnostics_.error("layer", loop.span, "a mover procedure cannot yield at its own layer");
      return;
    }
    for (int member : loop.blocks) {
      const Block& block = blocks[member];
      if ((block.loop && block.loop->yields_at(layer_)) ||
          std::ranges::any_of(block.commands, [&](const Command& command) {
            return layout_.may_yield(command, layer_);
          })) {
        diagnostics_.error(
            "layer", loop.span,
            fmt::format("this loop yields at layer {}, so it needs `invariant {{:yields}} true;`",
                        layer_));
      }
    }
  }

  void run(const Command& command, Fragment& fragment) {
    const Statement& statement = *command.statement;
    if (layout_.is_step(command))
      return take({statement.span, Mover::none}, layout_.writes(command, layer_), fragment);
    if (command.kind != Command::Kind::statement) return;
    if (statement.kind == Statement::Kind::yield) fragment = {};
    if (statement.calls.size() > 1) check_arms(statement);
    for (const Call& call : statement.calls) {
      const CallView seen = layout_.view(statement, call, layer_);
      const Span where = statement.calls.size() > 1 ? call.span : statement.span;
      if (seen.kind == Kind::invariant || seen.kind == Kind::yielding) {
        fragment = {};
        continue;
      }
      const Outline& callee = layout_[call.callee];
      const Procedure* spawner =
          seen.kind == Kind::action && callee.starts_dependant ? call.callee : nullptr;
      // The thread may start, and run, before the callee takes effect.
      if (spawner && callee.pauses && fragment.has_steps)
        take({where, Mover::left, spawner}, {}, fragment);
      take({where, seen.mover, spawner}, layout_.writes(statement, call, layer_), fragment);
      if (seen.kind == Kind::helper) run_recursive_helper(*call.callee, fragment);
      for (const Variable* global : layout_.spawn_reads(statement, call, layer_))
        fragment.frozen.emplace(global, where);
    }
  }

  // What it leaves depends only on whether the fragment has committed; start low, and rise.
  void run_recursive_helper(const Procedure& helper, Fragment& fragment) {
    const std::pair key(&helper, fragment.commit.has_value());
    if (entered_.insert(key).second) {
      const Fragment after = run(helper, fragment);
      summaries_changed_ |= summaries_[key].join(after);
    }
    fragment.commit = summaries_[key].commit;
    fragment.trail = summaries_[key].trail;
  }

  void take(Step step, const VariableSet& writes, Fragment& fragment) {
    for (const Variable* global : writes) {
      if (const auto spawn = fragment.frozen.find(global); spawn != fragment.frozen.end())
        report_thaw(step, *global, spawn->second);
    }
    fragment.has_steps = true;
    if (step.mover == Mover::both) return;
    if (is_mover_procedure() && procedure_->mover != Mover::none &&
        procedure_->mover != step.mover) {
      report::Finding& finding = diagnostics_.add(
          Verdict::violated, "mover-type", step.span,
          fmt::format("`{}` is declared a {}, but takes a step that is a {}", procedure_->name.text,
                      describe(*procedure_->mover), describe(step.mover)));
      finding.related = {diagnostics_.label(procedure_->name.span, "declared here")};
      return;
    }
    if (fragment.trail.size() == longest_trail) fragment.trail.erase(fragment.trail.begin());
    fragment.trail.push_back(step);
    if (fragment.commit && step.mover != Mover::left) {
      report_missing_yield(fragment);
      fragment.commit.reset();
      fragment.trail = {step};
    }
    if (!fragment.commit && step.mover != Mover::right) fragment.commit = step;
  }

  void report_thaw(Step step, const Variable& global, Span spawn) {
    report::Finding& finding = diagnostics_.add(
        Verdict::violated, "missing-yield", step.span,
        fmt::format(
            "`{}` changes after a thread that depends on it was started, with no yield between",
            global.name));
    finding.label = "yield before this step";
    finding.related = {diagnostics_.label(spawn, "the new thread's precondition reads it")};
  }

  void report_missing_yield(const Fragment& fragment) {
    const Sources& sources = layout_.program.sources;
    const Step last = fragment.trail.back();
    report::Finding& finding = diagnostics_.add(
        Verdict::violated, "missing-yield", last.span,
        fmt::format(
            "in `{}`, a {} follows a {} with no yield between, so another thread could run there",
            procedure_->name.text, describe(last.mover), describe(fragment.commit->mover)));
    finding.label = "yield before this step";
    finding.related = {
        diagnostics_.label(fragment.commit->span, "only left movers may follow this step")};
    std::vector<std::vector<std::string>> rows{{"step", "is a", "at"}};
    for (const Step& step : fragment.trail)
      rows.push_back({sources.quote(step.span), describe(step.mover), sources.place(step.span)});
    finding.evidence = report::table(rows);
    finding.notes = {fmt::format(
        "{} steps between yields must be right movers, at most one non-mover, then left movers",
        layout_.paper()
            ? "each statement that touches a global, even an assertion, is a non-mover; the"
            : fmt::format("at layer {}, the", layer_))};
    if (const Procedure* spawner = fragment.commit->spawner) {
      finding.notes.push_back(fmt::format(
          "`{}` starts a thread, which cannot move right, whatever its action's mover type",
          spawner->name.text));
    }
  }

  // Arms may run in any order. The written one stands for all if it is left movers, then one
  // non-mover or any number of yielding procedures, then right movers.
  void check_arms(const Statement& statement) {
    enum { lefts, yields, rights } phase = lefts;
    const bool any_yields = std::ranges::any_of(statement.calls, [&](const Call& call) {
      return layout_.view(statement, call, layer_).kind == Kind::yielding;
    });
    for (const Call& call : statement.calls) {
      const CallView seen = layout_.view(statement, call, layer_);
      bool fits = true;
      if (seen.kind == Kind::yielding) {
        fits = std::exchange(phase, yields) != rights;
      } else if (seen.mover == Mover::both) {
        if (phase == yields && (seen.kind == Kind::action || seen.kind == Kind::contract))
          phase = rights;
      } else {
        fits = seen.mover == Mover::right ||
               (phase == lefts && (seen.mover == Mover::left || !any_yields));
        if (seen.mover != Mover::left) phase = rights;
      }
      if (fits) continue;
      diagnostics_.error("parallel-call", statement.span,
                         fmt::format("at layer {}, the arms must be left movers, then one "
                                     "non-mover or some yielding procedures, then right movers",
                                     layer_));
    }
  }

  const Layout& layout_;
  int layer_;
  Diagnostics& diagnostics_;
  const Procedure* procedure_ = nullptr;
  std::map<std::pair<const Procedure*, bool>, Fragment> summaries_;
  std::set<std::pair<const Procedure*, bool>> entered_;
  bool summaries_changed_ = false;
};

}  // namespace

Reduction check_reduction(const Layout& layout, Diagnostics& diagnostics) {
  Reduction reduction;
  for (const Procedure* procedure : layout.program.procedures) {
    if (procedure->kind != Procedure::Kind::concurrent || !procedure->has_body) continue;
    if (layout.is_helper(*procedure) && !layout[procedure].is_root) continue;
    for (int layer : layout.layers) {
      // The paper's lower layers have the same steps, and more yields.
      if (layer > procedure->layer || (layout.paper() && layer < procedure->layer)) continue;
      const std::size_t earlier = diagnostics.size();
      Reducer(layout, layer, diagnostics).check(*procedure);
      if (diagnostics.size() > earlier) reduction.failures.push_back({procedure, layer});
      ++reduction.checked;
    }
  }
  return reduction;
}

}  // namespace seriatim::civl
