#include "check/reference.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace seriatim::reference {
namespace {

using State = std::vector<Value>;

int below(int bound, std::mt19937& random) {
  return static_cast<int>(random() % static_cast<unsigned>(bound));
}
bool chance(double odds, std::mt19937& random) { return below(1000, random) < odds * 1000; }

std::vector<Outcome> collection_outcomes(const std::string& model, State state, const Call& call) {
  if (call.f == "enqueue" || call.f == "push") {
    state.push_back(call.input);
    if (model != "queue" && model != "stack") std::ranges::sort(state);
    return {{state, {}}};
  }
  if (state.empty()) return {{state, {}}};
  std::vector<Outcome> all;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (model != "unordered-queue" && i != (model == "stack" ? state.size() - 1 : 0)) continue;
    all.push_back({state, state[i]});
    all.back().state.erase(all.back().state.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return all;
}

Outcome set_outcome(State state, const Call& call) {
  if (call.f == "read") return {state, Value::array(state)};
  const bool present = std::ranges::count(state, call.input) > 0;
  if (call.f == "remove") std::erase(state, call.input);
  if (call.f == "add" && !present) state.push_back(call.input);
  std::ranges::sort(state);
  return {state, call.f == "add" ? !present : present};
}

Outcome transaction_outcome(State state, const Call& call) {
  State steps;
  for (const Value& step : call.input.items()) {
    Value& cell = state[static_cast<std::size_t>(*step.items()[1].integer())];
    if (step.items()[0] == "write") cell = step.items()[2];
    steps.push_back(Value::array({step.items()[0], step.items()[1], cell}));
  }
  return {state, Value::array(steps)};
}

class Orders {
 public:
  Orders(const std::string& model, const History<>& history, const std::vector<bool>& required)
      : model_(model), history_(history), required_(required), required_first_(history.size()) {
    std::iota(required_first_.begin(), required_first_.end(), 0);
    std::ranges::stable_partition(required_first_, [&](std::size_t i) { return required[i]; });
  }

  // `gone` marks the operations that are taken, or too late to take.
  bool exist(const std::vector<bool>& gone, const State& state) {
    Time deadline = never;
    for (std::size_t i = 0; i < history_.size(); ++i) {
      if (required_[i] && !gone[i]) deadline = std::min(deadline, history_[i].ret);
    }
    if (deadline == never) return true;
    if (!is_new(gone, state)) return false;
    for (const std::size_t i : required_first_) {
      const Operation<>& operation = history_[i];
      if (gone[i] || operation.call > deadline) continue;
      std::vector<bool> after = gone;
      for (std::size_t j = 0; j < history_.size(); ++j) {
        if (j == i || history_[j].ret < operation.call) after[j] = true;
      }
      const bool blind = model_ == "set" && operation.output.is_null();
      for (const Outcome& outcome : outcomes(model_, state, operation.input)) {
        if (operation.returned() && !blind && outcome.output != operation.output) continue;
        if (!required_[i] && outcome.state == state) continue;
        if (exist(after, is_unreadable(outcome.state) ? State{"\n"} : outcome.state)) return true;
      }
    }
    return false;
  }

 private:
  // A point is not new if another differed only in having more optional operations left.
  bool is_new(const std::vector<bool>& gone, const State& state) {
    std::vector<std::size_t> needed, optional;
    for (std::size_t i = 0; i < gone.size(); ++i) {
      if (gone[i]) (required_[i] ? needed : optional).push_back(i);
    }
    auto& earlier = seen_[{needed, state}];
    for (const auto& other : earlier) {
      if (std::ranges::includes(optional, other)) return false;
    }
    earlier.push_back(optional);
    return true;
  }

  // Texts that start no required get's result are all alike.
  bool is_unreadable(const State& state) const {
    for (std::size_t i = 0; model_ == "kv" && i < history_.size(); ++i) {
      if (required_[i] && history_[i].output.text().starts_with(state[0].text())) return false;
    }
    return model_ == "kv";
  }

  const std::string& model_;
  const History<>& history_;
  const std::vector<bool>& required_;
  std::vector<std::size_t> required_first_;
  std::map<std::pair<std::vector<std::size_t>, State>, std::vector<std::vector<std::size_t>>> seen_;
};

Call random_call(const std::string& model, const Shape& shape, const State& state, int serial,
                 std::mt19937& random) {
  const auto pick = [&](std::vector<const char*> names) {
    return Value(names[random() % names.size()]);
  };
  const int value = shape.values > 0 ? below(shape.values, random) : serial * 7 % 100'003;
  if (model == "register") {
    const Value f = shape.swaps ? pick({"read", "write", "cas"}) : pick({"read", "write"});
    const Value from = shape.values > 0 ? Value(below(shape.values, random)) : state[0];
    return {f, f == "cas" ? Value::array({from, value}) : f == "write" ? Value(value) : Value()};
  }
  if (model == "kv") {
    const Value f = pick({"get", "get", "append", "append", "put"});
    const std::vector<std::string> confusing = {"a", "b", "ab", "", "aa"};
    const std::string text = shape.values > 0 ? confusing[static_cast<std::size_t>(value) % 5]
                                              : std::to_string(serial) + ';';
    return {f, f == "get" ? Value() : Value(text)};
  }
  if (model == "counter")
    return chance(0.5, random) ? Call{"read"} : Call{"add", shape.swaps ? value : value - 1};
  if (model == "mutex") return {pick({"acquire", "release"})};
  if (model == "set") {
    if (shape.reads_whole_set && chance(0.3, random)) return {"read"};
    return {shape.swaps ? pick({"add", "remove", "contains"}) : pick({"add", "add", "contains"}),
            shape.values > 0 ? value : serial / 3};
  }
  if (model == "multi-register") {
    State steps(static_cast<std::size_t>(1 + below(2, random)));
    for (Value& step : steps) {
      const Value f = pick({"read", "write"});
      step = Value::array({f, below(3, random), f == "write" ? Value(value) : Value()});
    }
    return {"txn", Value::array(steps)};
  }
  if (chance(0.45, random)) return {model == "stack" ? "pop" : "dequeue"};
  return {model == "stack" ? "push" : "enqueue",
          model == "priority-queue" ? value * 37 % 1009 : value};
}

void spoil(const std::string& model, History<>& history, std::mt19937& random) {
  Operation<>& victim = history[random() % history.size()];
  Operation<>& other = history[random() % history.size()];
  const bool alike =
      victim.input.f == other.input.f && other.returned() && model != "multi-register";
  if (alike && victim.returned() && chance(0.5, random)) {
    std::swap(victim.output, other.output);
  } else if (alike) {
    victim.output = other.output;
  } else {
    const Time shift = below(21, random) - 10;
    victim.call += shift;
    if (victim.returned()) victim.ret += shift;
  }
}

}  // namespace

State initial_state(const std::string& model, const Value& start) {
  if (model == "register") return {start};
  if (model == "kv") return {start.text()};
  if (model == "counter") return {start.integer().value_or(0)};
  if (model == "mutex") return {start == true};
  if (model == "multi-register") return State(3);
  return {start.items().begin(), start.items().end()};
}

std::vector<Outcome> outcomes(const std::string& model, State state, const Call& call) {
  if (model == "set") return {set_outcome(state, call)};
  if (model == "multi-register") return {transaction_outcome(state, call)};
  if (model == "stack" || model.ends_with("queue")) return collection_outcomes(model, state, call);
  const Value old = state[0];
  if (call.f == "read" || call.f == "get") return {{state, old}};
  if (call.f == "write" || call.f == "put") return {{{call.input}, {}}};
  if (call.f == "append") return {{{std::string(old.text()).append(call.input.text())}, {}}};
  if (call.f == "add") return {{{*old.integer() + *call.input.integer()}, {}}};
  if (call.f == "cas") {
    const bool swaps = old == call.input.items()[0];
    return {{{swaps ? call.input.items()[1] : old}, swaps}};
  }
  if (old == (call.f == "acquire")) return {};
  return {{{call.f == "acquire"}, {}}};
}

bool is_linearizable(const std::string& model, const Value& start, const History<>& history,
                     const std::vector<bool>& required) {
  return Orders(model, history, required)
      .exist(std::vector<bool>(history.size()), initial_state(model, start));
}

bool is_linearizable(const std::string& model, const Value& start, const History<>& history) {
  std::vector<bool> required;
  for (const Operation<>& operation : history) required.push_back(operation.returned());
  return is_linearizable(model, start, history, required);
}

Shape random_shape(const std::string& model, int most_operations, std::mt19937& random) {
  Shape shape{.operations = 1 + below(most_operations, random),
              .clients = 1 + below(6, random),
              .values = chance(0.45, random) ? 0 : 1 + below(5, random),
              .crashes = chance(0.5, random) ? 0 : 0.25,
              .faults = below(4, random),
              .clock_step = chance(0.7, random) ? 1 : 3,
              .reads_whole_set = chance(0.5, random),
              .swaps = chance(0.6, random)};
  if (chance(0.8, random) || model == "multi-register") return shape;
  shape.start = model == "register" || model == "counter" ? Value(1)
                : model == "kv"                           ? Value("a")
                : model == "mutex"                        ? Value(true)
                                                          : Value::array({1, 500});
  return shape;
}

History<> generate(const std::string& model, const Shape& shape, std::mt19937& random) {
  enum class Phase { idle, called, applied };
  struct Client {
    Phase phase = Phase::idle;
    std::size_t operation = 0;
  };
  std::vector<Client> clients(static_cast<std::size_t>(shape.clients));
  State state = initial_state(model, shape.start);
  History<> history;
  for (int clock = 0, running = 0; running > 0 || std::ssize(history) < shape.operations; ++clock) {
    const std::size_t process = random() % clients.size();
    Client& client = clients[process];
    if (client.phase == Phase::idle) {
      if (std::ssize(history) == shape.operations) continue;
      client = {Phase::called, history.size()};
      const Call call = random_call(model, shape, state, static_cast<int>(history.size()), random);
      history.push_back({.process = process, .input = call, .call = clock / shape.clock_step});
      ++running;
      continue;
    }
    Operation<>& operation = history[client.operation];
    if (client.phase == Phase::called) {
      client.phase = Phase::applied;
      if (chance(shape.crashes / 2, random)) {
        client.phase = Phase::idle;
        --running;
        continue;
      }
      if (model == "mutex") operation.input.f = state[0] == true ? "release" : "acquire";
      const std::vector<Outcome> all = outcomes(model, state, operation.input);
      const Outcome& outcome = all[random() % all.size()];
      state = outcome.state;
      const bool blind = model == "set" && operation.input.f == "add" && chance(0.1, random);
      if (!blind) operation.output = outcome.output;
    } else {
      if (!chance(shape.crashes / 2, random)) operation.ret = clock / shape.clock_step;
      client.phase = Phase::idle;
      --running;
    }
  }
  for (int fault = 0; fault < shape.faults; ++fault) spoil(model, history, random);
  std::ranges::shuffle(history, random);
  return history;
}

}  // namespace seriatim::reference
