// Holds the whole engine, and each of its parts alone, against brute force on seeded random
// histories. SERIATIM_TRIALS=100000 makes a longer hunt of it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

#include "check/cell.hpp"
#include "check/object.hpp"
#include "check/reference.hpp"
#include "check/search/search.hpp"
#include "check/validate.hpp"
#include "seriatim/history_file.hpp"
#include "seriatim/models.hpp"

namespace seriatim::checking {
namespace {

constexpr std::uint64_t unlimited = ~std::uint64_t{0};

struct Trial {
  Trial(const std::string& name, unsigned seed, int most_operations)
      : name(name),
        random(seed),
        shape(reference::random_shape(name, most_operations, random)),
        history(reference::generate(name, shape, random)),
        model(built_in_model(name, shape.start)),
        subject(model.bind(history)) {}

  bool allows(const std::vector<bool>& required) const {
    return reference::is_linearizable(name, shape.start, history, required);
  }
  bool allows_only(std::span<const Index> ids) const {
    std::vector<bool> required(history.size());
    for (const Index id : ids) required[id] = true;
    return allows(required);
  }
  std::string text() const {
    return "start " + shape.start.to_json() + '\n' + to_json_lines(history);
  }

  std::string name;
  std::mt19937 random;
  reference::Shape shape;
  History<> history;
  AnyModel model;
  std::unique_ptr<Subject> subject;
};

// One partition of a trial, with all or some of its operations required.
class Part {
 public:
  Part(Trial& trial, bool loosen) : trial_(trial), specialist_(trial.subject->specialist()) {
    const std::vector<Index> part_of = partition_of(*trial.subject, specialist_.get());
    for (Index id = 0; id < trial.history.size(); ++id) {
      if (part_of.empty() || part_of[id] == 0) ids.push_back(id);
    }
    task = make_task(*trial.subject, ids);
    for (Index op = 0; op < task.size(); ++op) {
      if (loosen && trial.random() % 3 == 0) task.required[op] = false;
    }
    holds = allows(required_ops());
  }

  std::unique_ptr<Object> object(bool generic) const {
    std::unique_ptr<Object> special = generic ? nullptr : specialist_->open(ids);
    return special ? std::move(special) : generic_object(*trial_.subject, ids);
  }

  bool allows(std::span<const Index> ops) const { return trial_.allows_only(places(ops)); }

  bool is_linearization(std::span<const Index> order) const {
    Meter meter;
    std::vector<std::uint8_t> marks(trial_.history.size());
    return checking::is_linearization(*trial_.subject, ids, places(order), marks, meter);
  }

  std::vector<Index> ids;
  Task task;
  bool holds;

 private:
  std::vector<Index> required_ops() const {
    std::vector<Index> ops;
    for (Index op = 0; op < task.size(); ++op) {
      if (task.required[op]) ops.push_back(op);
    }
    return ops;
  }

  std::vector<Index> places(std::span<const Index> ops) const {
    std::vector<Index> result;
    for (const Index op : ops) result.push_back(ids[op]);
    return result;
  }

