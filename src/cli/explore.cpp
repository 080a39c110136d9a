#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <random>

#include "cli/command.hpp"
#include "cli/explore_pieces.hpp"
#include "cli/explore_program.hpp"
#include "cli/output.hpp"
#include "report/progress.hpp"
#include "report/wording.hpp"
#include "runtime/host/verdicts.hpp"
#include "system/process.hpp"

namespace seriatim::cli {
namespace {

using runtime::Piece;
using runtime::Status;

std::string roughly(double count) {
  return count < 1e6 ? report::with_commas(std::llround(count)) : fmt::format("{:.2g}", count);
}

double seconds_left(const Status& status) {
  return status.runs_left * status.seconds /
         static_cast<double>(status.tally.executions + status.tally.blocked + 1);
}

std::string progress_line(const Status& status) {
  const auto done = static_cast<double>(status.tally.executions);
  return fmt::format("{}, {} a second; about {} in all, and {} to go",
                     report::counted(status.tally.executions, "execution"),
                     report::with_commas(static_cast<std::uint64_t>(done / status.seconds)),
                     roughly(done + status.executions_left),
                     report::describe_seconds(seconds_left(status)));
}

// What is known once a run that began from `before` has reached `now`.
Status continued(const Status& before, Status now) {
  now.seconds += before.seconds;
  if (!now.started_over) now.add(before.tally, before.problems);
  now.started_over |= before.started_over;
  return now;
}

class Explore : public Command {
 public:
  Description describe() override {
    return {
        "explore",
        "Run every schedule and weak-memory behaviour of a C or C++ program",
        "PROGRAM",
        "The source files of one program, or an executable built with seriatim-cc or seriatim-c++",
        "Flags for the compiler, or arguments for the executable",
        {
            {"--memory-model",
             "MODEL",
             "rc11 (the default) is the C++ model; under sc every atomic is seq_cst",
             &model_,
             {"rc11", "sc"}},
            {"--outcomes", "", "Tally the distinct texts that executions print",
             &options_.outcomes},
            {"--no-spurious", "", "No spurious weak-CAS failures or wake-ups", &no_spurious_},
            {"--leaks", "", "Report memory that is unreachable at the end of an execution",
             &options_.leaks},
            {"--suppress", "PATTERN",
             "Explore races in a matching function, file or variable as relaxed atomics",
             &options_.suppressions},
            {"--loop-limit", "N",
             "Give up on a loop after N repeated or stale reads (default 2000)", &loop_limit_},
            {"--compiler", "PATH", "The compiler for source files (default: cc or c++)",
             &compiler_},
            {"--html", "FILE", "Draw a failure on a timeline page", &html_},
            {"--replay", "TOKEN", "Run only the execution that a report named", &options_.replay},
            {"--gdb", "", "With --replay: stop at the failure in gdb", &gdb_},
            {"--estimate", "", "Only estimate the size of the search", &estimate_},
            {"--preemptions", "N",
             "Run only the schedules with at most N preemptions or stale reads", &preemptions_},
            {"--samples", "N", "Run only N random executions", &options_.samples},
            {"--seed", "N", "The seed for --samples (default 1)", &seed_},
            {"--save", "FILE",
             "Keep the search in FILE as it goes, and resume from FILE if it exists", &save_},
            {"--split", "N", "Cut the search into N work files, in the folder that --into names",
             &split_},
            {"--into", "PATH", "The folder for --split", &into_},
            {"--piece", "FILE", "Run or resume one work file; NAME.work gives NAME.result",
             &piece_},
            {"--merge", "",
             "Give the verdict of a split search; the inputs are result files or their folder",
             &merge_},
        },
        {
            {"seriatim explore test.cpp", "Compile a program and explore it"},
            {"seriatim explore test.cpp queue.cpp -- -Iinclude -O2",
             "With more sources, and flags"},
            {"seriatim explore --memory-model sc --outcomes test.cpp",
             "List what it can print under SC"},
            {"seriatim explore --samples 100000 build/big_test",
             "Sample a program too large to finish"},
        }};
  }

  void run(const Invocation& invocation, Output& output) override {
    check_usage();
    if (merge_) return output.add(merge(invocation.inputs));
    const system::Budget budget(invocation.limits);
    const std::string& input = invocation.inputs.front();
    read_options();
    runtime::Request request = runtime::request_for(options_, budget);
    if (auto finding = program_.prepare(invocation, compiler_, budget)) {
      return output.add(report::failure(input, std::move(*finding)));
    }
    if (gdb_) program_.debug(options_.replay);

    const runtime::Result result = search(request, budget);
    report::Report report =
        report_of(input, request.options, result,
                  [&](const std::string& token) { return replay_note(invocation, token); });
    if (!html_.empty()) write_html(timeline_of(report, result.status), html_);
    if (split_ || estimate_) describe_size(report, result, budget);
    if (!piece_.empty() && report.verdict <= Verdict::unknown)
      describe_piece(report, result.status);
    output.add(report);
  }

