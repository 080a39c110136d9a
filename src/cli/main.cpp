#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/parse.hpp"
#include "system/descriptor.hpp"
#include "system/interrupt.hpp"

namespace seriatim::cli {
namespace {

std::vector<Command*> built_commands() {
  return {
#ifdef SERIATIM_WITH_CHECK
      &check_command(),
#endif
#ifdef SERIATIM_WITH_EXPLORE
      &explore_command(),
#endif
#ifdef SERIATIM_WITH_PROVE
      &prove_command(),
#endif
  };
}

Limits limits_of(const CommonOptions& options) {
  constexpr std::uint64_t most_jobs = 4096;
  if (options.jobs > most_jobs) throw UsageError("--jobs: at most 4096");
  Limits limits{.memory = options.memory,
                .jobs = static_cast<unsigned>(options.jobs.value_or(0)),
                .cancel = &system::catch_interrupts()};
  if (options.timeout) limits.timeout = std::chrono::duration<double>(*options.timeout);
  return limits;
}

// Says what the exception being handled means to the user.
report::Report report_of_exception(const std::string& input) {
  report::Finding finding{.verdict = Verdict::error};
  try {
    throw;
  } catch (const UsageError& mistake) {
    finding.kind = "usage";
    finding.message = mistake.what();
    finding.notes = {"--help lists the options, with examples"};
  } catch (const std::bad_alloc&) {
    finding = {.verdict = Verdict::unknown, .kind = "limit", .message = "memory ran out"};
  } catch (const std::exception& failure) {
    finding.kind = "failure";
    finding.message = failure.what();
  }
  return report::failure(input, std::move(finding));
}

Verdict run(const std::vector<std::string>& words) {
  CommonOptions common;
  const std::vector<Command*> commands = built_commands();
  std::vector<Description> descriptions;
  for (Command* command : commands) {
    descriptions.push_back(command->describe());
    std::ranges::move(common.options(), std::back_inserter(descriptions.back().options));
  }

  const Parsed parsed = parse(descriptions, words);
  if (parsed.answer) {
    if (!system::write_all(STDOUT_FILENO, *parsed.answer)) system::throw_errno("cannot write");
    return Verdict::holds;
  }
  Output output(descriptions[parsed.command].name, common);
  try {
    commands[parsed.command]->run({parsed.inputs, parsed.passed_on, limits_of(common)}, output);
  } catch (const std::exception&) {
    output.add(report_of_exception(parsed.inputs.front()));
  }
  output.write_files();
  return output.verdict();
}

}  // namespace
}  // namespace seriatim::cli

int main(int argc, char** argv) {
  using namespace seriatim;
  // A closed pipe or a file size limit becomes a failed write, so that clean-up still happens.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    return exit_status(cli::run(words));
  } catch (const std::exception&) {
    const report::Report failure = cli::report_of_exception("");
    std::fputs(to_text(failure).c_str(), stderr);
    if (std::ranges::count(words, "--json") > 0) std::fputs(to_json(failure).c_str(), stdout);
    return exit_status(failure.verdict);
  }
}
