#include "civl/prover/prover.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "civl/explanations/schedule.hpp"
#include "civl/front_end.hpp"
#include "civl/obligations/reduction.hpp"
#include "civl/prover/discharge.hpp"
#include "civl/prover/memo.hpp"
#include "civl/prover/statistics.hpp"
#include "civl/prover/trust.hpp"
#include "report/wording.hpp"
#include "system/files.hpp"

namespace seriatim::civl {
namespace {

using Kind = smt::Answer::Kind;

constexpr std::size_t most_explained = 20;
constexpr std::size_t most_trusted_shown = 12;
constexpr const char* install_advice =
    "install Z3 4.12 or later (conda-forge's package is z3-solver), and put it on PATH or name it "
    "with --solver";

// Ends the run with this finding.
struct Stop {
  report::Finding finding;
};

void stop_at_limit(const system::Budget& budget, std::size_t bytes_in_use = 0) {
  if (const std::optional<std::string> reason = budget.exhausted(bytes_in_use))
    throw Stop{{.verdict = Verdict::unknown, .kind = "limit", .message = *reason}};
}

bool is_old(const std::string& version) {
  int major = 0;
  int minor = 0;
  return std::sscanf(version.c_str(), "%d.%d", &major, &minor) == 2 &&
         std::pair(major, minor) < std::pair(4, 12);
}

std::string version_of(smt::SolverPool& solvers, const std::string& program,
                       const system::Budget& budget) {
  std::string problem;
  try {
    if (std::string version = solvers.version(); !version.empty()) return version;
    stop_at_limit(budget);
    problem = fmt::format("`{}` does not answer as Z3 does", program);
  } catch (const std::system_error& error) {
    problem = fmt::format("the solver `{}` cannot be run: {}", program, error.code().message());
  }
  throw Stop{
      {.verdict = Verdict::error, .kind = "solver", .message = problem, .notes = {install_advice}}};
}

// One run of the stages that follow the layout.
class Prover {
 public:
  Prover(const Layout& layout, const ProveOptions& options, const system::Budget& budget,
         Diagnostics& diagnostics, Proved& proved)
      : layout_(layout),
        sources_(layout.program.sources),
        options_(options),
        budget_(budget),
        diagnostics_(diagnostics),
        proved_(proved) {}

  void run(const Reduction& reduction) {
    const std::string solver = smt::find_solver(options_.solver);
    smt::Terms terms;
    terms.watchdog = [&] { stop_at_limit(budget_, system::resident_bytes()); };
    Machine machine(layout_, terms);
    Proof proof;
    smt::SolverPool solvers(solver, budget_);
    const bool has_memo = !options_.cache_folder.empty() && !options_.statistics &&
                          options_.dump_folder.empty() && !options_.always_search;
    if (!has_memo) gather_obligations(machine, proof);
    version_ = version_of(solvers, solver, budget_);
    smt::Cache cache(options_.cache_folder, version_);
    proved_.trusted = list_trusted(layout_);
    allow_infinite_sets(machine);

    std::optional<Memo> memo;
    if (has_memo) {
      memo.emplace(sources_, fmt::format("{} {}", layout_.paper(), options_.assume_termination));
      if (const std::optional<Memo::Entry> entry = memo->recall(cache)) {
        proved_.obligations = entry->obligations;
        return trust_to_end(entry->assumed_to_end);
      }
      gather_obligations(machine, proof);
    }
    Discharger discharger(machine, solvers, cache, budget_, options_.seed);
    settle(proof, reduction, machine, discharger);
    if (diagnostics_.size() == 0) stop_at_limit(budget_);
    if (memo && diagnostics_.size() == 0) memo->keep({proved_.obligations, assumed_to_end_}, cache);
    if (options_.search_threads > 0 && !budget_.exhausted() &&
        (!suspects_.empty() || options_.always_search))
      search(machine, discharger);
  }

