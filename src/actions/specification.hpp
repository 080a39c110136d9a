#pragma once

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
  std::vector<Value> successors(const Value& state, const Call& call, const Value* output) const;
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
};

}  // namespace seriatim::actions