  Trial& trial_;
  std::shared_ptr<const detail::Specialist> specialist_;
};

class Differential : public ::testing::TestWithParam<std::string> {
 protected:
  template <class Body>
  void for_trials(unsigned usual, int most_operations, Body body) {
    const char* asked = std::getenv("SERIATIM_TRIALS");
    const unsigned trials = asked ? static_cast<unsigned>(std::atoi(asked)) : usual;
    for (unsigned seed = 0; seed < trials && !HasFailure(); ++seed) {
      Trial trial(GetParam(), seed, most_operations);
      body(trial);
      if (HasFailure()) ADD_FAILURE() << "seed " << seed << ", " << trial.text();
    }
  }
};

TEST_P(Differential, VerdictsAgreeWithBruteForce) {
  int violations = 0;
  for_trials(1500, 16, [&](Trial& trial) {
    const bool holds = reference::is_linearizable(trial.name, trial.shape.start, trial.history);
    const CheckResult result = check(trial.model, trial.history, {.explain = false});
    EXPECT_EQ(name_of(result.verdict), holds ? "holds" : "violated") << result.reason;
    violations += !holds;
  });
  EXPECT_GT(violations, 50) << "the generator makes too few faults to test anything";
}

TEST_P(Differential, MonitorsAreRightWheneverTheyDecide) {
  for_trials(1500, 16, [&](Trial& trial) {
    const bool loosen = trial.random() % 3 == 0;
    const Part part(trial, loosen);
    const Decision decision = part.object(false)->monitor(part.task);
    if (decision.verdict == Verdict::violated) {
      EXPECT_FALSE(part.holds);
    } else if (decision.verdict == Verdict::holds && !loosen) {
      EXPECT_TRUE(part.holds);
      EXPECT_TRUE(part.is_linearization(decision.order));
    }
  });
}

TEST_P(Differential, EveryMachineSearchesExactly) {
  for_trials(1000, 14, [&](Trial& trial) {
    const bool loosen = trial.random() % 3 == 0;
    const Part part(trial, loosen);
    for (const int variant : {0, 1, 2, 3}) {
      SCOPED_TRACE(variant);
      Meter meter;
      const std::unique_ptr<Object> object = part.object(variant > 0);
      const std::unique_ptr<Machine> machine =
          variant == 2 ? object->refined_machine(part.task, meter) : object->machine(part.task);
      machine->has_unmarked_reads |= variant == 3;
      Search search(part.task, *machine, meter, {.memory = Index{1} << trial.random() % 4});
      const bool holds = search.run(unlimited) == Verdict::holds;
      // A collection's machine frees an optional insertion from its interval.
      EXPECT_TRUE(holds == part.holds || (holds && loosen && machine->completes));
      EXPECT_TRUE(!holds || loosen || part.is_linearization(search.order()));
    }
  });
}

TEST_P(Differential, HastySearchesAndRivalsAreRightWheneverTheyDecide) {
  for_trials(1000, 14, [&](Trial& trial) {
    const bool loosen = trial.random() % 3 == 0;
    const Part part(trial, loosen);
    Meter meter;
    const std::unique_ptr<Object> object = part.object(false);
    if (const std::unique_ptr<Solver> rival = object->rival(part.task, meter)) {
      const Decision decision = rival->run(1 << 30);
      EXPECT_EQ(name_of(decision.verdict), part.holds ? "holds" : "violated");
      EXPECT_TRUE(!part.holds || loosen || part.is_linearization(decision.order));
    }
    const std::unique_ptr<Machine> machine = object->machine(part.task);
    Search search(part.task, *machine, meter, {.lifetime = 2});
    if (machine->completes || search.run(unlimited) != Verdict::holds) return;
    EXPECT_TRUE(part.holds && (loosen || part.is_linearization(search.order())));
  });
}

TEST_P(Differential, LooserSearchesNeverRefuteWhatHolds) {
  for_trials(1000, 14, [&](Trial& trial) {
    const Part part(trial, trial.random() % 3 == 0);
    for (const bool generic : {false, true}) {
      Meter meter;
      const std::unique_ptr<Object> object = part.object(generic);
      std::unique_ptr<Machine> machine = object->refined_machine(part.task, meter);
      if (!machine) machine = object->machine(part.task);
      if (!part.holds || machine->completes) continue;
      Scope scope{.from = static_cast<Index>(trial.random() % part.task.size()),
                  .reuse_unfinished = trial.random() % 2 == 0};
      scope.starts_with_overwrite = machine->traits[scope.from].overwrites &&
                                    part.task.required[scope.from] &&
                                    (generic || machine->all_states(scope.from).empty());
      if (!scope.starts_with_overwrite && machine->all_states(scope.from).empty()) scope.from = 0;
      EXPECT_NE(Search(part.task, *machine, meter, scope).run(2000), Verdict::violated);
    }
  });
}

TEST_P(Differential, ExplanationsAreViolationsThatEndAtTheEarliestPoint) {
  const bool is_collection = GetParam() == "stack" || GetParam().ends_with("queue");
  for_trials(1000, 12, [&](Trial& trial) {
    const CheckResult result = check(trial.model, trial.history);
    EXPECT_EQ(result.verdict == Verdict::violated, !result.explanations.empty());
    for (const Explanation& explanation : result.explanations) {
      EXPECT_FALSE(trial.allows_only(explanation.operations)) << explanation.sentence;
      EXPECT_TRUE(explanation.sentence.ends_with('.'));
      EXPECT_TRUE(explanation.earliest && explanation.minimal);
      // Collections are refuted more loosely than brute force can, so they may keep a little more.
      if (is_collection) continue;
      for (const Index dropped : explanation.operations) {
        std::vector<Index> rest = explanation.operations;
        std::erase(rest, dropped);
        EXPECT_TRUE(trial.allows_only(rest)) << explanation.sentence;
      }
    }
    if (result.explanations.empty() || result.partitions.size() > 1 || is_collection) return;
    std::vector<bool> earlier;
    for (const Operation<>& operation : trial.history) {
      earlier.push_back(operation.ret < trial.history[result.explanations[0].culprit].ret);
    }
    EXPECT_TRUE(trial.allows(earlier)) << result.reason;
  });
}

// Beyond the reach of brute force, histories that are linearizable by construction must hold.
TEST_P(Differential, MiddlingHistoriesWithoutFaultsHold) {
  for_trials(1000, 40, [&](Trial& trial) {
    trial.shape.faults = 0;
    trial.history = reference::generate(trial.name, trial.shape, trial.random);
    EXPECT_EQ(to_string(check(trial.model, trial.history)), "holds\n");
  });
}

TEST_P(Differential, LongHistoriesWithoutFaultsHold) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    reference::Shape shape = reference::random_shape(GetParam(), 400, random);
    shape.faults = 0;
    shape.crashes /= 10;
    const History<> history = reference::generate(GetParam(), shape, random);
    const CheckResult result = check(built_in_model(GetParam(), shape.start), history,
                                     {.limits = {.timeout = std::chrono::seconds(30)}});
    ASSERT_EQ(name_of(result.verdict), "holds") << "seed " << seed << ": " << result.reason;
  }
}

