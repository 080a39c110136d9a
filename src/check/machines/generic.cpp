// Any model can be searched through its own steps. When that proves hard, the model is studied: if
// the history's operations reach only a few states, their whole transition table is worked out, and
// the table shows exactly which are read-only, which overwrite and which act alike. So a model with
// no hints gets every reduction that hints would have given it.
#include <algorithm>
#include <optional>

#include "check/object.hpp"
#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {
namespace {

class ModelMachine final : public Machine {
 public:
  ModelMachine(const Subject& subject, std::span<const Index> ids)
      : ids_(ids), states_(subject.state_space()) {
    make_room(traits, ids.size());
    for (const Index id : ids) {
      const detail::Hints hints = subject.hints(id);
      traits.push_back({.read_only = hints.read_only,
                        .coverable = hints.overwrites && !hints.read_only,
                        .overwrites = hints.overwrites && !hints.read_only});
    }
  }

  void step(State state, Index op, const View& view, std::vector<State>& next) override {
    if (recent_.empty()) return states_->step(state, ids_[op], view.now, next);
    Step& slot = recent_[detail::mix(op, state << 32) % steps_remembered];
    if (slot.op != op || slot.state != state) {
      slot.op = op;
      slot.state = state;
      slot.next.clear();
      states_->step(state, ids_[op], view.now, slot.next);
    }
    for (const State after : slot.next) next.push_back(after);
  }

  // A hard search asks the same things again and again.
  void remember_steps() { recent_.resize(steps_remembered); }

 private:
  static constexpr std::size_t steps_remembered = 2048;
  struct Step {
    Index op = none;
    State state = 0;
    std::vector<State> next;
  };

  std::span<const Index> ids_;
  std::unique_ptr<detail::StateSpace> states_;
  std::vector<Step> recent_;
};

// Kinds matter only among operations that can be open together, so only those are compared.
void find_kinds(const Subject& subject, std::span<const Index> ids, const Task& task,
                std::vector<Traits>& traits) {
  constexpr std::size_t most_compared = 256;
  struct Sample {
    Index op;
    Index open_until;
  };
  std::vector<Sample> samples;
  for (Index op = 0; op < task.size(); ++op) {
    if (traits[op].read_only) continue;
    std::erase_if(samples, [&](const Sample& sample) { return sample.open_until < op; });
    const auto alike = std::ranges::find_if(samples, [&](const Sample& sample) {
      return subject.interchangeable(ids[sample.op], ids[op]);
    });
    if (alike != samples.end()) {
      traits[op].kind = traits[alike->op].kind = alike->op;
      alike->open_until = std::max(alike->open_until, task.last[op]);
    } else if (samples.size() < most_compared) {
      samples.push_back({op, task.last[op]});
    }
  }
}

struct Table {
  static constexpr std::size_t most_states = 64;
  static constexpr std::size_t most_cells = 1 << 24;

  std::vector<std::vector<Word>> next;  // By state, then operation: a bit for each next state.
  std::vector<Traits> traits;
};

std::optional<Table> tabulate(const Subject& subject, std::span<const Index> ids, Meter& meter) {
  Table table;
  const std::unique_ptr<detail::StateSpace> states = subject.state_space();
  std::vector<State> next;
  for (State state = 0; state < states->size(); ++state) {
    std::vector<Word>& row = table.next.emplace_back(ids.size());
    for (Index op = 0; op < ids.size(); ++op) {
      meter.spend();
      next.clear();
      states->step(state, ids[op], 0, next);
      if (states->size() > Table::most_states || states->size() * ids.size() > Table::most_cells) {
        return std::nullopt;
      }
      for (const State after : next) row[op] |= Word{1} << after;
    }
  }

  detail::Numbering kinds;
  std::vector<Index> samples;
  for (Index op = 0; op < ids.size(); ++op) {
    Traits traits{.read_only = true, .coverable = true, .overwrites = true};
    std::size_t hash = 0;
    for (std::size_t state = 0; state < table.next.size(); ++state) {
      const Word after = table.next[state][op];
      traits.read_only &= (after & ~(Word{1} << state)) == 0;
      traits.coverable &= after != 0;
      traits.overwrites &= after != 0 && after == table.next[0][op];
      hash = detail::mix(hash + 1, after);
    }
    traits.kind = kinds.number(hash, [&](Index known) {
      return std::ranges::all_of(table.next,
                                 [&](const auto& row) { return row[op] == row[samples[known]]; });
    });
    if (traits.kind == samples.size()) samples.push_back(op);
    if (traits.read_only) traits.coverable = traits.overwrites = false;
    table.traits.push_back(traits);
  }
  // With nothing to hide behind, being coverable would only make dead ends slower to look up.
  if (std::ranges::none_of(table.traits, &Traits::overwrites)) {
    for (Traits& traits : table.traits) traits.coverable = false;
  }
  return table;
}

class TableMachine final : public Machine {
 public:
  explicit TableMachine(const Table& table) : table_(table) { traits = table.traits; }

  void step(State state, Index op, const View&, std::vector<State>& next) override {
    for_each_bit({&table_.next[state][op], 1}, [&](Index after) { next.push_back(after); });
  }

  std::vector<State> all_states(Index) const override {
    std::vector<State> states;
    for (State state = 0; state < table_.next.size(); ++state) states.push_back(state);
    return states;
  }

 private:
  const Table& table_;
};

class GenericObject final : public Object {
 public:
  GenericObject(const Subject& subject, std::span<const Index> ids)
      : subject_(subject), ids_(ids) {}

  std::unique_ptr<Machine> machine(const Task& task) override {
    return std::make_unique<ModelMachine>(subject_, ids_.first(task.size()));
  }

  std::unique_ptr<Machine> refined_machine(const Task& task, Meter& meter) override {
    if (!std::exchange(studied_, true)) table_ = tabulate(subject_, ids_, meter);
    if (table_) return std::make_unique<TableMachine>(*table_);
    auto refined = std::make_unique<ModelMachine>(subject_, ids_.first(task.size()));
    refined->has_unmarked_reads = true;
    refined->remember_steps();
    find_kinds(subject_, ids_, task, refined->traits);
    return refined;
  }

 private:
  const Subject& subject_;
  std::span<const Index> ids_;
  bool studied_ = false;
  std::optional<Table> table_;
};

}  // namespace

std::unique_ptr<Object> generic_object(const Subject& subject, std::span<const Index> ids) {
  return std::make_unique<GenericObject>(subject, ids);
}

}  // namespace seriatim::checking