 private:
  void check_usage() const {
    const int modes = merge_ + estimate_ + split_.has_value() + !piece_.empty() + !save_.empty() +
                      !options_.replay.empty();
    if (modes > 1)
      throw UsageError(
          "--replay, --estimate, --save, --split, --piece and --merge exclude one another");
    if (split_.has_value() == into_.empty()) throw UsageError("--split and --into go together");
    if (split_ && (*split_ == 0 || *split_ > 100'000))
      throw UsageError("--split: from 1 to 100,000 pieces");
    if (split_ && std::filesystem::exists(into_) && !std::filesystem::is_empty(into_))
      throw UsageError("--into: " + into_ + " is not empty");
    if (gdb_ && options_.replay.empty()) throw UsageError("--gdb needs --replay");
    if (seed_ && !options_.samples) throw UsageError("--seed needs --samples");
  }

  void read_options() {
    const auto bounded = [](std::uint64_t number) {
      return static_cast<unsigned>(std::min<std::uint64_t>(number, exploration::most_events));
    };
    options_.memory_model = model_ == "sc" ? MemoryModel::sc : MemoryModel::rc11;
    options_.spurious = !no_spurious_;
    options_.loop_limit = bounded(loop_limit_.value_or(options_.loop_limit));
    options_.seed = seed_.value_or(options_.seed);
    if (preemptions_) options_.preemptions = bounded(*preemptions_);
  }

  // Makes `request` go on from a file, if there is one, and returns where to keep the search.
  std::string load_piece(runtime::Request& request) {
    std::string kept = piece_.empty()
                           ? save_
                           : std::filesystem::path(piece_).replace_extension(".result").string();
    if (kept.empty() && !split_) return kept;
    std::random_device random;
    state_ = {std::uint64_t{random()} << 32 | random(), program_.hash(), 0, split_.value_or(1),
              request.options};
    const bool resumes = std::filesystem::exists(kept);
    if (!resumes && piece_.empty()) return kept;

    const std::string& source = resumes ? kept : piece_;
    const Piece loaded = read_piece(source);
    if (loaded.program != state_.program)
      throw std::runtime_error(source + " is from another program, or another build of it");
    if (piece_.empty() && (loaded.count != 1 || encode(runtime::Request{loaded.options}) !=
                                                    encode(runtime::Request{request.options}))) {
      throw std::runtime_error(source + " is from a search with other options");
    }
    if (resumes && !piece_.empty()) {
      const Piece asked = read_piece(piece_);
      if (asked.search != loaded.search || asked.index != loaded.index)
        throw std::runtime_error(kept + " is the result of another piece");
    }
    state_ = loaded;
    request.options = loaded.options;
    request.lessons = loaded.status.lessons;
    request.work = loaded.status.work;
    return kept;
  }

  runtime::Result search(runtime::Request& request, const system::Budget& budget) {
    const std::string kept = load_piece(request);
    const Status before = state_.status;
    // What ended the search before still stands.
    if (before.gave_up &&
        std::ranges::count(before.problems, Verdict::violated, &runtime::Problem::verdict) != 0)
      return {before};
    report::Progress progress;
    request.split = split_.value_or(0);
    request.estimates_only = estimate_;
    request.reports_progress = isatty(STDERR_FILENO) != 0;
    request.reports_work = !kept.empty();
    const auto keep = [&](const Status& status) {
      state_.status = continued(before, status);
      if (!kept.empty()) write_piece(kept, state_);
    };
    runtime::Result result = program_.explore(request, budget, [&](const Status& status) {
      keep(status);
      if (progress.due()) progress.show(progress_line(state_.status));
    });
    if (result.status.is_final) keep(result.status);
    result.status = state_.status;
    return result;
  }

  // Unless the search has failed or ended already, its size is all there is to say.
  void describe_size(report::Report& report, const runtime::Result& result,
                     const system::Budget& budget) {
    const Status& status = result.status;
    if (result.cut_short || status.gave_up || (estimate_ && status.work.empty())) return;
    const double total = static_cast<double>(status.tally.executions) + status.executions_left;
    report.fields.emplace_back("estimate", total);
    std::erase_if(report.findings,
                  [](const report::Finding& finding) { return finding.kind == "limit"; });
    if (estimate_) {
      const double seconds = status.runs_left * status.seconds_per_run / budget.jobs();
      report.fields.emplace_back("estimated_seconds", seconds);
      report.summary =
          fmt::format("about {} executions, in about {} with {}", roughly(total),
                      report::describe_seconds(seconds), report::counted(budget.jobs(), "job"));
      return;
    }
    write_split(into_, state_);
    report.verdict = Verdict::unknown;
    report.summary = fmt::format("about {} executions, cut into {} in {}", roughly(total),
                                 report::counted(*split_, "work file"), into_);
  }

  // Only the merge can say `holds`.
  void describe_piece(report::Report& report, const Status& status) const {
    if (!status.work.empty()) return;
    std::erase_if(report.findings,
                  [](const report::Finding& finding) { return finding.kind == "vacuous"; });
    report.verdict = Verdict::unknown;
    report.summary =
        fmt::format("piece {} of {} is finished, with {}; --merge gives the verdict", state_.index,
                    state_.count, report::counted(status.tally.executions, "execution"));
  }

  std::string replay_note(const Invocation& invocation, const std::string& token) const {
    std::string line =
        "to see this again, or with --gdb to debug it: seriatim explore --replay " + token;
    if (!compiler_.empty()) line += " --compiler " + system::shell_quoted(compiler_);
    for (const std::string& input : invocation.inputs) line += ' ' + system::shell_quoted(input);
    if (!invocation.passed_on.empty()) line += " --";
    for (const std::string& word : invocation.passed_on) line += ' ' + system::shell_quoted(word);
    return line;
  }

  ExploreOptions options_;
  std::string model_, compiler_, html_, save_, into_, piece_;
  std::optional<std::uint64_t> loop_limit_, preemptions_, seed_, split_;
  bool no_spurious_ = false, gdb_ = false, estimate_ = false, merge_ = false;
  ExploredProgram program_;
  Piece state_;
};

}  // namespace

Command& explore_command() {
  static Explore command;
  return command;
}

}  // namespace seriatim::cli
