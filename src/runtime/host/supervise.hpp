#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "runtime/protocol.hpp"
#include "system/budget.hpp"

// The host's side of an exploration, which runs in another process.
namespace seriatim::runtime {

struct Result {
  Status status;
  std::optional<std::string> cut_short;  // Why the host stopped it, or how it died.
};

// Throws std::invalid_argument if the options contradict one another.
Request request_for(const ExploreOptions& options, const system::Budget& budget);

// Reads statuses until the last, and asks the explorer to stop when the budget is spent. `receive`
// waits a moment for more bytes, and returns false once there will be none.
Result supervise(pid_t explorer, const std::function<bool(std::string&)>& receive,
                 const system::Budget& budget,
                 const std::function<void(const Status&)>& on_status = {});

}  // namespace seriatim::runtime
