#pragma once

#include <span>
#include <vector>

#include "actions/bounds.hpp"
#include "actions/compiler.hpp"

namespace seriatim::actions {

// One atomic action, compiled. A state is an array of the globals' values.
class Action {
 public:
  struct Outcome {
    Value state;
    Value first_result;
  };

  struct Instruction {
    enum class Kind { assign, require, choose, branch, jump };

    Kind kind;
    civl::Span where = {};
    std::vector<std::pair<Slot, Code>> assignments = {};  // All at once.
    Code condition = nullptr;                             // A branch with none goes both ways.
    Choices choices = {};
    std::size_t target = 0;  // Of a jump, or of a branch whose condition is false.
  };

  // Throws Fault.
  Action(Compiler& compiler, const civl::Program& program, const civl::Procedure& action);

  // A frame in the state, in which the caller sets the inputs and any results that were observed.
  Frame frame_in(const Value& state) const;
  Slot input(std::size_t i) const { return globals_ + i; }
  Slot observed(std::size_t i) const { return globals_ + inputs_ + outputs_ + i; }

  // Appends the outcome of each path that passes every `assert` and `assume`, and returns what was
  // observed. Throws Fault.
  void run(Frame& frame, const Value& state, std::vector<Outcome>& outcomes,
           std::size_t from = 0) const;

  bool is_read_only() const { return read_only_; }
  // Whether it is always legal, and leaves a state that depends only on its inputs.
  bool overwrites() const { return overwrites_; }

 private:
  Slot result(std::size_t i) const { return globals_ + inputs_ + i; }
  void finish(Frame& frame, const Value& state, std::vector<Outcome>& outcomes) const;

  std::size_t globals_;
  std::size_t inputs_;
  std::size_t outputs_;
  std::size_t frame_size_ = 0;
  std::vector<Instruction> code_;
  bool read_only_ = true;
  bool overwrites_ = false;
};

}  // namespace seriatim::actions
