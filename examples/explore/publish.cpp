// A message is published with a relaxed store, so the reader may see the flag and not the message.
// expect: violated assertion; says use release on the store at publish.cpp
// expect --memory-model sc: holds
#include <atomic>
#include <cassert>
#include <thread>

std::atomic<int> message{0};
std::atomic<bool> ready{false};

int main() {
  const std::jthread writer([] {
    message.store(42, std::memory_order_relaxed);
    ready.store(true, std::memory_order_relaxed);
  });
  if (ready.load(std::memory_order_acquire)) {
    assert(message.load(std::memory_order_relaxed) == 42);
  }
}
