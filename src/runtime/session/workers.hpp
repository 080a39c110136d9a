#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/session/explorer.hpp"
#include "system/descriptor.hpp"

namespace seriatim::runtime {

// A forked copy of the explorer. It is given some work, runs one slice of it, and hands back all
// the rest. So the work that it has been given can always be saved, or given to another.
class Worker {
 public:
  Worker(Explorer& explorer, std::size_t memory_limit);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  int socket() const { return socket_.number(); }
  bool is_lost() const { return !socket_; }
  void give(Work work);
  // Asks for its slice to end now.
  void hurry() const;
  // Reads what it has sent, and returns the status once that is whole.
  std::optional<Status> receive();

  std::optional<Work> assigned;

 private:
  pid_t id_ = -1;
  system::Descriptor socket_;
  std::string received_;
};

}  // namespace seriatim::runtime
