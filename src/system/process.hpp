#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/budget.hpp"
#include "system/descriptor.hpp"

namespace seriatim::system {

struct Launch {
  // The program, looked up on PATH, and its arguments. No shell sees them.
  std::vector<std::string> command;
  // NAME=value settings that add to, or override, our own environment.
  std::vector<std::string> environment = {};
  // A cap on the child's address space.
  std::optional<std::size_t> memory = std::nullopt;
  // Whether its standard error joins its output, or stays ours.
  bool capture_errors = true;
};

// A child process, in its own process group, with its input and output connected to us. The group
// is killed when this is destroyed, and the child dies with the *thread* that started it.
class Process {
 public:
  // Throws std::system_error if the program cannot be run.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }

  // Queues input. It is sent during `receive`, so neither side can block the other.
  void send(std::string_view bytes) { unsent_ += bytes; }
  // The child sees the end of its input once all that is queued has been sent.
  void close_input() { closing_ = true; }

  enum class Received { some, nothing_yet, end };
  // Sends what is queued, and waits up to `seconds` for output, which it appends.
  Received receive(std::string& output, double seconds);

  // Waits for the child to end. Returns its exit status, or 128 plus the signal that killed it.
  int wait();

 private:
  void send_some();

  pid_t id_ = 0;
  std::optional<int> status_;
  Descriptor input_;
  Descriptor output_;
  std::string unsent_;
  std::size_t sent_ = 0;
  bool closing_ = false;
};

struct Finished {
  int status = 0;
  std::string output;
  // Why it was killed before it ended, if it was (see Budget::exhausted).
  std::optional<std::string> cut_short;
};

// Runs a program to its end, or to the end of the budget.
Finished run(const Launch& launch, const Budget& budget, std::string_view input = {});

// A word as it must be typed into a shell, for commands that reports print.
std::string shell_quoted(std::string_view word);

}  // namespace seriatim::system
