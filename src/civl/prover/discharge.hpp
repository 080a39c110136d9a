#pragma once

#include <atomic>
#include <mutex>

#include "civl/obligations/proof.hpp"
#include "report/progress.hpp"
#include "smt/cache.hpp"
#include "smt/solver_pool.hpp"

namespace seriatim::civl {

struct Outcome {
  smt::Answer answer = {
      smt::Answer::Kind::unsatisfiable};  // For the first goal that is not proved.
  Term failed_goal = nullptr;
  bool used_solver = false;
  double seconds = 0;

  bool holds() const { return answer.kind == smt::Answer::Kind::unsatisfiable; }
  bool fails() const {
    return answer.kind == smt::Answer::Kind::satisfiable ||
           answer.kind == smt::Answer::Kind::gave_up;
  }
};

// Puts obligations to the solvers. Many share a query, which is split only if it is not proved at
// once.
class Discharger {
 public:
  Discharger(Machine& machine, smt::SolverPool& solvers, smt::Cache& cache,
             const system::Budget& budget, unsigned seed)
      : machine_(machine), solvers_(solvers), cache_(cache), budget_(budget), seed_(seed) {}

  // Unless it is `thorough`, a goal gets one short attempt, and a failure is remembered too.
  std::vector<Outcome> discharge(const std::vector<Obligation>& obligations, bool thorough = true);
  // Starts to look for contradictions in the premises, whenever a solver has nothing else to do.
  void examine(const std::vector<Premise>& premises);
  std::vector<const Premise*> contradictory();
  // The probes' values in a state where the goal fails, small ones if possible. Empty if there are
  // none.
  std::vector<std::string> counterexample(const Obligation& obligation, Term goal, Term focus,
                                          const TermList& probes);
  // The answer is `satisfiable` only if the model satisfies the quantifiers too.
  smt::Answer find_model(Term formula, const TermList& probes, std::uint64_t effort);
  smt::Script script_of(const Obligation& obligation);

  std::size_t queries() const { return queries_; }

 private:
  struct Goal {
    const Obligation* obligation;
    Outcome* outcome;
    Term term;
    Term whole;  // The goal of the obligation that it is a part of.
  };
  using Goals = std::vector<Goal>;

  smt::Answer ask(const smt::Script& script, const smt::Settings& settings);
  Term failure_of(const Goals& goals, bool is_whole);
  void submit(Goals goals, bool thorough, bool is_urgent);
  void settle(smt::Solver& solver, const Goals& goals, bool thorough);
  smt::Answer persist(smt::Solver& solver, const Goal& goal, smt::Answer first);
  smt::Answer check(smt::Solver& solver, const smt::Script& script, smt::Settings settings,
                    const Goals& goals);
  void find_contradictions(std::vector<const Premise*> premises);
  bool is_refuted(smt::Solver& solver, Term formula);
  void show_progress();

  Machine& machine_;
  smt::SolverPool& solvers_;
  smt::Cache& cache_;
  const system::Budget& budget_;
  unsigned seed_;
  std::atomic<std::size_t> queries_ = 0;
  report::Progress progress_;

  std::mutex mutex_;  // For building terms, for outcomes, and for what follows.
  std::size_t unsettled_ = 0;
  std::vector<const Premise*> contradictory_;
  std::multimap<double, const Obligation*> running_;  // By when they started.
};

}  // namespace seriatim::civl
