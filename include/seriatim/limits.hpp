#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>

namespace seriatim {

// What an engine may spend. Reaching a limit makes the verdict `unknown`.
struct Limits {
  std::optional<std::chrono::duration<double>> timeout = std::nullopt;
  // In bytes. When absent, three quarters of what the machine or container has.
  std::optional<std::size_t> memory = std::nullopt;
  // Zero is every core.
  unsigned jobs = 0;
  // Set it from any thread, or from a signal handler, to stop the engine.
  const std::atomic<bool>* cancel = nullptr;
};

}  // namespace seriatim
