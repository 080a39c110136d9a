// Chase and Lev's deque, at a fixed size. Its owner pushes and takes at the bottom; thieves steal
// from the top. With the argument "weakened", its fences are acq_rel, and an item can be had twice.
// expect: holds
#include <atomic>
#include <cassert>
#include <string_view>
#include <thread>

using std::memory_order_acquire, std::memory_order_relaxed, std::memory_order_release;

std::memory_order fence_order = std::memory_order_seq_cst;

// Zero stands for no item.
class Deque {
 public:
  void push(int item) {
    const int bottom = bottom_.load(memory_order_relaxed);
    items_[bottom].store(item, memory_order_relaxed);
    bottom_.store(bottom + 1, memory_order_release);
  }

  int take() {
    const int last = bottom_.load(memory_order_relaxed) - 1;
    bottom_.store(last, memory_order_release);
    std::atomic_thread_fence(fence_order);
    const int top = top_.load(memory_order_relaxed);
    if (top < last) return items_[last].load(memory_order_relaxed);
    const int item = top == last ? claim(top) : 0;
    bottom_.store(last + 1, memory_order_release);
    return item;
  }

  int steal() {
    const int top = top_.load(memory_order_acquire);
    std::atomic_thread_fence(fence_order);
    return top < bottom_.load(memory_order_acquire) ? claim(top) : 0;
  }

 private:
  int claim(int top) {
    const int item = items_[top].load(memory_order_relaxed);
    return top_.compare_exchange_strong(top, top + 1) ? item : 0;
  }

  std::atomic<int> top_{0}, bottom_{0};
  std::atomic<int> items_[4] = {};
};

// expect -- weakened: violated assertion; says seq_cst
int main(int count, char** arguments) {
  if (std::string_view(arguments[count - 1]) == "weakened") fence_order = std::memory_order_acq_rel;
  Deque deque;
  deque.push(1);
  deque.push(10);
  int stolen = 0;
  std::thread thief([&] {
    stolen += deque.steal();
    stolen += deque.steal();
  });
  const int taken = deque.take();
  thief.join();
  assert(stolen + taken + deque.take() == 11);
}