// Distinct values and many unfinished operations. Some elements vanish: their removals are left
// out.
void lose_elements(Trial& trial, int operations, int clients, unsigned lost_in_100) {
  trial.shape = {.operations = operations, .clients = clients, .crashes = 0.15};
  trial.history = reference::generate(trial.name, trial.shape, trial.random);
  std::erase_if(trial.history, [&](const Operation<>& operation) {
    return operation.input.input.is_null() && !operation.output.is_null() &&
           trial.random() % 100 < lost_in_100;
  });
  trial.model = built_in_model(trial.name);
  trial.subject = trial.model.bind(trial.history);
}

TEST(LostElements, AreCountedAgainstTheUnfinishedRemovals) {
  for (const char* name : {"stack", "priority-queue"}) {
    int counted = 0;
    for (unsigned seed = 0; seed < 8000; ++seed) {
      Trial trial(name, seed, 8);
      lose_elements(trial, 16, 2 + static_cast<int>(seed % 3), 40);
      const Part part(trial, seed % 4 == 0);
      const Decision decision = part.object(false)->monitor(part.task);
      ASSERT_FALSE(decision.verdict == Verdict::violated && part.holds) << trial.text();
      counted += decision.stuck != none;
    }
    EXPECT_GT(counted, 50) << name;
  }
}

TEST(LostElements, LeaveFewLongHistoriesToTheSearch) {
  for (const char* name : {"stack", "priority-queue"}) {
    std::map<Verdict, int> verdicts;
    for (unsigned seed = 0; seed < 200; ++seed) {
      Trial trial(name, seed, 8);
      lose_elements(trial, 1000, 20, seed % 2 * 60);
      std::vector<Index> ids(trial.history.size());
      std::iota(ids.begin(), ids.end(), 0);
      const Task task = make_task(*trial.subject, ids);
      const Verdict verdict = trial.subject->specialist()->open(ids)->monitor(task).verdict;
      EXPECT_TRUE(seed % 2 == 1 || verdict != Verdict::violated) << name << ", seed " << seed;
      ++verdicts[verdict];
    }
    EXPECT_GT(verdicts[Verdict::violated], 50) << name;
    EXPECT_LT(verdicts[Verdict::unknown], 10) << name;
  }
}

// The definition, word for word.
bool is_stale(const Cell& cell, const Task& task, Index read) {
  const Index value = cell.accesses[read].needs;
  const auto is_spoilt_from = [&](Index first) {
    for (Index op = first; op < read; ++op) {
      const Index shown = cell.accesses[op].shows();
      if (task.required[op] && task.last[op] < read && shown != none && shown != value) return true;
    }
    return false;
  };
  if (!task.required[read] || value == none || (value == 0 && !is_spoilt_from(0))) return false;
  for (Index op = 0; op <= task.last[read]; ++op) {
    if (cell.accesses[op].leaves != value) continue;
    if (task.last[op] == none || !is_spoilt_from(task.last[op] + 1)) return false;
  }
  return true;
}

TEST(StaleReads, TheFirstIsFoundIfThereIsOne) {
  int found = 0;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](Index bound) { return static_cast<Index>(random() % bound); };
    Cell cell{.values = 1 + below(3)};
    Task task;
    for (Index op = 0, size = 1 + below(10); op < size; ++op) {
      const Index a = below(cell.values), b = below(cell.values);
      const Cell::Access kinds[] = {{.needs = a}, {.leaves = a}, Cell::swap(a, b), {.differs = a}};
      cell.accesses.push_back(kinds[below(4)]);
      task.last.push_back(below(10) == 0 ? none : std::min(op + below(3), size - 1));
      task.required.push_back(task.last[op] != none && below(10) != 0);
    }
    Index first = 0;
    while (first < task.size() && !is_stale(cell, task, first)) ++first;
    const std::vector<Index> core = find_stale_read(cell, task).core;
    ASSERT_EQ(core.empty() ? task.size() : core.back(), first) << "seed " << seed;
    if (core.empty()) continue;
    ++found;
    ASSERT_TRUE(is_stale(cell, task.requiring(core), first)) << "seed " << seed;
  }
  EXPECT_GT(found, 2000);
}

INSTANTIATE_TEST_SUITE_P(Models, Differential,
                         ::testing::Values("register", "kv", "multi-register", "counter", "set",
                                           "queue", "unordered-queue", "priority-queue", "stack",
                                           "mutex"),
                         [](const auto& info) {
                           std::string name = info.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace seriatim::checking