 private:
  void settle(Proof& proof, const Reduction& reduction, Machine& machine, Discharger& discharger) {
    withdraw_conjectures(proof, machine, discharger);
    if (!options_.dump_folder.empty()) dump(proof.ledger.open, discharger);
    discharger.examine(proof.premises);
    const std::vector<Outcome> outcomes = discharger.discharge(proof.ledger.open);
    for (const Origin& origin : reduction.failures) suspects_.push_back({origin, true});
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const Obligation& obligation = proof.ledger.open[i];
      if (outcomes[i].holds() || report_if_finite(obligation, machine, discharger)) continue;
      report_open(obligation, outcomes[i], machine, discharger);
    }
    report_vacuity(discharger.contradictory());
    report_hazards(proof.termination, discharger);
    trust_to_end(assumed_to_end_);
    proof.ledger.tally(Check::reduction).by_inspection += reduction.checked;
    proved_.obligations = tally_outcomes(proof.ledger, outcomes);
    if (options_.statistics)
      add_statistics(proof.ledger, outcomes, discharger.queries(), sources_, proved_.report);
  }

  void withdraw_conjectures(Proof& proof, Machine& machine, Discharger& discharger) {
    for (bool changed = !proof.conjectures.empty(); std::exchange(changed, false);) {
      std::vector<Obligation> tests;
      std::ranges::copy_if(
          proof.ledger.open, std::back_inserter(tests),
          [](const Obligation& each) { return each.conjecture && is_on(each.conjecture); });
      const std::vector<Outcome> outcomes = discharger.discharge(tests);
      for (std::size_t i = 0; i < tests.size(); ++i) {
        // One that the solver cannot decide stays, to be reported as undecided.
        if (!outcomes[i].fails()) continue;
        set_switch(machine.terms, tests[i].conjecture, false);
        changed = true;
      }
    }
    for (const Conjecture& conjecture : proof.conjectures) {
      if (is_on(conjecture.stands)) continue;
      withdrawn_[conjecture.root].insert(fmt::format(
          "other threads can break {} ({}) while `{}` waits at a yield, its own or a callee's",
          conjecture.what, sources_.place(conjecture.where), conjecture.root->name.text));
    }
  }

  // The library set_size has a switch, with which its laws of finite sets hold of all.
  void allow_infinite_sets(Machine& machine) {
    for (const Function* function : layout_.program.functions) {
      if (!function->from_library || function->name.text != "Set_AllFinite#") continue;
      all_finite_ = machine.encoder.apply(*function, {}, {});
      set_switch(machine.terms, all_finite_, options_.assume_termination);
      if (options_.assume_termination)
        proved_.trusted.emplace_back("that each set whose size is taken is finite");
    }
  }

  // Returns whether the obligation lacks only that.
  bool report_if_finite(const Obligation& obligation, Machine& machine, Discharger& discharger) {
    if (!all_finite_ || is_on(all_finite_)) return false;
    set_switch(machine.terms, all_finite_, true);
    const bool holds = discharger.discharge({obligation})[0].holds();
    set_switch(machine.terms, all_finite_, false);
    if (!holds) return false;
    diagnostics_
        .add(Verdict::unknown, "finiteness", obligation.where,
             fmt::format("this {} obligation needs the size of a set that may be infinite",
                         name_of(obligation.check)))
        .notes = {"say `Set_IsFinite(s)` in an invariant, or pass --assume-termination"};
    return true;
  }

  void trust_to_end(const std::vector<Span>& places) {
    for (Span place : places)
      proved_.trusted.push_back(fmt::format("that `{}` comes to an end ({})", sources_.quote(place),
                                            sources_.place(place)));
  }

  void dump(const std::vector<Obligation>& obligations, Discharger& discharger) const {
    std::filesystem::create_directories(options_.dump_folder);
    for (std::size_t i = 0; i < obligations.size(); ++i) {
      const Obligation& obligation = obligations[i];
      system::write_file(
          fmt::format("{}/{:04}-{}-line-{}.smt2", options_.dump_folder, i + 1,
                      name_of(obligation.check), sources_.locate(obligation.where).line),
          fmt::format("; It holds if this is unsatisfiable.\n(set-option :smt.mbqi false)\n(push "
                      "1)\n{}(check-sat)\n",
                      discharger.script_of(obligation).text));
    }
  }

