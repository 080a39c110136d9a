#include "system/budget.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace seriatim::system {
namespace {

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

// Stopping short of the machine's memory turns a kill by the kernel into an `unknown`.
std::size_t default_memory() {
  static const std::size_t bytes = [] {
    std::size_t available = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
    std::size_t container = 0;
    if (std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
      available = std::min(available, container);
    }
    return available / 4 * 3;
  }();
  return bytes;
}

}  // namespace

Budget::Budget(const Limits& limits)
    : limits_(limits),
      jobs_(limits.jobs != 0 ? limits.jobs : usable_cores()),
      memory_(limits.memory ? *limits.memory : default_memory()) {}

double Budget::seconds_spent() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::optional<double> Budget::seconds_left() const {
  if (!limits_.timeout) return std::nullopt;
  return std::max(0.0, limits_.timeout->count() - seconds_spent());
}

std::optional<std::string> Budget::exhausted(std::size_t bytes_in_use) const {
  if (limits_.cancel && limits_.cancel->load(std::memory_order_relaxed)) {
    return "the run was interrupted";
  }
  if (bytes_in_use > memory_) {
    return fmt::format("the memory limit of {} was reached", describe_bytes(memory_));
  }
  if (seconds_left() == 0.0) {
    return fmt::format("the time limit of {:g} s was reached", limits_.timeout->count());
  }
  return std::nullopt;
}

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * page_bytes();
}

std::string describe_bytes(std::size_t bytes) {
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {"bytes", "KB", "MB"}) {
    if (amount < 1024) return fmt::format("{:.4g} {}", amount, unit);
    amount /= 1024;
  }
  return fmt::format("{:.3g} GB", amount);
}

}  // namespace seriatim::system
