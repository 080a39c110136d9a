#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "explore/graph.hpp"
#include "runtime/machine/failure.hpp"

namespace seriatim::runtime {

// What is known about each byte: the plain accesses to it, which stay out of the graph, and the
// graph's location for it. It is all one log, so going back is a matter of dropping its tail.
class Shadow {
 public:
  explicit Shadow(const Graph& graph) : graph_(graph), log_(1) {}

  std::uint32_t size() const { return log_.size(); }
  void truncate(std::uint32_t size) {
    for (; log_.size() > size; log_.pop_back()) *log_.back().head = log_.back().previous;
  }

  // These return null if there is no such access, or else a party that lasts until the next call.

  // Notes a plain access, and returns one that it races with.
  const Party* add(const PlainAccess& access, ThreadId thread);
  // Returns a plain access that the graph's last event races with.
  const Party* check(const Event& event);

  // The location of an atomic, unless part of it has been an atomic of another shape since.
  std::optional<LocationId> find_location(Address address, unsigned size) {
    const Record& newest = log_[cell_of(address).atomics];
    if (newest.address == address && newest.size == size && address % granule + size <= granule) {
      return newest.location;
    }
    return search_location(address, size);
  }
  void add_location(Address address, unsigned size, LocationId location);
  // An atomic access to these bytes that does not happen before the thread's next step.
  const Party* unordered_atomic(Address address, unsigned size, ThreadId thread);

 private:
  static constexpr unsigned granule = 8;

  // The heads of a granule's three chains in the log, newest first. Zero ends a chain.
  struct Cell {
    std::uint32_t writes, reads, atomics;
  };
  using Page = std::array<Cell, page_size / granule>;

  struct Record {
    std::uint32_t* head;
    Address address;  // Of the instruction for a plain access; of the atomic for a location.
    std::uint32_t previous;
    LocationId location;
    Position epoch;
    ThreadId thread;
    std::uint8_t bytes;      // A mask.
    std::uint8_t all_bytes;  // Of this record and the rest of its chain.
    std::uint8_t size;
    bool is_scalar;
  };

  struct Viewpoint {
    ThreadId thread;
    const View& seen;
    bool follows(const Record& record) const {
      return record.thread == thread || seen[record.thread] > record.epoch;
    }
  };

  Cell& cell_of(Address address) {
    const Address number = address / page_size;
    CachedPage& cached = cache_[number * 0x9e3779b97f4a7c15 >> 54];
    if (cached.number != number) cached = {number, &page_of(number)};
    return (*cached.page)[address % page_size / granule];
  }
  Page& page_of(Address number);
  void each_granule(Range range, auto action);
  Record& link(std::uint32_t& head, std::uint8_t bytes);
  Viewpoint viewpoint_of(ThreadId thread) const {
    return {thread, graph_.views(graph_.basis(thread)).happens_before};
  }

  std::optional<LocationId> search_location(Address address, unsigned size);
  const Party* plain_conflict(const Cell& cell, std::uint8_t bytes, bool writing,
                              const Viewpoint& viewpoint);
  const Party* atomic_conflict(const Cell& cell, std::uint8_t bytes, bool writing,
                               const Viewpoint& viewpoint);
  bool is_noted(std::uint32_t head, ThreadId thread, Position epoch, std::uint8_t bytes) const;
  const Party* check_free(Range range, const Viewpoint& viewpoint);

  struct CachedPage {
    Address number = UINTPTR_MAX;
    Page* page = nullptr;
  };

  const Graph& graph_;
  std::vector<Record> log_;
  Party found_;
  std::array<CachedPage, 1024> cache_;
  std::unordered_map<Address, std::unique_ptr<Page>> pages_;
};

}  // namespace seriatim::runtime
