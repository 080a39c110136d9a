#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "seriatim/check.hpp"

// The built-in models. They are models like any other, over Call and Value. Each constructor takes
// the starting state as JSON (null for the usual one), and throws std::invalid_argument if it is of
// the wrong kind.
namespace seriatim {
namespace models {

// What every model of Calls has.
struct OfCalls {
  using Input = Call;
  using Output = Value;

  static const Value& key(const Call& call) { return call.key; }
  static bool interchangeable(const Call& a, const Call& b) { return a == b; }
};

template <class StateType>
class BuiltIn : public OfCalls {
 public:
  using State = StateType;

  const State& initial() const { return initial_; }
  // "write 3", "read → 3"
  static std::string describe(const Call& call, const Value* output);
  static std::string describe(const State& state);

 protected:
  State initial_{};
};

// Checks that the history fits the model, and brings the model's own monitors and explanations.
using Specialist = std::shared_ptr<const detail::Specialist>;

// read → value; write v; cas [from, to] → whether it swapped.
struct Register : BuiltIn<Value> {
  explicit Register(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// get → text; put text; append text.
struct KeyValue : BuiltIn<std::string> {
  explicit KeyValue(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// txn of ["read" or "write", key, value] steps. The output repeats them with the values read.
struct MultiRegister : BuiltIn<std::map<Value, Value>> {
  explicit MultiRegister(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  static bool read_only(const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// add n; read → total.
struct Counter : BuiltIn<std::int64_t> {
  explicit Counter(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// add v, remove v → whether the set changed; contains v → bool; read → all members.
struct Set : BuiltIn<std::set<Value>> {
  explicit Set(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// enqueue v; dequeue → the oldest value, null when empty.
struct Queue : BuiltIn<std::deque<Value>> {
  explicit Queue(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// push v; pop → the newest value, null when empty.
struct Stack : BuiltIn<std::deque<Value>> {
  explicit Stack(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// enqueue v; dequeue → the smallest value, null when empty.
struct PriorityQueue : BuiltIn<std::multiset<Value>> {
  explicit PriorityQueue(const Value& start = {});
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// enqueue v; dequeue → any value, null when empty.
struct UnorderedQueue : BuiltIn<std::multiset<Value>> {
  explicit UnorderedQueue(const Value& start = {});
  static std::vector<State> successors(const State& state, const Call& call, const Value* output);
  // One of the successors, which is all that replaying an order needs.
  static bool step(State& state, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

// acquire; release. Either did nothing if its output is false.
struct Mutex : BuiltIn<bool> {
  explicit Mutex(const Value& start = {});
  static bool step(State& held, const Call& call, const Value* output);
  Specialist specialist(const History<>& history) const;
};

}  // namespace models

// A fault in a model that was read from a file. `what` gives the place and the cause.
class ModelError : public std::runtime_error {
 public:
  ModelError(std::string cause, std::string file, int line, int column)
      : std::runtime_error(file + ':' + std::to_string(line) + ": " + cause),
        cause_(std::move(cause)),
        file_(std::move(file)),
        line_(line),
        column_(column) {}

  const std::string& cause() const { return cause_; }
  const std::string& file() const { return file_; }
  int line() const { return line_; }
  int column() const { return column_; }

 private:
  std::string cause_;
  std::string file_;
  int line_;
  int column_;
};

// A model of Calls that is chosen while the program runs.
class AnyModel {
 public:
  template <Model M>
  AnyModel(M model)
      : bind_([model = std::move(model)](const History<>& history) {
          return std::make_unique<detail::Adapter<M>>(model, history);
        }) {}

  // The result refers to this object and to the history.
  std::unique_ptr<detail::Subject> bind(const History<>& history) const { return bind_(history); }

 private:
  std::function<std::unique_ptr<detail::Subject>(const History<>&)> bind_;
};

// "register", "queue", and so on.
std::vector<std::string> built_in_model_names();

// Throws std::invalid_argument for an unknown name or an unfit starting state.
AnyModel built_in_model(std::string_view name, const Value& start = {});

CheckResult check(const AnyModel& model, const History<>& history,
                  const CheckOptions& options = {});
std::vector<OperationIndex> linearization(const AnyModel& model, const History<>& history,
                                          const CheckResult& result);
Timeline timeline_of(const AnyModel& model, const History<>& history, const CheckResult& result);

}  // namespace seriatim
