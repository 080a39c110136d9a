#include <algorithm>
#include <numeric>

#include "check/collection.hpp"
#include "check/explain/collection_story.hpp"
#include "check/models/common.hpp"

namespace seriatim {
namespace checking {
namespace {

inline bool inserts(const Call& call) { return call.f == f::enqueue || call.f == f::push; }

// Which collection it is.
struct Kind {
  std::string_view model;
  Discipline discipline;
  Value insert = f::enqueue;
  Value remove = f::dequeue;

  void vet(const Operation<>& operation) const {
    if (operation.input.f == remove) return;
    if (operation.input.f != insert) reject_name(operation, model, {insert, remove});
    if (operation.input.input.is_null()) reject_input(operation, "a value (null stands for empty)");
    if (operation.returned() && operation.output == false && operation.input.input != false) {
      reject_output(operation, "nothing (leave out one that failed)");
    }
  }
};

class CollectionObject final : public Object {
 public:
  CollectionObject(const History<>& history, std::span<const Index> ids, const Kind& kind,
                   std::span<const Value> start) {
    using Action = Collection::Action;
    collection_.discipline = kind.discipline;
    collection_.preloaded = static_cast<Index>(start.size());
    std::vector<Collection::Access>& accesses = collection_.accesses;
    make_room(accesses, start.size() + ids.size());
    ValueNumbers values(ids.size());
    for (const Value& value : start) accesses.push_back({Action::insert, values(value)});
    for (const Index id : ids) {
      const Operation<>& operation = history[id];
      if (operation.input.f != kind.remove) {
        kind.vet(operation);
        accesses.push_back({Action::insert, values(operation.input.input)});
      } else if (!operation.returned()) {
        accesses.push_back({Action::remove_unknown});
      } else if (operation.output.is_null()) {
        accesses.push_back({Action::find_empty});
      } else {
        accesses.push_back({Action::remove, values(operation.output)});
      }
    }
    collection_.values = values.size();
    if (kind.discipline == Discipline::smallest) renumber_in_order(values);
  }

  Decision monitor(const Task& task) override {
    Decision decision = monitor_collection(collection_, collection_.with_preload(task));
    collection_.without_preload(decision.order);
    collection_.without_preload(decision.core);
    if (decision.stuck != none) decision.stuck -= collection_.preloaded;
    return decision;
  }
  bool monitor_first() const override { return true; }

  std::unique_ptr<Machine> machine(const Task& task) override {
    return collection_machine(collection_, collection_.with_preload(task));
  }

  std::unique_ptr<Solver> rival(const Task& task, Meter& meter) override {
    return collection_.discipline == Discipline::newest ? stack_sweep(collection_, task, meter)
                                                        : nullptr;
  }

  std::string narrate(const Story& story) const override {
    return narrate_collection(collection_, story);
  }

 private:
  void renumber_in_order(const ValueNumbers& values) {
    std::vector<Index> sorted(values.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::sort(sorted, [&](Index a, Index b) { return values[a] < values[b]; });
    std::vector<Index> rank(values.size());
    for (Index i = 0; i < sorted.size(); ++i) rank[sorted[i]] = i;
    for (Collection::Access& access : collection_.accesses) {
      if (access.value != none) access.value = rank[access.value];
    }
  }

  Collection collection_;
};

template <class State>
State elements_of(const Value& start) {
  const bool fits = start.is_array() && std::ranges::none_of(start.items(), &Value::is_null);
  require_start(fits, start, "an array of elements, none of them null");
  return {start.items().begin(), start.items().end()};
}

template <class State>
models::Specialist collection_specialist(const History<>& history, const Kind& kind,
                                         const State& start) {
  const std::vector<Value> elements(start.begin(), start.end());
  return opening(history, std::bind_front(&Kind::vet, kind),
                 [&history, kind, elements](std::span<const Index> ids) {
                   return std::make_unique<CollectionObject>(history, ids, kind, elements);
                 });
}

// `next` says which element a removal takes, or gives the end if it cannot take any.
template <class State, class Next>
bool step_collection(State& state, const Call& call, const Value* output, Next next) {
  if (inserts(call)) {
    state.insert(state.end(), call.input);
    return true;
  }
  if (state.empty()) return !output || output->is_null();
  const auto taken = next();
  if (taken == state.end() || (output && *output != *taken)) return false;
  state.erase(taken);
  return true;
}

}  // namespace
}  // namespace checking

namespace models {

using namespace checking;

Queue::Queue(const Value& start) { initial_ = elements_of<State>(start); }
Stack::Stack(const Value& start) { initial_ = elements_of<State>(start); }
PriorityQueue::PriorityQueue(const Value& start) { initial_ = elements_of<State>(start); }
UnorderedQueue::UnorderedQueue(const Value& start) { initial_ = elements_of<State>(start); }

bool Queue::step(State& state, const Call& call, const Value* output) {
  return step_collection(state, call, output, [&] { return state.begin(); });
}

bool Stack::step(State& state, const Call& call, const Value* output) {
  return step_collection(state, call, output, [&] { return state.end() - 1; });
}

bool PriorityQueue::step(State& state, const Call& call, const Value* output) {
  return step_collection(state, call, output, [&] { return state.begin(); });
}

bool UnorderedQueue::step(State& state, const Call& call, const Value* output) {
  return step_collection(state, call, output,
                         [&] { return output ? state.find(*output) : state.begin(); });
}

std::vector<UnorderedQueue::State> UnorderedQueue::successors(const State& state, const Call& call,
                                                              const Value* output) {
  std::vector<State> states;
  const auto attempt = [&](const Value* result) {
    if (!step(states.emplace_back(state), call, result)) states.pop_back();
  };
  if (output || inserts(call) || state.empty()) {
    attempt(output);
  } else {
    for (auto value = state.begin(); value != state.end(); value = state.upper_bound(*value))
      attempt(&*value);
  }
  return states;
}

Specialist Queue::specialist(const History<>& history) const {
  return collection_specialist(history, {"queue", Discipline::oldest}, initial_);
}

Specialist Stack::specialist(const History<>& history) const {
  return collection_specialist(history, {"stack", Discipline::newest, f::push, f::pop}, initial_);
}

Specialist PriorityQueue::specialist(const History<>& history) const {
  return collection_specialist(history, {"priority-queue", Discipline::smallest}, initial_);
}

Specialist UnorderedQueue::specialist(const History<>& history) const {
  return collection_specialist(history, {"unordered-queue", Discipline::any}, initial_);
}

}  // namespace models
}  // namespace seriatim
