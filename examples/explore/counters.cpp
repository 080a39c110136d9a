// N threads each add to one counter, which gives N! executions. N is the argument, or else 9.
// expect -- 5: holds; executions 120
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <thread>
#include <vector>

int main(int count, char** arguments) {
  const int threads = count > 1 ? std::atoi(arguments[1]) : 9;
  std::atomic<int> counter{0};
  std::vector<std::jthread> adders(threads);
  for (std::jthread& adder : adders) adder = std::jthread([&] { ++counter; });
  adders.clear();
  assert(counter == threads);
}
