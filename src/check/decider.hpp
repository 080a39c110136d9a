#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "check/meter.hpp"
#include "check/object.hpp"
#include "check/search/search.hpp"

namespace seriatim::checking {

// Decides one task, a round at a time, so that partitions can take turns. The first round settles
// what is easy. Each later one gives twice the effort to the exact search, and as much to looser
// or stricter searches, which can give only one of the two verdicts but may give it far sooner.
class Decider {
 public:
  // All three must outlive it. `expect_hard` skips the attempts that only pay on easy tasks.
  Decider(Object& object, const Task& task, Meter& meter, bool expect_hard = false);

  // Whether the task is now decided.
  bool advance();
  // While it is undecided, `order` is the longest partial linearization so far.
  Decision conclude();
  Index returns_passed() const { return exact_ ? exact_->returns_passed() : 0; }

 private:
  void first_round();
  void later_round();
  bool ask_monitor();
  bool run_exact(std::uint64_t steps, std::uint64_t patience = ~std::uint64_t{0});
  bool ask_rival();
  bool confirm_in_haste();
  std::vector<Scope> windows() const;
  bool refute_in_window();
  bool refute_by_reuse();

  Object& object_;
  const Task& task_;
  Meter& meter_;
  bool expect_hard_;
  Decision decision_;
  std::uint64_t effort_ = 0;
  bool has_unfinished_ = false;
  std::unique_ptr<Machine> machine_;
  std::optional<Search> exact_;
  std::unique_ptr<Solver> rival_;
  std::optional<Search> hasty_;
  Index lifetime_ = 8;
  bool haste_is_useless_ = false;
  std::optional<Search> reusing_;
  bool reuse_is_useless_ = false;
};

}  // namespace seriatim::checking
