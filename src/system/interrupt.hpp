#pragma once

#include <atomic>

namespace seriatim::system {

// From now on Ctrl-C, SIGTERM and SIGHUP set the returned flag (see Limits::cancel), so that the
// engine can report what it knows and clean up. A second Ctrl-C ends the process at once.
const std::atomic<bool>& catch_interrupts();

}  // namespace seriatim::system