  void report_open(const Obligation& obligation, const Outcome& outcome, Machine& machine,
                   Discharger& discharger) {
    const bool lacks_power = outcome.answer.kind == Kind::gave_up &&
                             (is_old(version_) || !outcome.answer.reason.empty());
    if (outcome.answer.kind != Kind::broke)
      suspects_.push_back({obligation.origin, Check::commutativity <= obligation.check &&
                                                  obligation.check <= Check::nonblocking});
    if (!outcome.fails() || lacks_power) {
      if (budget_.exhausted()) return;
      const std::string reason = !lacks_power       ? outcome.answer.reason
                                 : is_old(version_) ? fmt::format("Z3 {} gave up", version_)
                                                    : "the solver gave up on nonlinear arithmetic";
      report::Finding& finding = diagnostics_.add(
          Verdict::unknown, "solver", obligation.where,
          fmt::format("this {} obligation is undecided: {}", name_of(obligation.check), reason));
      if (is_old(version_)) finding.notes = {install_advice};
      return;
    }
    Explanation explanation = obligation.explain();
    // What one fragment fails to match, it also fails to match before returning.
    if (obligation.check == Check::refinement && !unmatched_.insert(explanation.where).second)
      return;
    add_readings(explanation, machine, outcome.failed_goal);
    const bool has_values = ++explained_ <= most_explained;
    report::Finding finding =
        finding_of(explanation,
                   has_values ? discharger.counterexample(obligation, outcome.failed_goal,
                                                          explanation.focus, probes_of(explanation))
                              : std::vector<std::string>{},
                   sources_);
    finding.kind = name_of(obligation.check);
    std::ranges::copy(withdrawn_[obligation.origin.procedure], std::back_inserter(finding.notes));
    report::Finding& added =
        diagnostics_.add(Verdict::violated, finding.kind, explanation.where, finding.message);
    added = std::move(finding);
  }

  void report_vacuity(const std::vector<const Premise*>& premises) {
    for (const Premise* premise : premises) {
      diagnostics_
          .add(Verdict::unknown, "vacuous", premise->where,
               premise->what + " is contradictory, so anything would follow from it")
          .label = "no state satisfies this";
      if (premise->is_axioms) return;
    }
  }

  void report_hazards(Termination& termination, Discharger& discharger) {
    const auto holds = [&](const std::vector<Obligation>& obligations) {
      return !options_.assume_termination &&
             std::ranges::all_of(discharger.discharge(obligations, false), &Outcome::holds);
    };
    std::set<Span> seen;
    for (const Hazard* hazard : termination.unresolved(holds)) {
      if (!seen.insert(hazard->where).second || budget_.exhausted()) continue;
      if (options_.assume_termination) {
        assumed_to_end_.push_back(hazard->where);
        continue;
      }
      const auto [harm, advice] =
          hazard->is_definition
              ? std::pair(", and then its definition may be contradictory",
                          "give it an input that falls at each call, or pass --assume-termination")
              : std::pair(", and the proof needs the thread to get past it",
                          "if it stops here, other threads see a fragment that is half done: yield "
                          "before it, give it a `measure`, or pass --assume-termination");
      diagnostics_.add(Verdict::unknown, "termination", hazard->where, hazard->doubt + harm)
          .notes = {advice};
    }
  }

  void search(Machine& machine, Discharger& discharger) {
    const Ask ask = [&](Term formula, const TermList& probes, std::uint64_t effort) {
      return discharger.find_model(formula, probes, effort);
    };
    Searched searched = search_for_schedule(machine, suspects_,
                                            {options_.search_threads, options_.search_steps}, ask);
    proved_.schedule = std::move(searched.timeline);
    proved_.report.fields.emplace_back("search", searched.status);
    if (searched.finding) proved_.report.findings.push_back(std::move(*searched.finding));
    proved_.report.appendix.insert(0, searched.conclusion);
  }

