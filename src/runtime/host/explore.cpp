// seriatim::explore. The test runs in a child process, whose memory the runtime may roll back at
// will.
#include "seriatim/explore.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "runtime/host/verdicts.hpp"
#include "runtime/session/start.hpp"
#include "system/descriptor.hpp"

namespace seriatim {

namespace {

int call(void* test) {
  (*static_cast<const std::function<void()>*>(test))();
  return 0;
}

runtime::Result run_in_child(void* test, const runtime::Request& request,
                             const system::Budget& budget) {
  const std::string encoded = encode(request);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) system::throw_errno("cannot make a pipe");
  const system::Descriptor ours(ends[0]);
  system::Descriptor theirs(ends[1]);
  const pid_t child = fork();
  if (child < 0) system::throw_errno("cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    __seriatim_explore(encoded.data(), encoded.size(), theirs.number(), call, test);
  }
  theirs = system::Descriptor();

  const auto receive = [&](std::string& into) {
    constexpr int milliseconds = 50;
    pollfd watched{ours.number(), POLLIN, 0};
    return poll(&watched, 1, milliseconds) <= 0 || system::read_some(ours.number(), into);
  };
  runtime::Result result = runtime::supervise(child, receive, budget);
  kill(child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return result;
}

}  // namespace

Exploration explore(const std::function<void()>& test, const ExploreOptions& options) {
  void* argument = const_cast<std::function<void()>*>(&test);
  const system::Budget budget(options.limits);
  runtime::Request request;
  runtime::Result result;
  try {
    if (!__seriatim_prepare())
      throw std::runtime_error("none of the program was compiled with Seriatim's instrumentation");
    __seriatim_debug(call, argument);
    request = runtime::request_for(options, budget);
    result = run_in_child(argument, request, budget);
  } catch (const std::exception& failure) {
    result.status.add({Verdict::error, "usage", failure.what()});
  }

  const report::Report report =
      runtime::report_of("the test", request.options, result, [](const std::string& token) {
        return fmt::format("to stop at the failure in a debugger: {}={} gdb -ex run --args {}",
                           runtime::replay_variable, token, program_invocation_name);
      });
  runtime::Tally& tally = result.status.tally;
  Exploration exploration{.verdict = report.verdict,
                          .executions = tally.executions,
                          .blocked = tally.blocked,
                          .outcomes = std::move(tally.outcomes),
                          .seconds = report.seconds,
                          .text = to_text(report)};
  if (!report.findings.empty()) {
    exploration.kind = report.findings.front().kind;
    exploration.message = report.findings.front().message;
  }
  if (const runtime::Problem* problem = runtime::worst_problem(result.status))
    exploration.replay = problem->replay;
  return exploration;
}

}  // namespace seriatim
