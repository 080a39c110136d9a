#include "check/decider.hpp"

#include <algorithm>

namespace seriatim::checking {
namespace {

// An easy history costs a few steps for each operation, and never stalls for long.
constexpr std::uint64_t easy_steps_per_operation = 40;
constexpr std::uint64_t easy_patience = 150;
constexpr std::uint64_t least_effort = 500;
constexpr std::uint64_t greatest_effort = 1 << 26;
constexpr Index shortest_window = 8;
// A rival does not backtrack, so its work is never wasted.
constexpr std::uint64_t rival_share = 4;

}  // namespace

Decider::Decider(Object& object, const Task& task, Meter& meter, bool expect_hard)
    : object_(object), task_(task), meter_(meter), expect_hard_(expect_hard) {}

bool Decider::advance() {
  if (effort_ == 0) {
    effort_ = least_effort + 8 * std::uint64_t{task_.size()};
    first_round();
  } else {
    later_round();
    if (effort_ < greatest_effort) effort_ *= 2;
  }
  return decision_.verdict != Verdict::unknown;
}

Decision Decider::conclude() {
  if (decision_.verdict != Verdict::holds && exact_) decision_.order = exact_->order();
  return std::move(decision_);
}

void Decider::first_round() {
  if (!expect_hard_ && !object_.monitor_first()) {
    machine_ = object_.machine(task_);
    exact_.emplace(task_, *machine_, meter_);
    const std::uint64_t patience = easy_patience + task_.size() / 8;
    if (run_exact(least_effort + easy_steps_per_operation * task_.size(), patience)) return;
  }
  if (ask_monitor()) return;
  if (std::unique_ptr<Machine> refined = object_.refined_machine(task_, meter_)) {
    exact_.reset();
    machine_ = std::move(refined);
  }
  if (!machine_) machine_ = object_.machine(task_);
  if (!exact_) exact_.emplace(task_, *machine_, meter_);
  has_unfinished_ = std::ranges::count(task_.last, none) > 0;
  haste_is_useless_ = reuse_is_useless_ = machine_->completes || !has_unfinished_;
  rival_ = object_.rival(task_, meter_);
  run_exact(effort_, effort_ / 4);
}

void Decider::later_round() {
  const Index before = exact_->returns_passed();
  if (run_exact(effort_)) return;
  // While the exact search is getting on well, there is no sign of anything to refute.
  if (exact_->returns_passed() - before > task_.size() / 8) return;
  if (!ask_rival() && !confirm_in_haste() && !refute_in_window()) refute_by_reuse();
}

bool Decider::ask_monitor() {
  meter_.spend(task_.size());
  decision_ = object_.monitor(task_);
  return decision_.verdict != Verdict::unknown;
}

bool Decider::ask_rival() {
  if (rival_) decision_ = rival_->run(rival_share * effort_);
  return decision_.verdict != Verdict::unknown;
}

// Most unfinished operations take effect soon or never. Assuming so keeps them from piling up.
bool Decider::confirm_in_haste() {
  for (const std::uint64_t begun = meter_.spent();
       !haste_is_useless_ && meter_.spent() - begun < effort_;) {
    if (!hasty_) hasty_.emplace(task_, *machine_, meter_, Scope{.lifetime = lifetime_});
    const Verdict verdict = hasty_->run(effort_);
    if (verdict == Verdict::holds) {
      decision_ = {verdict, hasty_->order()};
      return true;
    }
    if (verdict == Verdict::unknown) break;
    hasty_.reset();
    lifetime_ *= 2;
    haste_is_useless_ = lifetime_ >= task_.size() / 2;
  }
  return false;
}

bool Decider::run_exact(std::uint64_t steps, std::uint64_t patience) {
  decision_.verdict = exact_->run(steps, patience);
  if (decision_.verdict == Verdict::holds) decision_.order = exact_->order();
  if (decision_.verdict == Verdict::violated) decision_.stuck = exact_->stuck();
  return decision_.verdict != Verdict::unknown;
}

// Ever longer stretches that end just after the point where the exact search is stuck. If the
// states are too many to start from each, a stretch starts at an overwrite, where any one will do.
std::vector<Scope> Decider::windows() const {
  const Index stuck = exact_->stuck();
  const Index stuck_at = std::min(task_.last[stuck], task_.size() - 1);
  std::vector<Scope> scopes;
  if (!machine_->all_states(stuck_at).empty()) {
    for (Index length = shortest_window; length < stuck_at; length *= 2) {
      scopes.push_back({.from = stuck_at - length, .until = stuck_at + length / 2});
    }
    return scopes;
  }
  for (Index op = stuck, passed = 0; op-- > 1;) {
    if (!task_.required[op] || !machine_->traits[op].overwrites || task_.last[op] >= stuck)
      continue;
    if (!std::has_single_bit(++passed)) continue;
    scopes.push_back({.from = op, .until = stuck_at + passed, .starts_with_overwrite = true});
  }
  return scopes;
}

// Most violations are local: the stretch just before the point where the exact search is stuck is
// impossible from any state. Showing that saves exhausting all that came before it. Each length of
// stretch is tried first with unfinished operations reusable, which is far cheaper.
bool Decider::refute_in_window() {
  const std::uint64_t begun = meter_.spent();
  for (Scope scope : windows()) {
    for (const bool reuse : {true, false}) {
      if (meter_.spent() - begun > effort_) return false;
      if (reuse && !has_unfinished_) continue;
      scope.reuse_unfinished = reuse;
      const std::uint64_t steps = reuse || !has_unfinished_ ? effort_ : effort_ / 8;
      if (Search(task_, *machine_, meter_, scope).run(steps) != Verdict::violated) continue;
      decision_ = {.verdict = Verdict::violated, .stuck = exact_->stuck()};
      return true;
    }
  }
  return false;
}

// If it fails even when each unfinished operation may happen again and again, there is no need to
// try every way of spending them.
bool Decider::refute_by_reuse() {
  if (reuse_is_useless_) return false;
  if (!reusing_) reusing_.emplace(task_, *machine_, meter_, Scope{.reuse_unfinished = true});
  const Verdict verdict = reusing_->run(effort_);
  if (verdict == Verdict::holds) {
    reusing_.reset();
    reuse_is_useless_ = true;
  }
  if (verdict != Verdict::violated) return false;
  decision_ = {.verdict = verdict, .stuck = exact_->stuck()};
  return true;
}

}  // namespace seriatim::checking
