#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "seriatim/detail/defaults.hpp"
#include "seriatim/detail/subject.hpp"

namespace seriatim::detail {

// Presents a user's model, whichever of the optional members it has, as a Subject.
template <class Model>
class Adapter final : public Subject {
  using State = typename Model::State;
  using Input = typename Model::Input;
  using Output = typename Model::Output;

  static constexpr bool has_apply =
      requires(const Model& m, State& state, const Input& input) { m.apply(state, input); };
  static constexpr bool has_step = requires(const Model& m, State& state, const Input& input,
                                            const Output* output) { m.step(state, input, output); };
  static constexpr bool has_successors =
      requires(const Model& m, const State& state, const Input& input, const Output* output) {
        m.successors(state, input, output);
      };
  static_assert(has_apply || has_step || has_successors,
                "a model needs one of these, as a const or static member: "
                "Output apply(State&, const Input&); "
                "bool step(State&, const Input&, const Output*); "
                "std::vector<State> successors(const State&, const Input&, const Output*)");

 public:
  Adapter(const Model& model, const History<Input, Output>& history)
      : model_(model), history_(history) {
    if (history.size() >= Index{1} << 31) throw HistoryError("over two billion operations");
  }

  Index size() const override { return static_cast<Index>(history_.size()); }
  Interval interval(Index i) const override { return {history_[i].call, history_[i].ret}; }
  void intervals(std::span<const Index> operations, Interval* out) const override {
    for (const Index i : operations) *out++ = interval(i);
  }
  Origin origin(Index i) const override {
    return {history_[i].process, history_[i].metadata, history_[i].line};
  }

  std::vector<Index> partition() const override {
    std::vector<Index> parts;
    if constexpr (requires { model_.key(input(0)); }) {
      std::vector<std::remove_cvref_t<decltype(model_.key(input(0)))>> keys;
      Numbering numbering;
      for (Index i = 0; i < size(); ++i) {
        const auto& key = model_.key(input(i));
        if (keys.size() == 1 && keys[0] == key) continue;
        const Index part =
            numbering.number(default_hash(key), [&](Index known) { return keys[known] == key; });
        if (part == keys.size()) keys.push_back(key);
        if (part == 0) continue;
        parts.resize(size());
        parts[i] = part;
      }
    }
    return parts;
  }

  Hints hints(Index i) const override {
    Hints hints;
    if constexpr (requires { model_.read_only(input(i), output(i)); }) {
      hints.read_only = model_.read_only(input(i), output(i));
    }
    if constexpr (requires { model_.overwrites(input(i), output(i)); }) {
      hints.always_legal = hints.overwrites = model_.overwrites(input(i), output(i));
    }
    return hints;
  }

  bool interchangeable(Index a, Index b) const override {
    if constexpr (requires { model_.interchangeable(input(a), input(b)); }) {
      if (!model_.interchangeable(input(a), input(b))) return false;
      return output(a) && output(b) ? *output(a) == *output(b) : output(a) == output(b);
    } else {
      return false;
    }
  }

  std::string describe(Index i) const override {
    if constexpr (requires { model_.describe(input(i), output(i)); }) {
      return model_.describe(input(i), output(i));
    } else {
      std::string text = default_description(input(i));
      if (text.empty()) text = "operation";
      const std::string result = output(i) ? default_description(*output(i)) : "";
      return result.empty() ? text : text + " → " + result;
    }
  }

  std::string describe_key(Index i) const override {
    if constexpr (requires { model_.key(input(i)); }) {
      std::string text = default_description(model_.key(input(i)));
      return text == "null" ? "" : text;
    } else {
      return "";
    }
  }

  std::unique_ptr<Replay> replay() const override {
    if constexpr (has_apply || has_step) {
      return std::make_unique<OneStateReplay>(*this);
    } else {
      return std::make_unique<ManyStateReplay>(*this);
    }
  }

  std::unique_ptr<StateSpace> state_space() const override {
    return std::make_unique<NumberedStates>(*this);
  }

  std::shared_ptr<const Specialist> specialist() const override {
    if constexpr (requires { model_.specialist(history_); }) {
      return model_.specialist(history_);
    } else {
      return nullptr;
    }
  }

