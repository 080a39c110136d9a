#include "smt/solver.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "report/wording.hpp"
#include "smt/model.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace seriatim::smt {
namespace {

constexpr std::string_view end_mark = "end of answer";
constexpr std::size_t longest_answer = 1 << 24;

bool mentions(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

std::string first_line(std::string_view text) {
  return report::shortened(text.substr(0, text.find('\n')), 200);
}

// Options outlast a reset, so all are always given.
std::string preamble_of(const Settings& settings) {
  return fmt::format(
      "(set-option :model.completion true)(set-option :smt.mbqi {})(set-option :smt.random_seed {})"
      "(set-option :smt.qi.eager_threshold {})(set-option :auto_config {})(set-option "
      ":smt.case_split {})"
      "(set-option :smt.arith.solver {})(set-option :smt.qi.lazy_threshold {})"
      "(set-option :smt.array.extensional {})\n",
      settings.use_models, settings.seed, settings.eagerness,
      settings.splitting == Splitting::by_activity, static_cast<int>(settings.splitting),
      settings.use_simplex ? 2 : 6, settings.patience, !settings.is_hasty);
}

// An error anywhere voids the answer: a solver that skipped a command answers another question.
Answer interpret(const std::string& output) {
  using enum Answer::Kind;
  const std::string lines = '\n' + output;
  if (const std::size_t error = lines.find("(error"); error != std::string::npos) {
    if (mentions(lines, "out of memory")) return {exhausted, "the solver ran out of memory"};
    return {broke, "the solver reported " + first_line(lines.substr(error))};
  }
  if (mentions(lines, "\nunsat\n")) return {unsatisfiable};
  if (mentions(lines, "\nsat\n")) return {satisfiable};
  if (!mentions(lines, "\nunknown\n")) return {broke, "the solver answered " + first_line(output)};
  if (mentions(lines, "incomplete")) return {gave_up, mentions(lines, "arith") ? "arithmetic" : ""};
  return {exhausted, "the solver reached its limit of effort"};
}

}  // namespace

Solver::Solver(std::string program, const system::Budget& budget)
    : program_(std::move(program)), budget_(budget) {}

Solver::~Solver() = default;

std::optional<std::string> Solver::exchange(const std::string& commands, double seconds,
                                            Answer& failure, const std::string& afterwards) {
  if (!process_) {
    // Z3 cannot start in less, and takes this much address space without touching it.
    constexpr std::size_t headroom = std::size_t{192} << 20;
    process_ = std::make_unique<system::Process>(
        system::Launch{.command = {program_, "-smt2", "-in"},
                       .memory = budget_.memory() / budget_.jobs() + headroom});
    preamble_.clear();
  }
  process_->send(commands);
  process_->send(fmt::format("(echo \"{}\")\n{}", end_mark, afterwards));
  const double deadline = budget_.seconds_spent() + seconds;
  std::string output;
  while (true) {
    const auto received = process_->receive(output, 0.02);
    const std::size_t tail = output.size() - std::min(output.size(), end_mark.size() + 4);
    if (output.ends_with('\n') && mentions(std::string_view(output).substr(tail), end_mark))
      return output;
    if (received == system::Process::Received::end || output.size() > longest_answer) {
      failure = {Answer::Kind::broke, mentions(output, "memory")
                                          ? "the solver ran out of memory"
                                          : "the solver stopped without an answer"};
    } else if (const std::optional<std::string> reason = budget_.exhausted()) {
      failure = {Answer::Kind::exhausted, *reason};
    } else if (budget_.seconds_spent() > deadline) {
      failure = {Answer::Kind::exhausted,
                 "the solver took more than " + report::describe_seconds(seconds)};
    } else {
      continue;
    }
    process_.reset();
    return std::nullopt;
  }
}

Answer Solver::check(const Script& script, Settings settings) {
  settings.is_hasty &= script.only_passes_arrays;
  Answer answer = check_once(script, settings);
  if (!settings.is_hasty ||
      (answer.kind != Answer::Kind::satisfiable && answer.kind != Answer::Kind::gave_up))
    return answer;
  settings.is_hasty = false;
  return check_once(script, settings);
}

Answer Solver::check_once(const Script& script, const Settings& settings) {
  const std::string preamble = preamble_of(settings);
  const bool is_new = !process_ || preamble_.empty();
  std::string commands = "(pop 1)";
  if (is_new || needs_reset_ || preamble != preamble_)
    commands = (is_new ? "" : "(reset)") + preamble;
  // The limit would also cancel the commands around the check.
  commands += fmt::format(
      "(push 1)\n{}(set-option :rlimit {})(check-sat)(set-option :rlimit 0)(get-info "
      ":reason-unknown)",
      script.text, settings.effort);
  Answer answer;
  const std::optional<std::string> output = exchange(commands, settings.seconds, answer);
  if (!output) return answer;
  preamble_ = preamble;
  answer = interpret(*output);
  needs_reset_ = answer.kind == Answer::Kind::exhausted;
  if (script.probes > 0 &&
      (answer.kind == Answer::Kind::satisfiable || answer.kind == Answer::Kind::gave_up)) {
    commands = "(get-value (";
    for (std::size_t i = 0; i < script.probes; ++i) commands += fmt::format("|probe {}|", i);
    Answer ignored;
    answer.values = read_values(exchange(commands + "))", settings.seconds, ignored).value_or(""));
    if (answer.values.size() != script.probes) answer.values.clear();
  }
  // An error leaves the stack in doubt.
  if (answer.kind == Answer::Kind::broke) process_.reset();
  return answer;
}

std::string Solver::version() {
  Answer ignored;
  // Z3 takes some milliseconds to set itself up at the first `push`, which can pass meanwhile.
  const std::string output =
      exchange("(get-info :version)", 10, ignored, preamble_of({}) + "(push 1)\n").value_or("");
  preamble_ = preamble_of({});
  constexpr std::string_view start = "(:version \"";
  if (!output.starts_with(start)) return {};
  return output.substr(start.size(), output.find('"', start.size()) - start.size());
}

std::string find_solver(const std::string& named) {
  if (!named.empty()) return named;
  if (const char* chosen = std::getenv("SERIATIM_Z3"); chosen && *chosen) return chosen;
  const std::string bundled = system::installation_prefix() + "/libexec/seriatim/z3";
  return access(bundled.c_str(), X_OK) == 0 ? bundled : "z3";
}

}  // namespace seriatim::smt
