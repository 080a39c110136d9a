// Race detection with the graph's happens-before clocks. A plain access is stamped with its
// thread's *epoch*, the last event that could release it, much as in FastTrack (Flanagan and
// Freund, PLDI 2009). It happens before whatever has seen a later event of that thread.
#include "runtime/machine/shadow.hpp"

#include <algorithm>

namespace seriatim::runtime {

Shadow::Page& Shadow::page_of(Address number) {
  std::unique_ptr<Page>& page = pages_[number];
  if (!page) page = std::make_unique<Page>();
  return *page;
}

// Calls `action(cell, bytes)` until it returns true.
void Shadow::each_granule(Range range, auto action) {
  for (Address at = range.begin; at < range.end;) {
    const Address end = std::min(round_down(at, granule) + granule, range.end);
    const auto bytes = static_cast<std::uint8_t>(((1U << (end - at)) - 1) << at % granule);
    if (action(cell_of(at), bytes)) return;
    at = end;
  }
}

// The caller fills in the rest in place: building a record and copying it stalls the processor.
inline Shadow::Record& Shadow::link(std::uint32_t& head, std::uint8_t bytes) {
  Record& record = log_.emplace_back();
  record.head = &head;
  record.previous = head;
  record.bytes = bytes;
  record.all_bytes = bytes | log_[head].all_bytes;
  head = log_.size() - 1;
  return record;
}

// A byte's last write follows all earlier accesses to it, so nothing older need be looked at.
inline const Party* Shadow::plain_conflict(const Cell& cell, std::uint8_t bytes, bool writing,
                                           const Viewpoint& viewpoint) {
  const auto party = [&](const Record& record, PlainAccess::Kind kind) {
    found_ = {record.thread, record.address, 0, record.epoch, kind, record.is_scalar};
    return &found_;
  };
  std::uint8_t open = bytes;
  std::uint32_t covered_at = 0;
  for (std::uint32_t at = cell.writes; open & log_[at].all_bytes; at = log_[at].previous) {
    const Record& write = log_[at];
    if (!(write.bytes & open)) continue;
    if (!viewpoint.follows(write)) return party(write, PlainAccess::Kind::write);
    open &= ~write.bytes;
    if (open == 0) covered_at = at;
  }
  if (!writing) return nullptr;
  for (std::uint32_t at = cell.reads; at > covered_at; at = log_[at].previous) {
    const Record& read = log_[at];
    if ((read.bytes & bytes) && !viewpoint.follows(read))
      return party(read, PlainAccess::Kind::read);
  }
  return nullptr;
}

const Party* Shadow::atomic_conflict(const Cell& cell, std::uint8_t bytes, bool writing,
                                     const Viewpoint& viewpoint) {
  const auto party = [&](Position position) {
    const Event& event = graph_[position];
    found_ = {.thread = event.thread,
              .pc = event.operation.pc,
              .event = position,
              .kind = event.writes ? PlainAccess::Kind::write : PlainAccess::Kind::read,
              .is_atomic = true};
    return &found_;
  };
  for (std::uint32_t at = cell.atomics; bytes & log_[at].all_bytes; at = log_[at].previous) {
    if (!(log_[at].bytes & bytes)) continue;
    bytes &= ~log_[at].bytes;
    const Location& location = graph_.location(log_[at].location);
    for (const Write& write : location.writes) {
      if (!graph_.includes(viewpoint.seen, write.event)) return party(write.event);
    }
    if (!writing) continue;
    for (const Position read : location.reads) {
      if (!graph_.includes(viewpoint.seen, read)) return party(read);
    }
  }
  return nullptr;
}

inline bool Shadow::is_noted(std::uint32_t head, ThreadId thread, Position epoch,
                             std::uint8_t bytes) const {
  for (unsigned tries = 0; head != 0 && tries < granule; ++tries, head = log_[head].previous) {
    const Record& noted = log_[head];
    if (noted.epoch == epoch && !(bytes & ~noted.bytes) && noted.thread == thread) {
      return true;
    }
  }
  return false;
}

const Party* Shadow::add(const PlainAccess& access, ThreadId thread) {
  const Viewpoint viewpoint = viewpoint_of(thread);
  const Range range{access.address, access.address + access.size};
  if (access.kind == PlainAccess::Kind::free) return check_free(range, viewpoint);

  const bool writing = access.kind == PlainAccess::Kind::write;
  const Position epoch = graph_[graph_.last(thread)].epoch;
  const Party* other = nullptr;
  each_granule(range, [&](Cell& cell, std::uint8_t bytes) {
    std::uint32_t& head = writing ? cell.writes : cell.reads;
    // Whatever has come since the same access in this epoch was checked against that one.
    if (is_noted(head, thread, epoch, bytes)) return false;
    other = plain_conflict(cell, bytes, writing, viewpoint);
    if (!other && cell.atomics != 0) other = atomic_conflict(cell, bytes, writing, viewpoint);
    Record& record = link(head, bytes);
    record.address = access.pc;
    record.epoch = epoch;
    record.thread = thread;
    record.is_scalar = access.is_scalar;
    return other != nullptr;
  });
  return other;
}

// Later accesses to freed memory are caught whether they race or not, so nothing is noted.
const Party* Shadow::check_free(Range range, const Viewpoint& viewpoint) {
  const Party* other = nullptr;
  const auto check = [&](const Cell& cell, std::uint8_t bytes) {
    if (!other) other = plain_conflict(cell, bytes, true, viewpoint);
    if (!other && cell.atomics != 0) other = atomic_conflict(cell, bytes, true, viewpoint);
    return other != nullptr;
  };
  if (range.size() <= 4 * page_size) {
    each_granule(range, check);
    return other;
  }
  for (const auto& [number, page] : pages_) {
    const Address begin = number * page_size;
    each_granule({std::max(begin, range.begin), std::min(begin + page_size, range.end)}, check);
  }
  return other;
}

const Party* Shadow::check(const Event& event) {
  const Operation& operation = event.operation;
  const Party* other = nullptr;
  each_granule({operation.address, operation.address + operation.size},
               [&](const Cell& cell, std::uint8_t bytes) {
                 if ((cell.writes | cell.reads) == 0) return false;
                 other = plain_conflict(cell, bytes, event.writes, viewpoint_of(event.thread));
                 return other != nullptr;
               });
  return other;
}

std::optional<LocationId> Shadow::search_location(Address address, unsigned size) {
  std::optional<LocationId> location;
  each_granule({address, address + size}, [&](const Cell& cell, std::uint8_t bytes) {
    std::uint32_t at = cell.atomics;
    while (at != 0 && !(log_[at].bytes & bytes)) at = log_[at].previous;
    const bool same = log_[at].address == address && log_[at].size == size;
    location = same ? std::optional(log_[at].location) : std::nullopt;
    return !same;
  });
  return location;
}

void Shadow::add_location(Address address, unsigned size, LocationId location) {
  each_granule({address, address + size}, [&](Cell& cell, std::uint8_t bytes) {
    Record& record = link(cell.atomics, bytes);
    record.address = address;
    record.location = location;
    record.size = size;
    return false;
  });
}

const Party* Shadow::unordered_atomic(Address address, unsigned size, ThreadId thread) {
  const Party* other = nullptr;
  each_granule({address, address + size}, [&](const Cell& cell, std::uint8_t bytes) {
    if (cell.atomics != 0) other = atomic_conflict(cell, bytes, true, viewpoint_of(thread));
    return other != nullptr;
  });
  return other;
}

}  // namespace seriatim::runtime
