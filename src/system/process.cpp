#include "system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>

namespace seriatim::system {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  return pointers;
}

std::vector<char*> environment_with(const std::vector<std::string>& settings) {
  std::vector<char*> environment = pointers_to(settings);
  for (char** inherited = environ; *inherited; ++inherited) {
    const std::string_view entry = *inherited;
    const std::string_view name = entry.substr(0, entry.find('=') + 1);
    const auto overrides = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(settings, overrides)) environment.push_back(*inherited);
  }
  environment.push_back(nullptr);
  return environment;
}

// posix_spawn can neither tie a child's life to ours nor cap its memory, hence vfork.
[[gnu::noinline]] pid_t start(const Launch& launch, int input, int output) {
  std::vector<char*> arguments = pointers_to(launch.command);
  arguments.push_back(nullptr);
  const std::vector<char*> environment = environment_with(launch.environment);
  // The child's errno comes through a pipe, as sanitizers and emulators turn vfork into fork.
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("pipe");
  const Descriptor failures(ends[0]);
  Descriptor childs_failures(ends[1]);
  const pid_t child = vfork();
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (launch.memory) {
      const rlimit cap{*launch.memory, *launch.memory};
      setrlimit(RLIMIT_AS, &cap);
    }
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    if (launch.capture_errors) dup2(output, STDERR_FILENO);
    execvpe(arguments[0], arguments.data(), environment.data());
    [[maybe_unused]] const ssize_t sent = write(ends[1], &errno, sizeof errno);
    _exit(127);
  }
  if (child > 0) {
    childs_failures = Descriptor();
    int failure = 0;
    if (TEMP_FAILURE_RETRY(read(failures.number(), &failure, sizeof failure)) <= 0) return child;
    waitpid(child, nullptr, 0);
    errno = failure;
  }
  throw_errno("cannot run " + launch.command[0]);
}

}  // namespace

Process::Process(const Launch& launch) {
  // A socket, unlike a pipe, can be written to without SIGPIPE when the child has died.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_errno("socketpair");
  input_ = Descriptor(ends[0]);
  const Descriptor childs_input(ends[1]);
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("pipe");
  output_ = Descriptor(ends[0]);
  const Descriptor childs_output(ends[1]);
  id_ = start(launch, childs_input.number(), childs_output.number());
}

Process::~Process() {
  if (status_) return;
  kill(-id_, SIGKILL);
  wait();
}

void Process::send_some() {
  if (input_ && sent_ < unsent_.size()) {
    const ssize_t count = ::send(input_.number(), unsent_.data() + sent_, unsent_.size() - sent_,
                                 MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      sent_ += static_cast<std::size_t>(count);
    } else if (errno != EAGAIN && errno != EINTR) {
      input_ = Descriptor();
    }
  }
  if (input_ && sent_ < unsent_.size()) return;
  unsent_.clear();
  sent_ = 0;
  if (closing_) input_ = Descriptor();
}

Process::Received Process::receive(std::string& output, double seconds) {
  const Budget patience({.timeout = std::chrono::duration<double>(seconds), .jobs = 1});
  do {
    send_some();
    pollfd watched[] = {{output_.number(), POLLIN, 0},
                        {unsent_.empty() ? -1 : input_.number(), POLLOUT, 0}};
    const double milliseconds = std::min(*patience.seconds_left() * 1e3, 1e9);
    if (poll(watched, 2, static_cast<int>(std::ceil(milliseconds))) <= 0) break;
    if (watched[0].revents != 0) {
      return read_some(output_.number(), output) ? Received::some : Received::end;
    }
  } while (patience.seconds_left() > 0.0);
  return Received::nothing_yet;
}

int Process::wait() {
  if (status_) return *status_;
  // Until the child is reaped its id cannot be reused, so the rest of its group is safe to kill.
  siginfo_t ending = {};
  TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(id_), &ending, WEXITED | WNOWAIT));
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  status_ = ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status;
  return *status_;
}

Finished run(const Launch& launch, const Budget& budget, std::string_view input) {
  constexpr double seconds_between_checks = 0.05;
  Process child(launch);
  child.send(input);
  child.close_input();
  Finished finished;
  while (child.receive(finished.output, seconds_between_checks) != Process::Received::end) {
    finished.cut_short = budget.exhausted(finished.output.size());
    if (finished.cut_short) {
      kill(-child.id(), SIGKILL);
      break;
    }
  }
  finished.status = child.wait();
  return finished;
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-+=.,/:@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace seriatim::system
