// Backward revisits, as in TruSt (Kokologiannakis, Marmanis, Gladstein and Vafeiadis, "Truly
// stateless, optimal dynamic partial order reduction", POPL 2022). A new write may feed an earlier
// read that it does not depend on. The events added since that read are then removed, but for the
// write's own causes. Many graphs would shrink to the same one, so it is done from just one of
// them: that in which the read and all that is removed were added *maximally*.
//
// Two things follow, and save all testing of the result for consistency. Removed writes come after
// surviving ones in coherence order, so surviving steps keep their slots. And no edge leads from a
// removed event to a surviving one, so floors can be computed in the graph as it is.
//
// A read that would have to wait on the new value, as a lock does, is removed too, and is added
// again once it can go on. This is the in-place revisit of Awamoche (Kokologiannakis, Marmanis and
// Vafeiadis, CAV 2023).
#include "explore/revisits.hpp"

#include <algorithm>

namespace seriatim::exploration {

void Revisits::add(const Step& write, const Pending& pending) {
  const Location& location = graph_.location(pending.access.location);
  if (location.reads.empty()) return;
  graph_.causes_of_next(write.thread, pending.access.previous, causes_);
  if (pending.operation.reads()) {
    causes_.join(graph_.views(location.writes[write.slot].event).causes, graph_.width());
  }
  find_reads(pending.access.location);
  for (const Position read : reads_) revisit(read, write, pending);
}

void Revisits::find_reads(LocationId location) {
  reads_.clear();
  std::uint64_t oldest = UINT64_MAX;
  for (const Position read : graph_.location(location).reads) {
    if (!graph_.includes(causes_, read)) oldest = std::min(oldest, step_at(read).stamp);
  }
  if (oldest == UINT64_MAX) return;

  ++call_;
  if (latest_causes_.size() < graph_.location_count())
    latest_causes_.resize(graph_.location_count());
  std::uint64_t barrier = 0;  // The newest event that may not be removed.
  for (Position position = graph_.size(); position > 0; --position) {
    const Event& event = graph_[position];
    const Step& step = step_at(position);
    if (!graph_.includes(causes_, position)) {
      if (step.has(Step::pinned) || !is_maximal(event)) {
        barrier = std::max(barrier, step.stamp);
      } else if (event.reads && event.location == location) {
        reads_.push_back(position);
      }
    }
    // Stamps rise with position, except that a revisited read comes later than its stamp says.
    if (!step.has(Step::revisited) && step.stamp <= std::max(barrier, oldest)) break;
  }
  std::erase_if(reads_, [&](Position read) { return step_at(read).stamp < barrier; });
}

// Whether the event took the latest of the writes that are older than it or cause the new one.
bool Revisits::is_maximal(const Event& event) {
  if (event.unusual) return false;
  if (!event.accesses_memory()) return true;
  const Location& location = graph_.location(event.location);
  const unsigned index = graph_.index_of(event);
  if (index == location.last_slot()) return true;
  LatestCause& latest = latest_causes_[event.location];
  if (latest.valid_in_call != call_) {
    latest = {call_, location.last_slot()};
    while (!graph_.includes(causes_, location.writes[latest.slot].event)) --latest.slot;
  }
  return latest.slot <= index;
}

void Revisits::revisit(Position read, Step write, const Pending& pending) {
  const Location& location = graph_.location(pending.access.location);
  const Event& event = graph_[read];
  const Pending reader{event.operation, {event.thread, event.previous, event.location}};
  const unsigned last = graph_[event.source].index;  // The read is maximal.
  const Value value = pending.operation.written(location.writes[write.slot].value, write.variant);

  Consistency& consistency = execution_.consistency();
  const auto floor_of = [&](const Access& access, Order order) {
    return consistency.floor(access, order == Order::seq_cst, consistency.coherent_floor(access));
  };
  const unsigned highest = pending.operation.reads() ? write.slot : last;
  const unsigned lowest = pending.operation.reads() ? write.slot : 0;
  write.flags = (write.flags & Step::revisited) | Step::pinned;

  const bool waits = event.operation.waits_on(value);
  const unsigned variants = waits ? 1 : execution_.variants(reader, value);
  for (unsigned variant = 0; variant < variants; ++variant) {
    const bool updates = event.operation.writes(value, variant);
    std::optional<unsigned> floor;
    for (unsigned slot = highest + 1; slot-- > lowest;) {
      if (slot < last) {
        if (location.is_claimed(slot)) continue;
        if (!floor) floor = floor_of(pending.access, pending.operation.order);
        if (slot < *floor) break;
        floor = std::max(*floor, floor_of(reader.access, event.operation.order_when(updates)));
        if (slot < *floor) break;
      }
      open_without(read);
      write.slot = slot;
      frontier_.append(write);
      if (waits) continue;
      Step again = step_at(read);
      again.slot = slot + 1;
      again.variant = variant;
      again.flags = Step::revisited | (updates ? Step::unexpanded : 0);
      frontier_.append(again);
    }
  }
}

void Revisits::open_without(Position read) {
  // Whatever stands before the read is older, or is a cause of the write that it reads now.
  frontier_.open(read - 1);
  for (Position position = read + 1; position <= graph_.size(); ++position) {
    if (!survives(position, read)) continue;
    Step step = step_at(position);
    step.flags &= ~Step::branches;
    frontier_.append(step);
  }
}

}  // namespace seriatim::exploration
