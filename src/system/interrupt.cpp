#include "system/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace seriatim::system {
namespace {

std::atomic<bool> interrupted;

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    // Under nohup the caller has asked that a hang-up change nothing.
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = signal == SIGINT ? SA_RESETHAND : 0;
    sigaction(signal, &action, nullptr);
  }
  return interrupted;
}

}  // namespace seriatim::system
