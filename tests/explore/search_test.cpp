#include "explore/search.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "explore/estimate.hpp"
#include "toy.hpp"

namespace seriatim::exploration {
namespace {

using namespace toy;

// Thread 0 spawns the toy's threads, which are numbered from one.
class ToyProgram : public Program {
 public:
  ToyProgram(const Code& code, Graph& graph, bool symmetric) : code_(code), symmetric_(symmetric) {
    for (unsigned i = 0; i < locations; ++i) graph.add_location(0);
    fetch(0);
  }

  Operation& next(ThreadId thread) override { return state_.operations[thread]; }
  LocationId locate(ThreadId thread) override { return next(thread).address; }
  void perform(const Event& event) override {
    ThreadState& thread = state_.threads[event.thread];
    if (event.thread == 0) {
      live |= only(++thread.next);
      fetch(thread.next);
    } else {
      thread.advance(code_[event.thread - 1][thread.next], event.reads ? event.found : 0);
    }
    fetch(event.thread);
  }
  void take_fingerprint(ThreadId thread, Fingerprint& into) override {
    into = {shape(thread), shape(thread)};
  }
  std::uint64_t shape(ThreadId thread) override { return next(thread).pc + 1; }
  bool shares_stack(ThreadId) const override { return false; }
  void let_time_pass(ThreadId) override {}
  bool worth_saving(unsigned steps) const override { return steps > 1; }
  void save(std::size_t checkpoint) override {
    saved_.resize(checkpoint);
    saved_.emplace_back(state_, live);
  }
  void restore(std::size_t checkpoint) override { std::tie(state_, live) = saved_[checkpoint]; }

 private:
  void fetch(ThreadId id) {
    ThreadState& thread = state_.threads[id];
    Operation& operation = state_.operations[id];
    operation = {.kind = thread.abandoned ? Kind::abandoned : Kind::finished};
    if (id == 0 && thread.next < code_.size()) {
      operation = {.operand = symmetric_ && thread.next > 0 ? thread.next + 1 : 0,
                   .kind = Kind::spawn};
    } else if (id != 0 && !thread.abandoned && thread.current(code_[id - 1])) {
      operation = code_[id - 1][thread.next].operation;
    }
    operation.pc = thread.next;
    if (operation.kind == Kind::finished) live &= ~only(id);
  }

  struct State {
    std::array<ThreadState, 5> threads;
    std::array<Operation, 5> operations;
  };
  const Code& code_;
  bool symmetric_;
  State state_ = {};
  std::vector<std::pair<State, ThreadSet>> saved_;
};

Signature signature_of(const Graph& graph, unsigned threads) {
  std::vector<int> names(graph.size() + 1);
  for (Position at = 1; at <= graph.size(); ++at) {
    names[at] = (graph[at].previous != 0 ? names[graph[at].previous] : 100 * graph[at].thread) + 1;
  }
  Signature signature;
  for (int thread = 0; thread < static_cast<int>(threads); ++thread) {
    for (Position at = 1; at <= graph.size(); ++at) {
      if (graph[at].thread != thread + 1) continue;
      signature.insert(signature.end(), {thread, graph[at].variant, names[graph[at].source]});
    }
  }
  for (LocationId id = 0; id < locations; ++id) {
    for (const Write& write : graph.location(id).writes) {
      if (write.event != 0) signature.push_back(names[write.event]);
    }
  }
  return signature;
}

struct Harness {
  Harness(const Code& code, MemoryModel model, Strategy strategy, bool symmetric = false)
      : threads(code.size()),
        program(code, graph, symmetric),
        search(graph, program, {.memory_model = model}, strategy) {}

  // Now and then all the work is taken out and put back, as when it is shared or saved.
  void run() {
    search.add_work({});
    for (unsigned runs = 1; const auto ending = search.run_next(); ++runs) {
      ASSERT_NE(*ending, Ending::diverged);
      if (*ending == Ending::complete) complete.insert(signature_of(graph, threads));
      deadlocks |= *ending == Ending::deadlock;
      if (runs % 7 != 0) continue;
      for (Path& path : search.take_work()) {
        for (Step& step : path) step.checksum = 0;
        search.add_work(path);
      }
    }
  }
  std::set<Signature> distinct() const { return {complete.begin(), complete.end()}; }

