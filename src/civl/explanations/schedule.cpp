#include "civl/explanations/schedule.hpp"

#include <fmt/core.h>

#include "civl/explanations/unfolding.hpp"
#include "report/columns.hpp"
#include "report/wording.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

using Kind = smt::Answer::Kind;

constexpr std::size_t most_roots = 8;
constexpr std::size_t widest_step = 48;
constexpr std::uint64_t effort_per_turn = 60'000;

bool reaches(const Procedure* from, const std::vector<const Procedure*>& wanted,
             std::set<const Procedure*>& seen) {
  if (std::ranges::count(wanted, from) + std::ranges::count(wanted, from->action) > 0) return true;
  return seen.insert(from).second &&
         std::ranges::any_of(callees_of(*from, true), [&](const Procedure* callee) {
           return reaches(callee, wanted, seen);
         });
}

// Those that lead to a suspect come first.
std::vector<const Procedure*> roots_for(const Layout& layout, const Experiment& experiment) {
  std::vector<const Procedure*> roots;
  for (const Procedure* procedure : layout.program.procedures) {
    const bool starts_in_boogie = !layout[procedure].is_spawned && procedure->has_body &&
                                  procedure->layer >= experiment.layer;
    if (layout[procedure].is_root && (layout.paper() || starts_in_boogie))
      roots.push_back(procedure);
  }
  std::ranges::stable_partition(roots, [&](const Procedure* root) {
    std::set<const Procedure*> seen;
    return reaches(root, experiment.suspects, seen);
  });
  return roots;
}

std::vector<Experiment> experiments_for(const Layout& layout,
                                        const std::vector<Suspect>& suspects) {
  std::map<std::pair<int, bool>, std::vector<const Procedure*>> wanted;
  for (const Suspect& suspect : suspects) {
    if (suspect.origin.layer != no_layer)
      wanted[{suspect.origin.layer, suspect.doubts_atomicity}].push_back(suspect.origin.procedure);
  }
  for (int layer : suspects.empty() ? layout.layers : std::vector<int>{})
    wanted[{layer, false}] = wanted[{layer, true}];
  std::vector<Experiment> experiments;
  for (const auto& [key, procedures] : wanted) {
    Experiment experiment{.layer = key.first, .is_preemptive = key.second, .suspects = procedures};
    experiment.roots = roots_for(layout, experiment);
    if (!experiment.roots.empty()) experiments.push_back(std::move(experiment));
  }
  return experiments;
}

struct Happening {
  const Event* event;
  long slot;
  int rank;  // Within a slot, fragments that only read come first, and the one that fails last.
  std::vector<std::string> values;
};

// Reads the model: the events that happen, in order, up to the first failure.
std::vector<Happening> happenings_of(const std::vector<Event>& events,
                                     std::vector<std::string>::const_iterator value) {
  std::vector<Happening> done;
  std::map<int, std::vector<Happening>> unfinished;
  bool has_failed = false;
  for (const Event& event : events) {
    const bool happens = *value++ == "true";
    const long slot = std::atol((value++)->c_str());
    const auto first = std::exchange(value, value + std::ssize(probes_of(event.shown)));
    if (!happens || (event.kind == Event::Kind::failure && std::exchange(has_failed, true)))
      continue;
    std::vector<Happening>& fragment = unfinished[event.thread];
    if (event.kind == Event::Kind::step || event.kind == Event::Kind::failure)
      fragment.push_back({&event, slot, 0, {first, value}});
    if (event.kind == Event::Kind::step) continue;
    for (Happening& happening : std::exchange(fragment, {})) {
      happening.rank = static_cast<int>(event.kind);
      done.push_back(std::move(happening));
    }
  }
  std::ranges::stable_sort(done, {}, [](const Happening& happening) {
    return std::pair(happening.slot, happening.rank);
  });
  const auto failure = std::ranges::find(
      done, Event::Kind::failure, [](const Happening& happening) { return happening.event->kind; });
  if (failure == done.end()) return {};
  // What a thread does after its last change to the globals has no bearing on the failure.
  const int failing = failure->event->thread;
  const std::size_t last = failure->event - events.data();
  done.erase(failure + 1, done.end());
  std::set<int> matters{failing};
  std::vector<Happening> kept;
  for (auto happening = done.rbegin(); happening != done.rend(); ++happening) {
    const Event& event = *happening->event;
    if (happening->rank == static_cast<int>(Event::Kind::turn)) matters.insert(event.thread);
    if (matters.contains(event.thread) && (event.thread != failing || &event <= &events[last]))
      kept.insert(kept.begin(), *happening);
  }
  return kept;
}

// "x = 1, y = 2", from the last column that has each.
std::string values_shown(const Explanation& shown, const std::vector<std::string>& values,
                         const char* separator) {
  std::string text;
  for (const std::vector<std::string>& row : rows_of(shown, values))
    text += fmt::format("{}{} = {}", text.empty() ? "" : separator, row[0], row.back());
  return text;
}

