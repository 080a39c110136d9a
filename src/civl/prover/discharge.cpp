#include "civl/prover/discharge.hpp"

#include <fmt/core.h>

#include "civl/prover/query.hpp"
#include "report/wording.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

using Kind = smt::Answer::Kind;

// Effort is in Z3's units, of which it gets through a few million a second.
constexpr std::uint64_t first_effort = 150'000;
constexpr std::uint64_t effort_per_goal = 3'000;
constexpr std::uint64_t consistency_effort = 100'000;
constexpr std::uint64_t model_effort = 20'000;
constexpr std::size_t goals_in_query = 32;
constexpr std::size_t premises_in_query = 16;

// A proof that is found at all is mostly found quickly, and a search that goes astray never
// recovers. So a stuck goal is tried in each of these ways, with a new seed each time and ever more
// effort. Working back from the goal succeeds most often, so it gets the largest share.
struct Attempt {
  smt::Settings settings;
  bool is_whole = false;
  std::uint64_t share = 1;
};
constexpr Attempt portfolio[] = {
    {{.splitting = smt::Splitting::from_goal, .is_hasty = true}, false, 3},
    {{.splitting = smt::Splitting::as_written}},
    {{}, true},
    {{.eagerness = 2}},
    {{.use_simplex = true}}};
