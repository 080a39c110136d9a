#include <atomic>
#include <cassert>
#include <thread>

int main() {
  std::atomic<int> count = 0;
  std::thread other([&] { ++count; });
  ++count;
  other.join();
  assert(count == 2);
}
