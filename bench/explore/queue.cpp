// The test that DSCheck times: a Michael-Scott queue with one producer and one consumer, and no
// reclamation. The number of items is the program's argument.
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <thread>

struct Node {
  std::atomic<Node*> next{nullptr};
};

class Queue {
 public:
  void push() {
    Node* node = new Node;
    Node* tail = tail_.load();
    for (Node* last = tail;; last = last->next.load()) {
      Node* none = nullptr;
      if (last->next.compare_exchange_strong(none, node)) break;
    }
    tail_.compare_exchange_strong(tail, node);
  }

  bool pop() {
    while (true) {
      Node* head = head_.load();
      Node* next = head->next.load();
      if (next == nullptr) return false;
      if (head_.compare_exchange_strong(head, next)) return true;
    }
  }

 private:
  Node sentinel_;
  std::atomic<Node*> head_{&sentinel_};
  std::atomic<Node*> tail_{&sentinel_};
};

int main(int, char** arguments) {
  const int items = std::atoi(arguments[1]);
  Queue queue;
  int popped = 0;
  std::thread producer([&] {
    for (int i = 0; i < items; ++i) queue.push();
  });
  std::thread consumer([&] {
    for (int i = 0; i < items; ++i) popped += queue.pop();
  });
  producer.join();
  consumer.join();
  while (queue.pop()) ++popped;
  assert(popped == items);
}
