#include "check/watch.hpp"

#include "check/meter.hpp"

namespace seriatim::checking {

void Watch::poll() {
  if (auto reason = budget_.exhausted()) throw Stopped{std::move(*reason)};
  const double now = budget_.seconds_spent();
  if (now < next_measure_.load(std::memory_order_relaxed)) return;
  const std::unique_lock lock(reporting_, std::try_to_lock);
  if (!lock) return;
  next_measure_.store(now + seconds_between_measures, std::memory_order_relaxed);
  if (auto reason = budget_.exhausted(system::resident_bytes())) {
    throw Stopped{std::move(*reason), /*for_memory=*/true};
  }
  if (options_.progress) options_.progress(static_cast<std::size_t>(ordered_.load()));
}

}  // namespace seriatim::checking
