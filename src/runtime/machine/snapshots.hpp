#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "runtime/machine/layout.hpp"

namespace seriatim::runtime {

// Watches the memory that the program had when the search began. It is write-protected, and a page
// becomes *hot* when first written: only hot pages are ever copied. This sees the writes of
// uninstrumented libraries too, which a log of instrumented ones would miss.
class PageTracker {
 public:
  struct HotRange {
    Range range;
    std::unique_ptr<std::byte[]> original;
  };

  // Tracks the data of the program's modules, and every private anonymous mapping.
  void track_process();
  void track(Range range);

  // For the fault handler. Returns false if the address is not one that was being watched.
  bool note_write(Address address);

  const std::vector<Range>& tracked() const { return tracked_; }
  const std::vector<HotRange>& hot() const { return hot_; }
  std::size_t hot_bytes() const { return hot_bytes_; }

 private:
  std::vector<Range> tracked_;
  std::vector<HotRange> hot_;
  std::size_t hot_bytes_ = 0;
};

// Copies of some ranges of memory.
class Snapshot {
 public:
  void clear() { used_ = 0; }

  void add(Range range) {
    const std::size_t needed = used_ + sizeof range + round_up(range.size(), sizeof range);
    if (needed > bytes_.size()) bytes_.resize(2 * needed);
    *reinterpret_cast<Range*>(&bytes_[used_]) = range;
    copy(&bytes_[used_] + sizeof range, pointer_to(range.begin), range.size());
    used_ = needed;
  }

  void put_back() const {
    for (std::size_t at = 0; at < used_;) {
      const Range range = *reinterpret_cast<const Range*>(&bytes_[at]);
      copy(pointer_to(range.begin), &bytes_[at] + sizeof range, range.size());
      at += sizeof range + round_up(range.size(), sizeof range);
    }
  }

  std::size_t size() const { return used_; }

  // The C library's own memcpy, without the detour through its interposer.
  static void* (*copy)(void*, const void*, std::size_t);

 private:
  std::vector<std::byte> bytes_;
  std::size_t used_ = 0;
};

}  // namespace seriatim::runtime
