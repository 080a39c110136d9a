#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "seriatim/explore.h"
#include "seriatim/explore_options.hpp"
#include "seriatim/verdict.hpp"

// Link to seriatim::explore, or compile with seriatim-c++. A program needs none of this to be
// explored.
namespace seriatim {

struct Exploration {
  Verdict verdict = Verdict::unknown;
  // Of the worst finding, if there is one: "assertion", "data-race", "deadlock" and so on. It is
  // "bounded" if sampling or a preemption bound found nothing, and "limit" if time or memory ran
  // out.
  std::string kind = {};
  std::string message = {};
  std::string replay = {};  // For ExploreOptions::replay.
  std::uint64_t executions = 0;
  std::uint64_t blocked = 0;
  std::map<std::string, std::uint64_t> outcomes = {};  // How many executions gave each.
  double seconds = 0;
  std::string text = {};  // The whole report, as `seriatim explore` prints it.

  bool holds() const { return verdict == Verdict::holds; }
};

// Runs every execution of `test`, in a child process: nothing that it writes reaches the caller.
Exploration explore(const std::function<void()>& test, const ExploreOptions& options = {});

// The rest is for the code that is being explored.

// Discards the execution unless the condition is true.
inline void assume(bool condition) { seriatim_assume(condition); }

// A number below `count`, which is at most 65,535. Each is explored.
inline unsigned choose(unsigned count) { return seriatim_choose(count); }

// Adds a text to Exploration::outcomes, if this execution completes.
inline void outcome(std::string_view text) { seriatim_outcome(text.data(), text.size()); }

// Calls `check` once the threads that the caller has started, and those that they have, have ended.
template <class Check>
void final_check(Check&& check) {
  seriatim_await_threads();
  check();
}

// Runs `body` on `count` threads and joins them. It must not depend on which of them it runs on: of
// the executions that differ only in which took its first step first, one is explored.
template <class Body>
void run_interchangeable(unsigned count, Body body) {
  const auto call = [](void* function) -> void* {
    std::as_const (*static_cast<Body*>(function))();
    return nullptr;
  };
  seriatim_run_interchangeable(count, call, &body);
}

// While it lives, `holds` must return true after every step of every thread. Every interleaving is
// then run, and not one for each execution graph, so keep the test small.
template <class Predicate>
class [[nodiscard]] Invariant {
 public:
  explicit Invariant(Predicate holds) : holds_(std::move(holds)) {
    seriatim_add_invariant(
        [](void* self) -> int { return static_cast<Invariant*>(self)->holds_() ? 1 : 0; }, this);
  }
  Invariant(const Invariant&) = delete;
  Invariant& operator=(const Invariant&) = delete;
  ~Invariant() { seriatim_remove_invariant(this); }

 private:
  Predicate holds_;
};

// A point in a thread. It means something only in the execution that made it.
enum class Mark : unsigned {};

// A step of the calling thread that orders nothing. A failure's trace shows its label, unless
// empty.
inline Mark mark(std::string_view label) { return Mark{seriatim_mark(label.data(), label.size())}; }

// Whether synchronisation orders two marks.
inline bool happens_before(Mark earlier, Mark later) {
  return seriatim_happens_before(static_cast<unsigned>(earlier), static_cast<unsigned>(later)) != 0;
}

// Whether program order, reads-from, coherence and from-reads lead from one mark to another, so
// that every interleaving of this execution has them in that order. Ask in a final check. Questions
// in a row about the same `later` share their work.
inline bool always_before(Mark earlier, Mark later) {
  return seriatim_always_before(static_cast<unsigned>(earlier), static_cast<unsigned>(later)) != 0;
}

// Ends the execution with a finding. `details` is printed above the interleaving, which keeps each
// pair of marks in `order` in that order if it can.
[[noreturn]] inline void fail(const std::string& kind, const std::string& message,
                              const std::string& details = {},
                              const std::vector<std::pair<Mark, Mark>>& order = {}) {
  std::vector<unsigned> marks;
  for (const auto& [earlier, later] : order) {
    marks.insert(marks.end(), {static_cast<unsigned>(earlier), static_cast<unsigned>(later)});
  }
  seriatim_fail(kind.c_str(), message.c_str(), details.c_str(), marks.data(), order.size());
}

}  // namespace seriatim
