#pragma once

#include <atomic>
#include <cstdint>

// The algorithm of algorithm.civl.
template <class Count>
class BasicStock {
 public:
  void supply() { ++count_; }

  bool take() {
    for (Count seen = count_; seen > 0;) {
      if (count_.compare_exchange_weak(seen, seen - 1)) return true;
    }
    return false;
  }

 private:
  std::atomic<Count> count_ = 0;
};

using Stock = BasicStock<std::int64_t>;

// Wrong, but only once it holds 256 items.
using NarrowStock = BasicStock<std::uint8_t>;

// Wrong: it saves the loop by taking first, and putting back what was not there.
class EagerStock {
 public:
  void supply() { ++count_; }

  bool take() {
    if (count_-- > 0) return true;
    ++count_;
    return false;
  }

 private:
  std::atomic<std::int64_t> count_ = 0;
};