Searched describe(const Sources& sources, const std::vector<Happening>& happenings,
                  const std::string& initially) {
  const Explanation& failure = happenings.back().event->shown;
  Timeline timeline{.title = sources[failure.where.source].name,
                    .verdict = Verdict::violated,
                    .headline = failure.message};
  std::vector<report::ThreadStep> steps;
  report::Field::List listed;
  std::map<int, std::uint32_t> lanes;
  for (const Happening& happening : happenings) {
    const Explanation& shown = happening.event->shown;
    const auto [lane, is_new] = lanes.emplace(happening.event->thread, lanes.size());
    if (is_new) timeline.lanes.push_back(fmt::format("thread {}", lanes.size()));
    const bool fails = &shown == &failure;
    const std::string values =
        shown.columns.size() == 1 ? values_shown(shown, happening.values, "\n  ") : "";
    const std::string quoted = sources.quote(shown.where);
    const std::string text = !fails ? report::shortened(shown.message, widest_step)
                                    : "✗ " + (quoted == "}" ? "return" : quoted);
    steps.push_back(
        {lane->second, values.empty() ? text : text + "\n  " + values, sources.place(shown.where)});
    const report::Location where = sources.locate(shown.where);
    const auto time = static_cast<std::int64_t>(timeline.bars.size()) * 10;
    timeline.bars.push_back({.lane = lane->second,
                             .start = time,
                             .end = time + 9,
                             .label = text,
                             .details = values,
                             .line = static_cast<std::uint32_t>(where.line)});
    listed.emplace_back(
        report::Fields{{"thread", lane->second + 1}, {"step", text}, {"line", where.line}});
  }
  timeline.blamed = {static_cast<std::uint32_t>(timeline.bars.size() - 1)};
  report::Finding finding = finding_of(failure, happenings.back().values, sources);
  finding.kind = "schedule";
  finding.message = "the program is wrong: in this execution, " + failure.message;
  finding.related.clear();
  finding.evidence = (initially.empty() ? "" : "Initially " + initially + ".\n") +
                     report::thread_columns(timeline.lanes, steps) +
                     (failure.columns.size() > 1 ? '\n' + finding.evidence : "");
  finding.fields = {{"schedule", std::move(listed)}};
  return {"found", {}, std::move(finding), std::move(timeline)};
}

// One unfolding, and the terms whose values say what happens in it.
class Trial {
 public:
  Trial(Machine& machine, const Experiment& experiment, unsigned threads)
      : machine_(machine), unfolding_(machine, experiment, threads) {
    add_globals(initial_, machine, unfolding_.globals_used(),
                {unfolding_.globals_at(machine.terms.integer(0))});
    shown_ = probes_ = probes_of(initial_);
    for (const Event& event : unfolding_.events) {
      const TermList own = probes_of(event.shown);
      probes_.insert(probes_.end(), {event.reached, event.slot});
      probes_.insert(probes_.end(), own.begin(), own.end());
      shown_.insert(shown_.end(), own.begin(), own.end());
    }
  }

  bool is_cut_short() const { return unfolding_.is_cut_short; }

  // If an execution fails, the answer is about a shortest one, with small values if it can have
  // them.
  smt::Answer run(unsigned turns, const Ask& ask, std::uint64_t effort) {
    smt::Answer best = ask(unfolding_.fails_within(turns), probes_, effort);
    const auto improves = [&](Term formula) {
      smt::Answer better = ask(formula, probes_, effort / 2);
      if (better.kind == Kind::satisfiable) best = better;
      return better.kind == Kind::satisfiable;
    };
    if (best.kind != Kind::satisfiable) return best;
    while (turns > 0 && improves(unfolding_.fails_within(turns - 1))) --turns;
    improves(machine_.terms.all(
        {unfolding_.fails_within(turns), smt::all_within(machine_.terms, shown_, 20)}));
    return best;
  }

  std::optional<Searched> read(const smt::Answer& answer) const {
    if (answer.kind != Kind::satisfiable || answer.values.empty()) return std::nullopt;
    const std::vector<Happening> happenings =
        happenings_of(unfolding_.events, answer.values.begin() + std::ssize(probes_of(initial_)));
    if (happenings.empty()) return std::nullopt;
    return describe(machine_.layout.program.sources, happenings,
                    values_shown(initial_, answer.values, ", "));
  }

 private:
  Machine& machine_;
  Unfolding unfolding_;
  Explanation initial_{.columns = {""}};
  TermList probes_;
  TermList shown_;
};

}  // namespace

Searched search_for_schedule(Machine& machine, const std::vector<Suspect>& suspects,
                             SearchBounds bounds, const Ask& ask) {
  std::vector<Experiment> experiments = experiments_for(machine.layout, suspects);
  if (experiments.empty()) return {"none"};
  bool is_complete = true;
  const std::uint64_t effort = effort_per_turn * bounds.turns * bounds.threads;
  for (Experiment& experiment : experiments) {
    is_complete &= experiment.roots.size() <= most_roots;
    experiment.roots.resize(std::min(experiment.roots.size(), most_roots));
    // Short executions are much the quickest to find.
    std::deque<Trial> trials;
    unsigned most_threads = bounds.threads;
    for (unsigned turns = std::min(2U, bounds.turns); most_threads > 0;
         turns = std::min(turns * 2, bounds.turns)) {
      for (unsigned threads = 1; threads <= most_threads; ++threads) {
        Trial& trial = threads <= trials.size() ? trials[threads - 1]
                                                : trials.emplace_back(machine, experiment, threads);
        const smt::Answer answer = trial.run(turns, ask, effort);
        if (std::optional<Searched> found = trial.read(answer)) return *found;
        if (answer.kind != Kind::unsatisfiable) most_threads = threads - 1;
        is_complete &= answer.kind == Kind::unsatisfiable && !trial.is_cut_short();
      }
      if (turns == bounds.turns) break;
    }
  }
  const std::string within = fmt::format("{} and {}", report::counted(bounds.threads, "thread"),
                                         report::counted(bounds.turns, "step"));
  if (!is_complete)
    return {"undecided",
            fmt::format("search: no execution found, but not all those with {} could be tried\n",
                        within)};
  return {"none", fmt::format("search: no execution found that fails, with up to {}{}\n", within,
                              suspects.empty() ? "" : ": an annotation is probably too weak")};
}

}  // namespace seriatim::civl
