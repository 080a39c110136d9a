#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

// Small objects, each right unless `planted`.
namespace seriatim::testing {

// It reuses nodes, so it needs the count of changes that shares a word with the top's index.
template <bool planted>
class RecyclingStack {
 public:
  void push(int value) {
    int index = 1;
    while (nodes_[index].taken.exchange(true)) ++index;
    nodes_[index].value = value;
    int top = top_;
    do {
      nodes_[index].next = top % capacity;
    } while (!top_.compare_exchange_strong(top, successor(top, index)));
  }

  std::optional<int> pop() {
    for (int top = top_; top % capacity != 0;) {
      Node& node = nodes_[top % capacity];
      const int value = node.value;
      if (top_.compare_exchange_strong(top, successor(top, node.next))) {
        node.taken = false;
        return value;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr int capacity = 8;
  struct Node {
    std::atomic<bool> taken;
    std::atomic<int> value;
    std::atomic<int> next;
  };

  static int successor(int top, int index) {
    return planted ? index : (top / capacity + 1) * capacity + index;
  }

  std::array<Node, capacity> nodes_ = {};
  std::atomic<int> top_ = 0;
};

// Two enqueues must not both fill the first empty slot.
template <bool planted>
class SlotQueue {
 public:
  void enqueue(int value) {
    for (std::atomic<int>& slot : slots_) {
      int empty = 0;
      if (planted && slot == empty) return slot.store(value);
      if (!planted && slot.compare_exchange_strong(empty, value)) return;
    }
  }

  std::optional<int> dequeue() {
    for (int head = head_; slots_[head] != 0;) {
      if (head_.compare_exchange_strong(head, head + 1)) return slots_[head];
    }
    return std::nullopt;
  }

 private:
  std::array<std::atomic<int>, 8> slots_ = {};
  std::atomic<int> head_ = 0;
};

// The size must change together with the contents.
template <bool planted>
class CountedBag {
 public:
  void add(int value) {
    std::unique_lock lock(mutex_);
    items_.push_back(value);
    if (planted) lock.unlock();
    ++size_;
  }

  bool take() {
    const std::scoped_lock lock(mutex_);
    if (items_.empty()) return false;
    items_.pop_back();
    --size_;
    return true;
  }

  int size() const { return size_; }

 private:
  std::mutex mutex_;
  std::vector<int> items_;
  std::atomic<int> size_ = 0;
};

// A write must release the box that it publishes.
template <bool planted>
class BoxedRegister {
 public:
  void write(int value) {
    boxes_[value] = value;
    current_.store(&boxes_[value], planted ? std::memory_order_relaxed : std::memory_order_release);
  }

  std::optional<int> read() const {
    const int* box = current_.load(std::memory_order_acquire);
    return box ? std::optional(*box) : std::nullopt;
  }

 private:
  std::array<int, 8> boxes_ = {};
  std::atomic<const int*> current_ = nullptr;
};

// Every enqueue must wake a waiter, not only the one that finds the queue empty.
template <bool planted>
class BlockingQueue {
 public:
  void enqueue(int value) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(value);
    if (!planted || items_.size() == 1) filled_.notify_one();
  }

  int dequeue() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return !items_.empty(); });
    const int value = items_.front();
    items_.pop_front();
    return value;
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<int> items_;
};

}  // namespace seriatim::testing
