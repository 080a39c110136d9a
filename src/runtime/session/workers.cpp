#include "runtime/session/workers.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace seriatim::runtime {

namespace {

[[noreturn]] void serve(Explorer& explorer, int socket) {
  std::string received;
  while (system::read_some(socket, received)) {
    const std::optional<std::string> message = take_frame(received);
    if (!message) continue;
    Status status = explorer.run_slice(*decode<Work>(*message));
    status.out_of_memory = Machine::out_of_memory != 0;
    if (!system::write_all(socket, framed(encode(status)))) break;
  }
  _exit(0);
}

}  // namespace

Worker::Worker(Explorer& explorer, std::size_t memory_limit) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return;
  system::Descriptor ours(ends[0]);
  const system::Descriptor theirs(ends[1]);
  const pid_t parent = getpid();
  explorer.machine().prepare_to_fork();
  id_ = fork();
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(0);
    explorer.machine().watch(memory_limit);
    serve(explorer, theirs.number());
  }
  if (id_ > 0) socket_ = std::move(ours);
}

Worker::~Worker() {
  if (id_ <= 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Worker::give(Work work) {
  system::write_all(socket(), framed(encode(work)));
  assigned = std::move(work);
}

void Worker::hurry() const { kill(id_, SIGALRM); }

std::optional<Status> Worker::receive() {
  if (!system::read_some(socket(), received_)) socket_ = system::Descriptor();
  const std::optional<std::string> message = take_frame(received_);
  return message ? decode<Status>(*message) : std::nullopt;
}

}  // namespace seriatim::runtime
