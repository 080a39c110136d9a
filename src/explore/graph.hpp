#pragma once

#include <array>
#include <memory>
#include <vector>

#include "explore/operation.hpp"
#include "explore/view.hpp"

namespace seriatim::exploration {

// One decision. Given the steps before it, it determines an event.
struct Step {
  static constexpr std::uint8_t pinned = 1;     // It revisited a read, so nothing may remove it.
  static constexpr std::uint8_t revisited = 2;  // It reads from a write with a later stamp.
  static constexpr std::uint8_t branches = 4;   // The search will come back to the state before it.
  static constexpr std::uint8_t unexpanded =
      8;                                     // The reads that it can revisit are yet to be found.
  static constexpr std::uint8_t open = 16;   // Only its thread is decided.
  static constexpr std::uint8_t usual = 32;  // It is whatever its thread would do by default.
  static constexpr Kind any_kind = Kind::finished;

  std::uint64_t stamp;  // Rises in the order in which the search first added events.
  // For an access, the index in coherence order of the write that it reads or follows; for a
  // choice, the number chosen; for a spawn, the new thread.
  std::uint16_t slot;
  std::uint16_t checksum;  // Of the operation, to notice nondeterminism. Zero if not known.
  ThreadId thread;
  std::uint8_t variant;
  std::uint8_t flags;
  Kind kind;

  bool has(std::uint8_t some) const { return (flags & some) != 0; }
};

using Path = std::vector<Step>;

// Hashes of all that is private to a thread.
struct Fingerprint {
  Value exact;
  Value timeless;  // Without the values that are near the time on its clock.
};

struct Event {
  Operation operation;
  Value found;               // What it read, or the number or thread that it chose.
  Fingerprint fingerprint;   // Of the thread's state just before it, where loops.hpp needs that.
  std::uint64_t leapt_from;  // If its clock was then moved far ahead, the thread's shape; or zero.
  LocationId location;
  Position previous;     // In its thread; zero for the first.
  Position source;       // The write that it reads from.
  Position next_reader;  // Of the same write.
  Position epoch;        // The thread's latest event, up to this one, that others can acquire.
  Position release_fence;
  Position spin_start;    // If the thread now repeats itself, the iteration's first event.
  Position repeat_start;  // The same, but also set if the thread may go on all the same.
  std::uint16_t index;    // Of a write, in coherence order.
  std::uint16_t slot;
  std::uint16_t idle_steps;   // Zero if it changes an atomic; then it counts reads that repeat.
  std::uint16_t stale_reads;  // How many times so far it has read other than the latest write.
  ThreadId thread;
  std::uint8_t variant;
  Order order;
  bool reads;
  bool writes;
  bool silent;   // It changes no value.
  bool unusual;  // It took other than the latest write and the first variant.

  bool accesses_memory() const { return reads || writes; }
  bool is_seq_cst() const { return order == Order::seq_cst; }
  bool is_fence() const { return operation.kind == Kind::fence; }
};

static_assert(std::is_trivial_v<Event>,
              "or making a graph would touch all the room for its events");

struct Write {
  Value value;
  Position event;
  Position last_reader;
  bool is_update;
};

struct Location {
  std::vector<Write> writes;  // In coherence order, from the initial value.
  std::vector<Position> reads;

  unsigned last_slot() const { return writes.size() - 1; }
  // Whether an update already reads this write, so that no other write can follow it directly.
  bool is_claimed(unsigned slot) const { return slot < last_slot() && writes[slot + 1].is_update; }
};

// An execution graph, kept as a stack of events in an order that respects program order and
// reads-from. An atomic update is one event. Nothing is allocated once the stack has been as deep.
class Graph {
 public:
  struct Views {
    View happens_before;  // Synchronisation, which orders plain accesses.
    View causes;          // Program order and reads-from, which the search follows.
    View released;        // What a read of this write can acquire.
  };

  Graph();

  Position size() const { return size_; }
  const Event& operator[](Position position) const { return events_[position]; }
  Event& operator[](Position position) { return events_[position]; }
  const Views& views(Position position) const { return views_[position]; }
  unsigned width() const { return width_; }
  bool includes(const View& view, Position position) const {
    return view[events_[position].thread] >= position;
  }

  LocationId location_count() const { return location_count_; }
  const Location& location(LocationId id) const { return locations_[id]; }
  LocationId add_location(Value initial);

  ThreadSet threads() const { return threads_; }
  Position last(ThreadId thread) const { return records_[thread].last; }
  Position first(ThreadId thread) const { return records_[thread].first; }
  Position spawn_of(ThreadId thread) const { return records_[thread].spawn; }
  // The event whose views a thread has after its event `previous`, which may be zero.
  Position basis(ThreadId thread, Position previous) const {
    return previous != 0 ? previous : records_[thread].spawn;
  }
  Position basis(ThreadId thread) const { return basis(thread, last(thread)); }
  // A thread's first step follows that of the one it is interchangeable with.
  bool has_twin(ThreadId thread) const { return records_[thread].twin != 0; }
  ThreadId twin(ThreadId thread) const { return records_[thread].twin - 1; }
  void causes_of_next(ThreadId thread, Position previous, View& causes) const;

  // The index in coherence order of what an access wrote or, failing that, read.
  unsigned index_of(const Event& event) const {
    return event.writes ? event.index : events_[event.source].index;
  }
  // One access is before another in extended coherence order exactly when its rank is lower.
  unsigned rank_of(const Event& event) const { return 2 * index_of(event) + !event.writes; }

  // How many have arrived at a barrier. The first `up_to` of them are added to `views`.
  std::uint64_t arrivals(std::uintptr_t barrier, std::uint64_t up_to = 0,
                         Views* views = nullptr) const;

  unsigned seq_cst_fences() const { return seq_cst_fences_; }
  // Whether every access is seq_cst, and no thread follows a twin.
  bool is_all_seq_cst() const { return departures_from_sc_ == 0; }

  Event& push(const Step& step, const Operation& operation, LocationId location);
  void truncate(Position size);
  void forget_locations_from(LocationId count) { location_count_ = count; }

 private:
  struct ThreadRecord {
    Position spawn = 0;
    Position first = 0;
    Position last = 0;
    std::uint8_t twin = 0;
  };

  unsigned idle_steps_after(const Event& event, unsigned before) const;
  void add_access(Event& event, Views& views);
  void add_fence(Event& event, Views& views);
  void add_thread(const Event& event);
  void pop();

  std::unique_ptr<Event[]> events_;
  std::unique_ptr<Views[]> views_;
  std::vector<Location> locations_;
  std::array<ThreadRecord, most_threads> records_;
  ThreadSet threads_ = only(0);
  LocationId location_count_ = 0;
  unsigned width_ = 1;
  unsigned seq_cst_fences_ = 0;
  unsigned departures_from_sc_ = 0;
  Position size_ = 0;
};

}  // namespace seriatim::exploration