  const Layout& layout_;
  const Sources& sources_;
  const ProveOptions& options_;
  const system::Budget& budget_;
  Diagnostics& diagnostics_;
  Proved& proved_;
  std::string version_;
  std::vector<Suspect> suspects_;
  std::vector<Span> assumed_to_end_;
  std::set<Span> unmatched_;
  std::map<const Procedure*, std::set<std::string>> withdrawn_;  // Notes for a root's failures.
  Term all_finite_ = nullptr;
  std::size_t explained_ = 0;
};

void run_stages(std::vector<ProgramText> texts, const ProveOptions& options,
                const system::Budget& budget, Proved& proved) {
  std::vector<report::Finding>& findings = proved.report.findings;
  std::vector<Source> sources;
  for (ProgramText& text : texts) sources.push_back({std::move(text.name), std::move(text.text)});
  const Parsed parsed = parse_program(std::move(sources), options.libraries);
  findings = parsed.errors;
  if (!parsed.program) return;
  if (std::ranges::all_of(parsed.program->procedures, &Procedure::from_library)) {
    return findings.push_back({.verdict = Verdict::error,
                               .kind = "empty",
                               .message = "there is no procedure to prove",
                               .where = {proved.report.input}});
  }
  Diagnostics diagnostics(parsed.program->sources);
  try {
    if (const std::unique_ptr<Layout> layout = lay_out(*parsed.program, diagnostics)) {
      const Reduction reduction = check_reduction(*layout, diagnostics);
      if (!diagnostics.has_errors())
        Prover(*layout, options, budget, diagnostics, proved).run(reduction);
    }
  } catch (const Stop& stop) {
    findings.push_back(stop.finding);
  } catch (const std::length_error& error) {
    findings.push_back({.verdict = Verdict::error, .kind = "limit", .message = error.what()});
  } catch (const std::bad_alloc&) {
    findings.push_back({.verdict = Verdict::unknown, .kind = "limit", .message = "memory ran out"});
  }
  const std::vector<report::Finding> found = diagnostics.take();
  findings.insert(findings.begin(), found.begin(), found.end());
  std::ranges::stable_sort(findings, std::greater(), &report::Finding::verdict);
}

void summarise(Proved& proved) {
  report::Report& report = proved.report;
  report.verdict = report.findings.empty() ? Verdict::holds : report.findings[0].verdict;
  const std::string obligations = report::counted(proved.obligations, "obligation");
  if (report.verdict == Verdict::holds)
    report.summary = obligations + " proved, for any number of threads";
  if (report.verdict != Verdict::holds && proved.obligations > 0)
    report.summary =
        fmt::format("{} in {}", report::counted(report.findings.size(), "finding"), obligations);
  for (std::size_t i = 0; i < std::min(proved.trusted.size(), most_trusted_shown); ++i)
    report.appendix += "trusted: " + proved.trusted[i] + '\n';
  if (proved.trusted.size() > most_trusted_shown)
    report.appendix += fmt::format("trusted: {} more, which --json lists\n",
                                   proved.trusted.size() - most_trusted_shown);
  report.fields.emplace_back("obligations", proved.obligations);
  report.fields.emplace_back("trusted",
                             report::Field::List(proved.trusted.begin(), proved.trusted.end()));
}

}  // namespace

Proved prove_program(std::vector<ProgramText> program, const ProveOptions& options) {
  const system::Budget budget(options.limits);
  Proved proved{.report = {.input = program.empty() ? "" : program[0].name}};
  smt::DeepThread([&] { run_stages(std::move(program), options, budget, proved); }).finish();
  summarise(proved);
  proved.report.seconds = budget.seconds_spent();
  return proved;
}

}  // namespace seriatim::civl

seriatim::ProofResult seriatim::prove(std::vector<ProgramText> program,
                                      const ProveOptions& options) {
  civl::Proved proved = civl::prove_program(std::move(program), options);
  ProofResult result{proved.report.verdict,      {},
                     proved.obligations,         std::move(proved.trusted),
                     std::move(proved.schedule), report::to_text(proved.report)};
  for (const report::Finding& finding : proved.report.findings)
    result.findings.push_back(
        {finding.kind, finding.message, finding.where.file, finding.where.line});
  return result;
}
