#include <fmt/core.h>
#include <sys/stat.h>

#include <cctype>
#include <utility>

#include "cli/check_report.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "history/room.hpp"
#include "report/progress.hpp"
#include "report/wording.hpp"
#include "seriatim/history_file.hpp"
#include "system/budget.hpp"

#ifdef SERIATIM_WITH_ACTIONS
#include "seriatim/actions.hpp"
#endif

namespace seriatim::cli {
namespace {

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

// Whether any name has changed.
bool lower_names(History<>& history) {
  bool changed = false;
  for (Operation<>& operation : history) {
    const Value lower = lower_case(std::string(operation.input.f.text()));
    changed |= std::exchange(operation.input.f, lower) != lower;
  }
  return changed;
}

bool same_file(const std::string& a, const std::string& b) {
  struct stat first {
  }, second{};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

class CheckCommand final : public Command {
 public:
  Description describe() override {
    return {
        .name = "check",
        .summary = "Decide whether recorded histories are linearizable",
        .inputs_name = "FILE",
        .inputs_help =
            "Histories: JSON Lines, or Jepsen's EDN, JSON or log; plain, gzip or zstd. "
            "- is standard input",
        .options =
            {{.name = "--model",
              .value_name = "MODEL",
              .help =
                  "What the object should behave as: register, kv, multi-register, counter, set, "
                  "queue, unordered-queue, priority-queue, stack, mutex, or a .civl file",
              .target = &model_,
              .suggestions = built_in_model_names(),
              .required = true},
             {"--init", "JSON", "The state that each object starts in", &init_},
             {"--independent", "", "Read Jepsen's values as [key value]", &independent_},
             {"--format",
              "F",
              "The histories' format, if it is not to be told from their content",
              &format_,
              {"jsonl", "edn", "json", "log"}},
             {"--order", "", "Print the linearization, or the longest partial one", &order_},
             {"--html", "FILE", "Draw the history as a page that needs no network", &html_}},
        .examples = {
            {"seriatim check --model register history.jsonl", "Check one history"},
            {"seriatim check --model register --independent --html run.html history.edn",
             "Check a Jepsen run with many keys, and draw it"},
            {"seriatim check --model account.civl history.jsonl", "Use a model of your own"}}};
  }

  void run(const Invocation& invocation, Output& output) override {
    if (!html_.empty() && invocation.inputs.size() > 1)
      throw UsageError("--html draws one history at a time");
    if (same_file(html_, invocation.inputs.front()) || same_file(html_, model_)) {
      throw UsageError("--html would overwrite an input");
    }
    history::prepare_heap();
    try {
      const AnyModel model = load_model();
      for (const std::string& input : invocation.inputs)
        check_input(input, model, invocation.limits, output);
    } catch (const ModelError& mistake) {
      output.add(report::failure(mistake.file(),
                                 {.verdict = Verdict::error,
                                  .kind = "model",
                                  .message = mistake.cause(),
                                  .where = {mistake.file(), mistake.line(), mistake.column()}}));
    }
  }

 private:
  bool is_built_in() const { return !lower_case(model_).ends_with(".civl"); }

  AnyModel load_model() const {
    Value start;
    try {
      if (!init_.empty()) start = Value::parse(init_);
    } catch (const std::invalid_argument& mistake) {
      throw UsageError(fmt::format("--init: {}", mistake.what()));
    }
    try {
      if (is_built_in()) return built_in_model(lower_case(model_), start);
#ifdef SERIATIM_WITH_ACTIONS
      return action_model(model_, start);
#else
      throw UsageError("a .civl model needs a build that includes the prove engine");
#endif
    } catch (const std::invalid_argument& mistake) {
      throw UsageError(mistake.what());
    }
  }

  Format format() const {
    if (format_.empty()) return Format::detect;
    if (format_ == "jsonl") return Format::jsonl;
    return format_ == "edn" ? Format::edn : format_ == "json" ? Format::json : Format::log;
  }

  void check_input(const std::string& input, const AnyModel& model, Limits limits,
                   Output& output) const {
    const auto fail = [&](Verdict verdict, const char* kind, const char* message,
                          std::uint32_t line) {
      output.add(
          report::failure(input, {.verdict = verdict,
                                  .kind = kind,
                                  .message = message,
                                  .where = {.file = input, .line = static_cast<int>(line)}}));
    };
    try {
      const system::Budget budget(limits);
      // The last history is left to the system: freeing it value by value would take a while.
      static HistoryFile& file = *new HistoryFile;
      file = {};
      file = read_history(input, {format(), independent_, limits});
      // Reading counts against the time limit, but only when it is long enough to matter.
      if (limits.timeout && budget.seconds_spent() > limits.timeout->count() / 20) {
        limits.timeout = std::chrono::duration<double>(*budget.seconds_left());
      }
      const CheckResult result = check_in_any_case(model, file.history, limits);
      output.add(report_of_check(input, model, file.history, result, order_));
      if (html_.empty()) return;
      Timeline timeline = timeline_of(model, file.history, result);
      timeline.title = input;
      timeline.annotations = std::move(file.annotations);
      write_html(timeline, html_);
    } catch (const HistoryError& mistake) {
      fail(Verdict::error, "bad-history", mistake.what(), mistake.line());
    } catch (const LimitReached& limit) {
      fail(Verdict::unknown, "limit", limit.what(), 0);
    }
  }

  // The built-in models' names are all in lower case, so "Read" can mean only one thing.
  CheckResult check_in_any_case(const AnyModel& model, History<>& history,
                                const Limits& limits) const {
    try {
      return check_with_progress(model, history, limits);
    } catch (const HistoryError&) {
      if (!is_built_in() || !lower_names(history)) throw;
    }
    return check_with_progress(model, history, limits);
  }

  static CheckResult check_with_progress(const AnyModel& model, const History<>& history,
                                         const Limits& limits) {
    report::Progress progress;
    const auto show = [&](std::size_t ordered) {
      if (!progress.due()) return;
      progress.show(fmt::format("{} of {} put in order", report::with_commas(ordered),
                                report::counted(history.size(), "operation")));
    };
    return check(model, history, {.limits = limits, .progress = show});
  }

  std::string model_;
  std::string init_;
  std::string format_;
  std::string html_;
  bool independent_ = false;
  bool order_ = false;
};

}  // namespace

Command& check_command() {
  static CheckCommand command;
  return command;
}

}  // namespace seriatim::cli
