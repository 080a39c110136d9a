// Wing and Gong's backtracking search, with the memory of failures that Lowe added ("Testing for
// linearizability", 2017). It departs from them as follows; plan.cpp has the choice of moves.
//
// - A configuration is a frontier and a few words, not a bit for every operation.
// - A legal read-only operation is taken at once: nothing is lost, since it changes nothing.
// - An overwrite covers the open operations that are always legal: each could have happened unseen
//   just before it, so it is no longer owed, yet stays usable. This makes one configuration of what
//   would be one for each subset of the concurrent writes.
// - Likewise an operation that is legal and changes nothing now is no longer owed, yet stays
//   usable. This does for a model with no hints nearly what `read_only` would.
// - Only failures are stored, and each rules out all configurations that are no better.
// - It forgets how to undo what lies far behind, so a long history needs little more memory than
//   its order. If it then runs out of choices, it starts again and forgets nothing.
#include "check/search/search.hpp"

#include <algorithm>

namespace seriatim::checking {

Search::Search(const Task& task, Machine& machine, Meter& meter, const Scope& scope)
    : machine_(machine),
      meter_(meter),
      scope_(scope),
      layout_(task, machine.traits, scope),
      words_((layout_.slots + 63) / 64),
      unfinished_(layout_.unfinished, machine.traits),
      dead_ends_(words_),
      starts_(scope.from == 0 || scope.starts_with_overwrite ? std::vector{machine.initial}
                                                             : machine.all_states(scope.from)),
      masks_(2 * words_),
      occupant_(layout_.slots, none),
      view_{.owed = owed(), .occupant = occupant_} {
  make_room(trail_, layout_.returns.size());
  // A machine that completes its order needs every move.
  if (!machine.completes) forget_at_ = 2 * scope.memory;
  make_room(frames_, std::min<std::size_t>(layout_.returns.size(), forget_at_) + 1);
  make_room(frame_masks_, frames_.capacity() * std::min<std::size_t>(masks_.size(), 4));
  meter.spend(task.size() / 4);
}

Verdict Search::run(std::uint64_t steps, std::uint64_t patience) {
  const std::uint64_t begun = spent_at_furthest_ = meter_.spent();
  while (due_ < layout_.goal) {
    if (frames_.empty()) {
      if (std::exchange(has_forgotten_, false)) {
        forget_at_ = none;
      } else if (starts_.empty()) {
        return Verdict::violated;
      } else {
        start_ = starts_.back();
        starts_.pop_back();
      }
      start();
      continue;
    }
    if (meter_.spent() - begun > steps || meter_.spent() - spent_at_furthest_ > patience) {
      return Verdict::unknown;
    }
    if (moved_) restore();
    Frame& frame = frames_.back();
    if (choices_.size() > frame.choices_begin) {
      const Choice choice = choices_.back();
      choices_.pop_back();
      make(choice);
    } else if (frame.stage != Stage::exhausted) {
      plan(frame);
    } else {
      fail();
    }
  }
  return Verdict::holds;
}

bool Search::step(State state, Index op) {
  meter_.spend();
  next_.clear();
  machine_.step(state, op, view_, next_);
  return !next_.empty();
}

void Search::set_frontier() {
  view_.frontier = layout_.returns[due_];
  view_.now = layout_.ops[view_.frontier].last;
}

void Search::start() {
  state_ = start_;
  due_ = called_ = 0;
  std::ranges::fill(masks_, 0);
  trail_.clear();
  trail_agrees_ = 0;
  unfinished_.undo_to(0);
  advance_frontier();
  enter(none, false);
}

void Search::make(const Choice& choice) {
  meter_.spend();
  moved_ = true;
  const Index due_before = due_;
  const Index slot = layout_.ops[choice.op == none ? view_.frontier : choice.op].slot;
  if (slot != none) {
    clear(owed(), slot);
    clear(usable(), slot);
  } else if (!scope_.reuse_unfinished) {
    unfinished_.use(choice.unfinished_kind);
  }
  bool unobserved = false;
  if (choice.op != none) {
    const Traits& traits = machine_.traits[choice.op];
    unobserved = traits.overwrites && traits.coverable;
    if (traits.overwrites) cover();
    trail_.push_back(choice.op);
    if (std::exchange(state_, choice.state) != choice.state && take_reads()) unobserved = false;
  }
  advance_frontier();
  enter(choice.op, unobserved && due_ == due_before);
}

void Search::cover() {
  for_each_bit(owed(), [&](Index slot) {
    if (!machine_.traits[occupant_[slot]].coverable) return;
    clear(owed(), slot);
    trail_.push_back(occupant_[slot] | hidden_flag);
  });
}

bool Search::take_reads() {
  const std::size_t before = trail_.size();
  for (std::size_t word = 0; word < words_; ++word) {
    const Word reads = owed()[word] & (machine_.has_unmarked_reads ? ~Word{0} : ~usable()[word]);
    for_each_bit({&reads, 1}, [&](Index bit) { try_as_read(static_cast<Index>(word * 64 + bit)); });
  }
  return trail_.size() > before;
}

void Search::try_as_read(Index slot) {
  const Index op = occupant_[slot];
  if (!step(state_, op)) return;
  const bool stays_usable = test(usable(), slot);
  if (stays_usable && std::ranges::find(next_, state_) == next_.end()) return;
  clear(owed(), slot);
  trail_.push_back(stays_usable ? op | hidden_flag : op);
}

void Search::advance_frontier() {
  for (; due_ < layout_.goal; ++due_) {
    set_frontier();
    while (called_ <= view_.now) call(called_++);
    const Index slot = layout_.ops[view_.frontier].slot;
    if (test(owed(), slot) || test(usable(), slot)) return;
  }
}

void Search::call(Index op) {
  const Layout::Op& placed = layout_.ops[op];
  if (placed.slot == none) return;
  occupant_[placed.slot] = op;
  const bool read_only = machine_.traits[op].read_only;
  if (!read_only) set(usable(), placed.slot);
  if (!placed.required) return;
  set(owed(), placed.slot);
  if (read_only || machine_.has_unmarked_reads) try_as_read(placed.slot);
}

// Makes the present configuration the top frame, unless it is known to lead nowhere.
void Search::enter(Index op, bool idle) {
  if (due_ > furthest_) {
    furthest_ = due_;
    spent_at_furthest_ = meter_.spent();
  }
  if (due_ < layout_.goal && op != none && layout_.ops[op].slot == none && closes_cycle()) return;
  if (due_ < dead_ends_below_) {
    std::size_t work = 0;
    const auto scarce = dead_ends_.find(hash(), configuration(), unfinished_, work);
    meter_.spend(work / 4);
    if (scarce) {
      if (!frames_.empty()) frames_.back().scarce |= *scarce;
      return;
    }
  }
  frames_.push_back({.state = state_,
                     .due = due_,
                     .trail_size = static_cast<Index>(trail_.size()),
                     .uses_depth = unfinished_.depth(),
                     .choices_begin = static_cast<Index>(choices_.size()),
                     .op = op,
                     .idle = idle});
  for (const Word word : masks_) frame_masks_.push_back(word);
  moved_ = false;
  if (due_ >= forget_at_) forget();
}

// Cycles stay among frames with one frontier, so none reaches across the cut.
void Search::forget() {
  forget_at_ = due_ + scope_.memory;
  const auto kept = std::ranges::lower_bound(frames_, due_ - scope_.memory, {}, &Frame::due);
  const auto count = static_cast<Index>(kept - frames_.begin());
  const Index choices = kept->choices_begin;
  frames_.erase(frames_.begin(), kept);
  frame_masks_.erase(frame_masks_.begin(), frame_masks_.begin() + count * std::ssize(masks_));
  choices_.erase(choices_.begin(), choices_.begin() + choices);
  for (Frame& frame : frames_) {
    frame.choices_begin -= choices;
    if (frame.leans_on != none) frame.leans_on -= count;
  }
  dead_ends_ = DeadEnds(words_);
  has_forgotten_ |= count > 0;
}

std::span<const Word> Search::masks_of(std::size_t frame) const {
  return std::span(frame_masks_).subspan(frame * masks_.size(), masks_.size());
}

// Whether unfinished operations alone have led back to a configuration on the stack.
bool Search::closes_cycle() {
  for (auto i = static_cast<Index>(frames_.size()); i-- > 0;) {
    if ((frames_.size() - i) % 4 == 0) meter_.spend();
    if (frames_[i].due != due_ || !std::ranges::equal(masks_of(i), masks_)) return false;
    if (frames_[i].state != state_) continue;
    frames_.back().leans_on = std::min(frames_.back().leans_on, i);
    return true;
  }
  return false;
}

// Of two comparable configurations, both or neither owe an operation that only taking can settle.
std::size_t Search::hash() {
  std::size_t hash = detail::mix(detail::mix(1, due_), state_);
  for (std::size_t word = 0; word < words_; ++word) {
    const Word changers = owed()[word] & usable()[word];
    Word rigid = 0;
    for_each_bit({&changers, 1}, [&](Index bit) {
      rigid |= Word{!machine_.traits[occupant_[word * 64 + bit]].coverable} << bit;
    });
    hash = detail::mix(hash, rigid);
  }
  return hash;
}

void Search::restore() {
  const Frame& frame = frames_.back();
  state_ = frame.state;
  due_ = frame.due;
  std::ranges::copy(masks_of(frames_.size() - 1), masks_.begin());
  trail_.resize(frame.trail_size);
  trail_agrees_ = std::min(trail_agrees_, trail_.size());
  unfinished_.undo_to(frame.uses_depth);
  set_frontier();
  while (called_ > view_.now + 1) {
    const Layout::Op& placed = layout_.ops[--called_];
    if (placed.slot != none) occupant_[placed.slot] = placed.previous;
  }
  moved_ = false;
}

void Search::fail() {
  const Frame frame = frames_.back();
  const auto depth = static_cast<Index>(frames_.size() - 1);
  if (!frame.idle) {
    if (due_ >= dead_ends_below_) {
      dead_ends_below_ = due_ + 1;
      best_trail_.resize(trail_agrees_);
      best_trail_.insert(best_trail_.end(), trail_.begin() + std::ssize(best_trail_), trail_.end());
      trail_agrees_ = trail_.size();
    }
    const Unfinished::Kinds scarce = frame.leans_on < depth ? ~Word{0} : frame.scarce;
    dead_ends_.add(hash(), configuration(), unfinished_.uses(), scarce);
  }
  frames_.pop_back();
  frame_masks_.resize(frame_masks_.size() - masks_.size());
  moved_ = true;
  if (frames_.empty()) return;
  frames_.back().scarce |= frame.scarce;
  frames_.back().leans_on = std::min(frames_.back().leans_on, frame.leans_on);
}

std::vector<Index> Search::order() {
  const bool finished = due_ >= layout_.goal;
  if (machine_.completes) {
    if (!finished) return {};
    std::vector<Move> moves;
    for (const Frame& frame : frames_) {
      if (frame.op != none) moves.push_back({frame.op, frame.state});
    }
    return machine_.complete(moves);
  }
  const std::vector<Index>& trail = finished || best_trail_.empty() ? trail_ : best_trail_;
  // No branches: whether an entry is flagged is as good as random.
  std::vector<std::uint8_t> taken(layout_.ops.size());
  for (const Index entry : trail) taken[entry & ~hidden_flag] |= entry < hidden_flag;
  std::vector<Index> order = filled<Index>(trail.size());
  std::size_t size = 0;
  for (const Index entry : trail) {
    order[size] = entry & ~hidden_flag;
    size += entry / hidden_flag * taken[entry & ~hidden_flag] == 0;
  }
  order.resize(size);
  return order;
}

}  // namespace seriatim::checking