  unsigned threads;
  Graph graph;
  ToyProgram program;
  Search search;
  std::multiset<Signature> complete;
  bool deadlocks = false;
};

// SERIATIM_EFFORT multiplies the number of programs.
void for_random_programs(unsigned count, Features features, auto check) {
  const char* effort = std::getenv("SERIATIM_EFFORT");
  if (effort != nullptr) count *= std::atoi(effort);
  for (unsigned seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const Code code = random_code(random, features);
    const MemoryModel model = seed % 4 == 0 ? MemoryModel::sc : MemoryModel::rc11;
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + describe(code));
    check(code, model);
  }
}

void expect_each_graph_once(const Code& code, MemoryModel model) {
  const Enumerated expected = enumerate(code, model);
  Harness harness(code, model, Strategy::graphs);
  harness.run();
  ASSERT_EQ(harness.distinct().size(), expected.complete.size());
  EXPECT_TRUE(harness.distinct() == expected.complete);
  EXPECT_EQ(harness.complete.size(), expected.complete.size());
  EXPECT_EQ(harness.deadlocks, expected.deadlocks);
}

TEST(Search, VisitsEachGraphOfAtomicsOnce) { for_random_programs(800, {}, expect_each_graph_once); }

TEST(Search, VisitsEachGraphOfSeqCstAtomicsOnce) {
  for_random_programs(800, {.mostly_seq_cst = true}, expect_each_graph_once);
}

TEST(Search, VisitsEachGraphWithLocksOnce) {
  for_random_programs(500, {.locks = true}, expect_each_graph_once);
}

TEST(Search, VisitsEachGraphWithoutRepeatedIterationsOnce) {
  for_random_programs(800, {.loops = true}, expect_each_graph_once);
  for_random_programs(400, {.locks = true, .loops = true}, expect_each_graph_once);
}

TEST(Search, InterleavingsReachEveryGraph) {
  for_random_programs(100, {.locks = true, .loops = true}, [](Code code, MemoryModel model) {
    code.resize(2);
    Harness harness(code, model, Strategy::interleavings);
    harness.run();
    EXPECT_TRUE(harness.distinct() == enumerate(code, model).complete);
  });
}

TEST(Search, SamplesAreConsistentAndReachMostGraphs) {
  std::size_t reached = 0;
  std::size_t possible = 0;
  for_random_programs(50, {.locks = true}, [&](Code code, MemoryModel model) {
    code.resize(2);
    const std::set<Signature> expected = enumerate(code, model).complete;
    Harness harness(code, model, Strategy::samples);
    for (unsigned seed = 0; seed < 2000; ++seed) {
      if (harness.search.sample(seed) != Ending::complete) continue;
      harness.complete.insert(signature_of(harness.graph, 2));
    }
    EXPECT_TRUE(std::ranges::includes(expected, harness.distinct()));
    reached += harness.distinct().size();
    possible += expected.size();
  });
  EXPECT_GT(reached, possible * 9 / 10);
}

TEST(Search, EstimatesAreUnbiased) {
  for_random_programs(20, {}, [](const Code& code, MemoryModel model) {
    Harness harness(code, model, Strategy::graphs);
    constexpr unsigned trials = 1000;
    std::minstd_rand random;
    double total = 0;
    for (unsigned i = 0; i < trials; ++i) {
      total += estimate(harness.search, {Path()}, random, [] { return 3; }).executions;
    }
    harness.run();
    const auto count = static_cast<double>(harness.complete.size());
    EXPECT_NEAR(total / trials, count, count / 8);
  });
}

// A graph under each renaming of its threads.
std::set<Signature> with_renamings(const std::set<Signature>& graphs, const Code& code) {
  std::set<Signature> all;
  std::array<int, 3> renamed = {0, 1, 2};
  const auto rename = [&](int name) {
    return name == 0 ? 0 : 100 * (renamed[name / 100 - 1] + 1) + name % 100;
  };
  do {
    for (const Signature& graph : graphs) {
      std::array<Signature, 3> threads;
      std::size_t i = 0;
      for (; i < graph.size() && graph[i] < static_cast<int>(code.size()); i += 3) {
        Signature& thread = threads[renamed[graph[i]]];
        thread.insert(thread.end(), {renamed[graph[i]], graph[i + 1], rename(graph[i + 2])});
      }
      Signature result;
      for (const Signature& thread : threads)
        result.insert(result.end(), thread.begin(), thread.end());
      for (; i < graph.size(); ++i) result.push_back(rename(graph[i]));
      all.insert(result);
    }
  } while (std::ranges::next_permutation(renamed).found);
  return all;
}

TEST(Search, InterchangeableThreadsLoseNoGraphButForRenaming) {
  for (const bool locks : {false, true}) {
    for_random_programs(100, {.locks = locks, .loops = true}, [&](Code code, MemoryModel model) {
      if (code[0].size() > (locks ? 4U : 3U)) return;
      code.assign(3, std::vector(code[0]));
      Harness harness(code, model, Strategy::graphs, true);
      harness.run();
      EXPECT_TRUE(with_renamings(harness.distinct(), code) == enumerate(code, model).complete);
    });
  }
}

}  // namespace
}  // namespace seriatim::exploration
