// Treiber's stack. Nodes are never reused, so there is no ABA problem.
// With the argument "weakened", a push does not release its node.
// expect: holds
#include <atomic>
#include <cassert>
#include <string_view>
#include <thread>

struct Node {
  int value = 0;
  Node* next = nullptr;
};

std::memory_order publish = std::memory_order_release;

class Stack {
 public:
  void push(int value) {
    Node* node = new Node{value, top_.load(std::memory_order_relaxed)};
    while (!top_.compare_exchange_weak(node->next, node, publish, std::memory_order_relaxed))
      continue;
  }

  // Zero if the stack is empty.
  int pop() {
    Node* node = top_.load(std::memory_order_acquire);
    while (node != nullptr &&
           !top_.compare_exchange_weak(node, node->next, std::memory_order_acquire))
      continue;
    return node != nullptr ? node->value : 0;
  }

 private:
  std::atomic<Node*> top_{nullptr};
};

// expect -- weakened: violated data-race; says use release on the update
int main(int count, char** arguments) {
  if (std::string_view(arguments[count - 1]) == "weakened") publish = std::memory_order_relaxed;
  Stack stack;
  int popped = 0;
  std::thread first([&] { stack.push(1); });
  std::thread second([&] {
    stack.push(2);
    popped = stack.pop();
  });
  first.join();
  second.join();
  assert(popped + stack.pop() == 3);
  assert(stack.pop() == 0);
}
