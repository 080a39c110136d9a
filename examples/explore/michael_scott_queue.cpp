// Michael and Scott's queue. Nodes are never reused, so there is no ABA problem.
// With the argument "weakened", a pop does not acquire the node that it takes.
// expect: holds
#include <atomic>
#include <cassert>
#include <string_view>
#include <thread>

using std::memory_order_acquire, std::memory_order_relaxed, std::memory_order_release;

struct Node {
  int value = 0;
  std::atomic<Node*> next{nullptr};
};

std::memory_order take = memory_order_acquire;

class Queue {
 public:
  void push(int value) {
    Node* node = new Node{value};
    while (true) {
      Node* tail = tail_.load(memory_order_acquire);
      Node* next = nullptr;
      const bool linked = tail->next.compare_exchange_strong(next, node, std::memory_order_acq_rel);
      advance(tail_, tail, linked ? node : next);
      if (linked) return;
    }
  }

  // Zero if the queue is empty.
  int pop() {
    while (true) {
      Node* head = head_.load(memory_order_acquire);
      Node* next = head->next.load(take);
      if (next == nullptr) return 0;
      if (advance(head_, head, next)) return next->value;
    }
  }

 private:
  static bool advance(std::atomic<Node*>& end, Node* from, Node* to) {
    return end.compare_exchange_strong(from, to, memory_order_release, memory_order_relaxed);
  }

  Node sentinel_;
  std::atomic<Node*> head_{&sentinel_};
  std::atomic<Node*> tail_{&sentinel_};
};

// expect -- weakened: violated data-race; says use acquire on the load
int main(int count, char** arguments) {
  if (std::string_view(arguments[count - 1]) == "weakened") take = memory_order_relaxed;
  Queue queue;
  int popped = 0;
  std::thread first([&] { queue.push(1); });
  std::thread second([&] { queue.push(2); });
  std::thread consumer([&] { popped = queue.pop(); });
  first.join();
  second.join();
  consumer.join();
  assert(popped + queue.pop() + queue.pop() == 3);
}