 private:
  const Input& input(Index i) const { return history_[i].input; }
  const Output* output(Index i) const {
    return history_[i].returned() ? &history_[i].output : nullptr;
  }

  State initial() const {
    if constexpr (requires { model_.initial(); }) {
      return model_.initial();
    } else {
      return State{};
    }
  }

  bool step(State& state, Index i) const {
    if constexpr (has_step) {
      return model_.step(state, input(i), output(i));
    } else {
      const Output result = model_.apply(state, input(i));
      return !output(i) || result == *output(i);
    }
  }

  std::size_t hash(const State& state) const {
    if constexpr (requires { model_.hash(state); }) {
      return mix(1, model_.hash(state));
    } else {
      return default_hash(state);
    }
  }

  std::string describe_state(const State& state) const {
    if constexpr (requires { model_.describe(state); }) {
      return model_.describe(state);
    } else {
      return default_description(state);
    }
  }

  class OneStateReplay final : public Replay {
   public:
    explicit OneStateReplay(const Adapter& adapter)
        : adapter_(adapter), state_(adapter.initial()) {}
    std::unique_ptr<Replay> clone() const override {
      return std::make_unique<OneStateReplay>(*this);
    }
    bool step(Index i) override { return adapter_.step(state_, i); }
    std::string describe_state() const override { return adapter_.describe_state(state_); }

   private:
    const Adapter& adapter_;
    State state_;
  };

  class ManyStateReplay final : public Replay {
   public:
    explicit ManyStateReplay(const Adapter& adapter)
        : adapter_(adapter), states_(1, adapter.initial()) {}
    std::unique_ptr<Replay> clone() const override {
      return std::make_unique<ManyStateReplay>(*this);
    }
    bool step(Index i) override {
      constexpr std::size_t most_followed = 64;
      std::vector<State> next;
      Numbering seen;
      for (const State& state : states_) {
        if (next.size() >= most_followed) break;
        for (auto&& after :
             adapter_.model_.successors(state, adapter_.input(i), adapter_.output(i))) {
          const auto is_it = [&](Index known) { return next[known] == after; };
          if (seen.number(adapter_.hash(after), is_it) == next.size()) next.push_back(after);
        }
      }
      states_ = std::move(next);
      return !states_.empty();
    }
    std::string describe_state() const override {
      constexpr std::size_t most_shown = 4;
      std::string text;
      for (std::size_t i = 0; i < std::min(states_.size(), most_shown); ++i) {
        text += (i > 0 ? " or " : "") + adapter_.describe_state(states_[i]);
      }
      return states_.size() > most_shown ? text + " or …" : text;
    }

   private:
    const Adapter& adapter_;
    std::vector<State> states_;
  };

  class NumberedStates final : public StateSpace {
   public:
    explicit NumberedStates(const Adapter& adapter)
        : adapter_(adapter), scratch_(adapter.initial()) {
      number(scratch_, 0);
    }
    void step(std::uint64_t state, Index i, Index bucket,
              std::vector<std::uint64_t>& next) override {
      const State& before = states_[state];
      const auto add = [&](const State& after) {
        next.push_back(after == before ? state : number(after, bucket));
      };
      if constexpr (has_successors) {
        for (auto&& after :
             adapter_.model_.successors(before, adapter_.input(i), adapter_.output(i))) {
          add(after);
        }
      } else {
        scratch_ = before;
        if (adapter_.step(scratch_, i)) add(scratch_);
      }
    }
    std::size_t size() const override { return states_.size(); }

   private:
    Index number(const State& state, Index bucket) {
      const std::size_t hash = adapter_.hash(state);
      const Index number = numbering_.number(hash != 0 ? hash : bucket,
                                             [&](Index known) { return states_[known] == state; });
      if (number == states_.size()) states_.push_back(state);
      return number;
    }

    const Adapter& adapter_;
    State scratch_;  // Assigning to it reuses its memory.
    std::deque<State> states_;
    Numbering numbering_;
  };

  const Model& model_;
  const History<Input, Output>& history_;
};

}  // namespace seriatim::detail
