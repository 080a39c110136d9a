#pragma once

#include "civl/obligations/claims.hpp"
#include "civl/obligations/refinement.hpp"

namespace seriatim::civl {

// Something that a thread does, on the paths where `reached` is true.
struct Event {
  enum class Kind {
    step,
    pause,    // A fragment that changes nothing ends. `flag` says that the execution gets this far.
    turn,     // Likewise for one that changes the globals, and so takes up its slot.
    failure,  // `flag` says that this claim is the one that fails.
  };

  Kind kind;
  int thread;
  Term reached;
  Term slot;
  Term flag = nullptr;
  Explanation shown = {};  // Its place, its words, and a column of values.
};

struct Experiment {
  int layer = 0;
  // Whether threads switch before every step, and not only where they yield. Then only claims that
  // do not depend on a fragment being atomic are tested, and those of the suspects.
  bool is_preemptive = false;
  std::vector<const Procedure*> roots = {};
  std::vector<const Procedure*> suspects = {};
};

// All the executions of a few threads at one layer, as one formula.
//
// After Lal and Reps, "Reducing concurrent analysis under a context bound to sequential analysis"
// (CAV 2008), each thread is run once on its own. Each global is a function of time; each fragment
// guesses its slot in time, reads the globals there and defines them at the next.
class Unfolding {
 public:
  Unfolding(Machine& machine, const Experiment& experiment, unsigned roots);

  // That some claim fails after at most so many fragments that change the globals.
  Term fails_within(unsigned turns);
  Store globals_at(Term slot);
  VariableSet globals_used() const;

  std::vector<Event> events;
  int threads = 0;
  bool is_cut_short = false;  // By its size, before the bounds were reached.

 private:
  struct Thread {
    int number = 0;
    std::vector<const Procedure*> stack = {};
    std::optional<Refinement> refinement = {};
  };
  using Reached = std::optional<State>;

  void start(const Procedure& root, int number, Term chosen);
  void run_thread(const Procedure& procedure, State state);
  Reached run(const Procedure& procedure, int host, State state);
  Reached run_blocks(const Procedure& procedure, int host, State state);
  bool run(const Command& command, int host, State& state);
  bool call(const Command& command, const Call& call, int host, State& state);
  bool enter(const Call& call, int host, bool yields, State& state);
  void spawn(const Call& call, int host, State& state);
  void act(const Call& call, const Procedure& action, Span where, bool checks_gate, State& state);
  void yield(const std::vector<const Clause*>& clauses, int host, Span where, State& state);
  void end_fragment(State& state, Span where, bool returns);
  void begin_fragment(State& state, Term earliest);
  void test(const Clause& clause, int host, Check check, const State& context, State& state);
  void test(const Claim& claim, Check check, const State& state);
  void fail(Explanation shown, Term holds, const State& state);
  Explanation& show(Span where, std::string text, const State& state);
  void show_step(Span where, const VariableSet& assigned, const State& state);

  Machine& machine_;
  const Layout& layout_;
  smt::Terms& terms_;
  const Experiment& experiment_;
  Term last_slot_;
  const smt::Symbol* owner_;  // Of each slot: the thread, and the event that ends its turn.
  const smt::Symbol* closer_;
  std::map<const Variable*, const smt::Symbol*, ByDeclaration> histories_;
  std::vector<std::pair<std::size_t, Store>> turns_;
  Holdings sources_;  // The permissions that the threads are given, or allocate.
  Holdings given_;
  TermList constraints_;
  Thread thread_;
};

}  // namespace seriatim::civl
