// A sequence lock around a pair of numbers that must be equal.
// With the argument "weakened", the reader lacks its fence.
// expect: holds
#include <atomic>
#include <cassert>
#include <string_view>
#include <thread>

using std::memory_order_acquire, std::memory_order_relaxed, std::memory_order_release;

std::atomic<unsigned> version{0};
std::atomic<int> left{0}, right{0};
bool has_fence = true;

void write_pair(int value) {
  const unsigned even = version.load(memory_order_relaxed);
  version.store(even + 1, memory_order_relaxed);
  std::atomic_thread_fence(memory_order_release);
  left.store(value, memory_order_relaxed);
  right.store(value, memory_order_relaxed);
  version.store(even + 2, memory_order_release);
}

bool pair_is_equal() {
  while (true) {
    const unsigned before = version.load(memory_order_acquire);
    if (before % 2 != 0) continue;
    const int a = left.load(memory_order_relaxed);
    const int b = right.load(memory_order_relaxed);
    if (has_fence) std::atomic_thread_fence(memory_order_acquire);
    if (version.load(memory_order_relaxed) == before) return a == b;
  }
}

// expect -- weakened: violated assertion; says is stale
// expect --memory-model sc -- weakened: holds
int main(int count, char** arguments) {
  has_fence = std::string_view(arguments[count - 1]) != "weakened";
  const std::jthread writer([] { write_pair(7); });
  assert(pair_is_equal());
}
