#pragma once

#include <optional>

#include "runtime/session/explorer.hpp"

namespace seriatim::runtime {

// Does what the request asks, alone or with workers, and writes statuses to the channel.
void coordinate(Explorer& explorer, const Request& request, const std::optional<Replay>& replay,
                int channel, const Stopwatch& since_start);

}  // namespace seriatim::runtime