constexpr std::uint64_t most_effort = 5'000'000;
constexpr std::uint64_t last_effort = 40'000'000;
constexpr Attempt after_giving_up[] = {{{.effort = 2'000'000}, true},
                                       {{.effort = 300'000, .use_models = true}, true}};

}  // namespace

Term Discharger::failure_of(const Goals& goals, bool is_whole) {
  std::vector<std::pair<const Facts*, Term>> pairs;
  for (const Goal& goal : goals) pairs.emplace_back(goal.obligation->facts, goal.term);
  const std::lock_guard lock(mutex_);
  return some_goal_fails(machine_, pairs, is_whole);
}

smt::Script Discharger::script_of(const Obligation& obligation) {
  return write_script(
      machine_.terms,
      failure_of({{&obligation, nullptr, machine_.terms.all(obligation.goals)}}, true));
}

std::vector<Outcome> Discharger::discharge(const std::vector<Obligation>& obligations,
                                           bool thorough) {
  std::vector<Outcome> outcomes(obligations.size());
  std::vector<Goals> batches;
  for (std::size_t i = 0; i < obligations.size(); ++i) {
    const Obligation& obligation = obligations[i];
    if (i == 0 || obligation.group != obligations[i - 1].group ||
        batches.back().size() >= goals_in_query)
      batches.emplace_back();
    for (Term goal : obligation.goals)
      batches.back().push_back({&obligation, &outcomes[i], goal, goal});
  }
  for (Goals& batch : batches) submit(std::move(batch), thorough, false);
  solvers_.wait([&] { show_progress(); });
  progress_.clear();
  return outcomes;
}

// What has already proved hard goes first; of the rest, that with the most quantifiers.
void Discharger::submit(Goals goals, bool thorough, bool is_urgent) {
  std::size_t weight = goals.size();
  for (const Facts* facts = goals.back().obligation->facts; facts; facts = facts->earlier)
    weight += facts->latest->has_quantifier ? 20 : 1;
  {
    const std::lock_guard lock(mutex_);
    ++unsettled_;
  }
  solvers_.submit(is_urgent ? SIZE_MAX : weight,
                  [this, goals = std::move(goals), thorough](smt::Solver& solver) {
                    settle(solver, goals, thorough);
                    const std::lock_guard lock(mutex_);
                    --unsettled_;
                  });
}

smt::Answer Discharger::check(smt::Solver& solver, const smt::Script& script,
                              smt::Settings settings, const Goals& goals) {
  if (const std::optional<std::string> reason = budget_.exhausted())
    return {Kind::exhausted, *reason};
  std::unique_lock lock(mutex_);
  const auto entry =
      running_.emplace(budget_.seconds_spent(), goals.empty() ? nullptr : goals[0].obligation);
  lock.unlock();
  settings.seed += seed_;
  // Z3 does not count all its work, so time is the backstop.
  settings.seconds = 5 + static_cast<double>(settings.effort) / 500'000;
  ++queries_;
  smt::Answer answer = solver.check(script, settings);
  lock.lock();
  for (const Goal& goal : goals) {
    goal.outcome->used_solver = true;
    goal.outcome->seconds +=
        (budget_.seconds_spent() - entry->first) / static_cast<double>(goals.size());
  }
  running_.erase(entry);
  return answer;
}

void Discharger::settle(smt::Solver& solver, const Goals& goals, bool thorough) {
  const auto record = [&](const smt::Answer& answer) {
    const std::lock_guard lock(mutex_);
    for (const Goal& goal : goals) {
      if (!goal.outcome->holds()) continue;
      goal.outcome->answer = answer;
      goal.outcome->failed_goal = goal.whole;
    }
  };
  if (const std::optional<std::string> reason = budget_.exhausted())
    return record({Kind::exhausted, *reason});
  const smt::Script script = write_script(machine_.terms, failure_of(goals, false));
  const std::string digest = smt::digest(script.text);
  if (cache_.knows("unsatisfiable", digest)) return;
  if (!thorough && cache_.knows("not shown", digest)) return record({Kind::gave_up});
  smt::Answer answer{Kind::exhausted};
  if (!cache_.knows("hard", digest))
    answer =
        check(solver, script,
              {.effort = first_effort + effort_per_goal * goals.size(), .is_hasty = true}, goals);
  if (answer.kind == Kind::unsatisfiable) return cache_.learn("unsatisfiable", digest);
  if (budget_.exhausted() || (answer.kind == Kind::broke && goals.size() == 1))
    return record(answer);

  Goals parts = goals;
  if (goals.size() == 1 && answer.kind == Kind::exhausted && thorough) {
    const std::lock_guard lock(mutex_);
    parts.clear();
    for (Term part : split_goal(machine_.terms, goals[0].term))
      parts.push_back({goals[0].obligation, goals[0].outcome, part, goals[0].whole});
  }
  if (!thorough && (answer.kind != Kind::exhausted || parts.size() == 1)) {
    if (answer.kind != Kind::broke) cache_.learn("not shown", digest);
    return record(answer);
  }
  if (parts.size() > 1) {
    cache_.learn("hard", digest);
    const std::size_t size = (parts.size() + 3) / 4;
    for (std::size_t from = 0; from < parts.size(); from += size) {
      submit({parts.begin() + from, parts.begin() + std::min(from + size, parts.size())}, thorough,
             true);
    }
    return;
  }
  answer = persist(solver, goals[0], answer);
  answer.kind == Kind::unsatisfiable ? cache_.learn("unsatisfiable", digest) : record(answer);
}

smt::Answer Discharger::persist(smt::Solver& solver, const Goal& goal, smt::Answer first) {
  if (const std::lock_guard lock(mutex_); !goal.outcome->holds()) return first;
  const Term lean = failure_of({goal}, false);
  const Term whole = failure_of({goal}, true);
  if (first.kind == Kind::satisfiable && lean == whole) return first;
  const smt::Script scripts[] = {write_script(machine_.terms, lean),
                                 write_script(machine_.terms, whole)};
  unsigned seed = 0;
  const auto attempt = [&](Attempt how) {
    how.settings.seed = ++seed;
    smt::Answer answer = check(solver, scripts[how.is_whole], how.settings, {goal});
    if (answer.kind == Kind::satisfiable && !how.is_whole && lean != whole)
      answer.kind = Kind::gave_up;
    return answer;
  };
  for (std::uint64_t effort = first_effort; effort <= most_effort; effort *= 3) {
    for (Attempt how : portfolio) {
      how.settings.effort = effort * how.share;
      if (first.kind == Kind::exhausted) first = attempt(how);
    }
  }
  if (first.kind == Kind::exhausted) first = attempt({{.effort = last_effort}, true});
  if (first.kind == Kind::satisfiable && seed == 0) first.kind = Kind::gave_up;
  for (const Attempt& how : after_giving_up) {
    if (first.kind != Kind::gave_up) break;
    const smt::Answer answer = attempt(how);
    if (answer.kind == Kind::unsatisfiable || answer.kind == Kind::satisfiable ||
        budget_.exhausted())
      first = answer;
  }
  return first;
}

void Discharger::show_progress() {
  if (!progress_.due()) return;
  const std::lock_guard lock(mutex_);
  std::string line = fmt::format("{} queries to go", report::with_commas(unsettled_));
  if (!running_.empty() && running_.begin()->second) {
    const auto [since, slowest] = *running_.begin();
    line +=
        fmt::format("; {} on {} at {}", report::describe_seconds(budget_.seconds_spent() - since),
                    name_of(slowest->check), machine_.layout.program.sources.place(slowest->where));
  }
  progress_.show(line);
}

bool Discharger::is_refuted(smt::Solver& solver, Term formula) {
  return check(solver, write_script(machine_.terms, formula), {.effort = consistency_effort}, {})
             .kind == Kind::unsatisfiable;
}

// Premises seldom share a variable, so one query that is not refuted clears many. Axioms get a
// search for a model too, which tries instances that no term suggests.
void Discharger::find_contradictions(std::vector<const Premise*> premises) {
  solvers_.submit(0, [this, premises = std::move(premises)](smt::Solver& solver) {
    TermList formulas;
    for (const Premise* premise : premises) formulas.push_back(premise->formula);
    std::unique_lock lock(mutex_);
    const Term all = machine_.terms.all(formulas);
    lock.unlock();
    const smt::Script script = write_script(machine_.terms, all);
    const std::string digest = smt::digest(script.text);
    if (cache_.knows("not refuted", digest)) return;
    Kind answer = premises.size() > 1 && cache_.knows("hard", digest)
                      ? Kind::exhausted
                      : check(solver, script, {.effort = consistency_effort}, {}).kind;
    if (premises[0]->is_axioms && answer == Kind::gave_up)
      answer = check(solver, script, {.effort = model_effort, .use_models = true}, {}).kind;
    if (budget_.exhausted()) return;
    if (premises.size() > 1 && (answer == Kind::unsatisfiable || answer == Kind::exhausted)) {
      cache_.learn("hard", digest);
      for (const Premise* premise : premises) find_contradictions({premise});
    } else if (answer == Kind::unsatisfiable) {
      if (premises[0]->context && is_refuted(solver, premises[0]->context)) return;
      lock.lock();
      contradictory_.push_back(premises[0]);
    } else if (answer != Kind::broke) {
      cache_.learn("not refuted", digest);
    }
  });
}

void Discharger::examine(const std::vector<Premise>& premises) {
  std::vector<const Premise*> batch;
  for (const Premise& premise : premises) {
    if (!premise.formula->is_true()) batch.push_back(&premise);
    if (batch.size() == (premise.is_axioms ? 1 : premises_in_query))
      find_contradictions(std::exchange(batch, {}));
  }
  if (!batch.empty()) find_contradictions(batch);
}

std::vector<const Premise*> Discharger::contradictory() {
  solvers_.wait();
  std::ranges::sort(contradictory_);
  return contradictory_;
}

smt::Answer Discharger::ask(const smt::Script& script, const smt::Settings& settings) {
  smt::Answer answer;
  solvers_.submit(0, [&](smt::Solver& solver) { answer = check(solver, script, settings, {}); });
  solvers_.wait();
  return answer;
}

smt::Answer Discharger::find_model(Term formula, const TermList& probes, std::uint64_t effort) {
  const smt::Script script = write_script(machine_.terms, formula, probes);
  smt::Answer answer = ask(script, {.effort = script.is_local ? effort : effort / 3,
                                    .use_models = !script.is_local,
                                    .splitting = smt::Splitting::as_written});
  if (script.is_local && answer.kind == Kind::gave_up && answer.reason.empty())
    answer.kind = Kind::satisfiable;
  return answer;
}

std::vector<std::string> Discharger::counterexample(const Obligation& obligation, Term goal,
                                                    Term focus, const TermList& probes) {
  if (probes.empty()) return {};
  smt::Terms& terms = machine_.terms;
  const Term fails = failure_of({{&obligation, nullptr, goal}}, false);
  // The focus is one instance of the goal's denial, so the denial itself can go.
  const Term focused =
      focus ? terms.all({failure_of({{&obligation, nullptr, terms.boolean(false)}}, false), focus,
                         goal->op == smt::Op::forall ? focus : fails})
            : fails;
  for (Term formula : {terms.all({focused, smt::all_within(terms, probes, 9)}),
                       terms.all({focused, smt::all_within(terms, probes, 999)}), focused, fails}) {
    const smt::Script script = write_script(terms, formula, probes);
    smt::Answer answer = ask(script, {.effort = first_effort});
    // Where instances never run out, values that satisfy the first of them are the best to be had.
    if (answer.kind == Kind::exhausted)
      answer = ask(script, {.effort = 2 * first_effort, .eagerness = 1, .patience = 1});
    if (answer.kind != Kind::unsatisfiable) return answer.values;
  }
  return {};
}

}  // namespace seriatim::civl
