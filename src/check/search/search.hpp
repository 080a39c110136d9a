#pragma once

#include <cstdint>
#include <vector>

#include "check/meter.hpp"
#include "check/search/dead_ends.hpp"
#include "check/search/layout.hpp"
#include "check/search/machine.hpp"
#include "check/search/unfinished.hpp"

namespace seriatim::checking {

// A depth-first search for a linearization, which can be paused and resumed.
class Search {
 public:
  Search(const Task& task, Machine& machine, Meter& meter, const Scope& scope = {});

  // Works for about `steps`, or until it has taken `patience` of them without getting any further.
  Verdict run(std::uint64_t steps, std::uint64_t patience = ~std::uint64_t{0});

  // The linearization if there is one; otherwise the order that got furthest.
  std::vector<Index> order();
  // The operation whose return has not been got past.
  Index stuck() const { return layout_.returns[furthest_]; }
  Index returns_passed() const { return furthest_; }

 private:
  // The moves from a configuration are worked out in these batches, the likeliest first.
  enum class Stage : std::uint8_t { frontier, others, unfinished, exhausted };

  struct Choice {
    Index op;                      // `none` leaves out the frontier, which must not be owed.
    Index unfinished_kind = none;  // If it never returned.
    State state;
  };

  struct Frame {
    State state;
    Unfinished::Kinds scarce = 0;
    Index due;
    Index trail_size;
    Index uses_depth;
    Index choices_begin;  // Its untried choices lie above this, the next on top.
    Index op;             // The move that led here.
    // The lowest frame that a cycle from here led back to. Until that one fails, so may not this.
    Index leans_on = none;
    Stage stage = Stage::frontier;
    // It follows an overwrite that nothing has observed. Overwriting again, or moving on, would be
    // no better than doing so without that first overwrite.
    bool idle = false;
  };

  static constexpr Index hidden_flag = Index{1} << 31;

  std::span<Word> owed() { return {masks_.data(), words_}; }
  std::span<Word> usable() { return {masks_.data() + words_, words_}; }
  std::span<const Word> masks_of(std::size_t frame) const;
  Configuration configuration() const { return {due_, state_, masks_}; }
  void set_frontier();
  bool step(State state, Index op);

  void start();
  void make(const Choice& choice);
  bool take_reads();
  void try_as_read(Index slot);
  void cover();
  void advance_frontier();
  void call(Index op);
  void enter(Index op, bool idle);
  void forget();
  bool closes_cycle();
  std::size_t hash();
  void restore();
  void fail();

  void plan(Frame& frame);
  void plan_frontier(const Frame& frame);
  void plan_others();
  void plan_unfinished(Frame& frame);
  void offer(Index op, Index unfinished_kind = none);
  void sort_choices(const Frame& frame);

  Machine& machine_;
  Meter& meter_;
  Scope scope_;
  Layout layout_;
  std::size_t words_;
  Unfinished unfinished_;
  DeadEnds dead_ends_;
  std::vector<State> starts_;  // Those still to try.
  State start_ = 0;

  // The present configuration. It is the top frame's, unless `moved_`.
  State state_ = 0;
  Index due_ = 0;
  Index called_ = 0;
  std::vector<Word> masks_;
  std::vector<Index> occupant_;
  View view_;
  bool moved_ = false;
  // The order so far. A flagged operation has no lasting effect there, and moves if taken later.
  std::vector<Index> trail_;

  std::vector<Frame> frames_;
  std::vector<Word> frame_masks_;
  std::vector<Choice> choices_;
  Index forget_at_ = none;  // How many returns will lie behind when it next forgets.
  bool has_forgotten_ = false;
  std::vector<State> next_;
  std::vector<Index> candidates_;
  std::vector<Choice> deferred_;

  Index furthest_ = 0;
  std::uint64_t spent_at_furthest_ = 0;
  Index dead_ends_below_ = 0;  // No dead end has this many returns behind it.
  std::vector<Index> best_trail_;
  std::size_t trail_agrees_ = 0;  // With best_trail_, up to here.
};

}  // namespace seriatim::checking
