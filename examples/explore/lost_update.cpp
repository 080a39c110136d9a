// Two threads add one to a counter, each with a separate load and store.
// expect: violated assertion
#include <atomic>
#include <cassert>
#include <thread>

std::atomic<int> counter{0};

void increment() {
  const int seen = counter.load();
  counter.store(seen + 1);
}

int main() {
  std::thread first(increment);
  std::thread second(increment);
  first.join();
  second.join();
  assert(counter == 2);
}
