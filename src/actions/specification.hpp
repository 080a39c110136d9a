#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "actions/action.hpp"
#include "actions/json_form.hpp"
#include "seriatim/models.hpp"

namespace seriatim::actions {

// A .civl file, ready to run. Any thread may use it.
class Specification {
 public:
  struct Entry {
    const civl::Procedure* procedure;
    std::vector<const JsonForm*> inputs = {};
    std::vector<const JsonForm*> outputs = {};
    std::optional<Action> action = std::nullopt;
    Fault fault = {};  // Why there is no action. It matters only if a history uses the procedure.
  };

  // See action_model.
  Specification(const std::string& path, const Value& start);

  const Value& initial() const { return initial_; }
  // The operation must have passed `validate`.
  const Entry& entry_of(const Call& call) const { return *by_name_.at(call.f); }
  void validate(const Operation<>& operation) const;
  // If the step reads a value that is unspecified, it sets the flag, and there may be more.
  std::vector<Value> successors(const Value& state, const Call& call, const Value* output,
                                bool& read_unspecified) const;
  bool has_read_unspecified() const { return has_read_unspecified_; }
  std::string describe(const Value& state) const;

 private:
  void add(const civl::Procedure& procedure);
  Value starting_state(const Value& start);
  [[noreturn]] void raise(const Fault& fault) const;

  std::unique_ptr<civl::Program> program_;
  Compiler compiler_;
  JsonForms forms_;
  std::vector<const JsonForm*> globals_;
  std::deque<Entry> entries_;
  std::unordered_map<Value, const Entry*> by_name_;
  Value initial_;
  mutable std::atomic<bool> has_read_unspecified_ = false;  // In any step so far.
};

}  // namespace seriatim::actions
