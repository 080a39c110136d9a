// Happens-before is that of RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, "Repairing sequential
// consistency in C/C++11", PLDI 2017), with C++20's release sequences: only updates extend one.
#include "explore/graph.hpp"

namespace seriatim::exploration {

// The arrays are left uninitialised, so that only the part in use takes memory.
Graph::Graph() : events_(new Event[most_events + 1]), views_(new Views[most_events + 1]) {
  events_[0] = {};
  views_[0] = {};
}

LocationId Graph::add_location(Value initial) {
  if (location_count_ == locations_.size()) locations_.emplace_back();
  std::vector<Write>& writes = locations_[location_count_].writes;
  writes.resize(1);
  writes[0] = {.value = initial};
  return location_count_++;
}

void Graph::causes_of_next(ThreadId thread, Position previous, View& causes) const {
  causes.assign(views_[basis(thread, previous)].causes, width_);
  if (previous == 0 && has_twin(thread)) causes.join(views_[first(twin(thread))].causes, width_);
}

Event& Graph::push(const Step& step, const Operation& operation, LocationId location) {
  ThreadRecord& record = records_[step.thread];
  const Position position = ++size_;
  const Event& before = events_[record.last];
  Event& event = events_[position];
  event.operation = operation;
  event.found = step.slot;
  event.leapt_from = 0;
  event.location = location;
  event.previous = record.last;
  event.source = event.spin_start = event.repeat_start = 0;
  event.epoch = before.epoch;
  event.release_fence = before.release_fence;
  event.slot = step.slot;
  event.thread = step.thread;
  event.variant = step.variant;
  event.order = Order::relaxed;
  event.reads = event.writes = event.unusual = false;
  event.silent = true;

  Views& views = views_[position];
  views.happens_before.assign(views_[basis(step.thread)].happens_before, width_);
  causes_of_next(step.thread, record.last, views.causes);
  views.happens_before[step.thread] = views.causes[step.thread] = position;
  if (record.last == 0) record.first = position;
  record.last = position;

  if (operation.accesses_memory()) {
    add_access(event, views);
  } else if (operation.kind == Kind::spawn) {
    event.epoch = position;
    event.silent = false;
    add_thread(event);
  } else if (operation.kind == Kind::join) {
    const auto joined = static_cast<ThreadId>(operation.operand);
    views.happens_before.join(views_[basis(joined)].happens_before, width_);
    views.causes.join(views_[basis(joined)].causes, width_);
    // This covers the plain accesses after the thread's last event too.
    views.happens_before[joined] = position;
    event.silent = false;
  } else if (operation.kind == Kind::arrive) {
    event.epoch = position;
    event.silent = false;
    event.found = arrivals(operation.address) - operation.operand;
  } else if (operation.kind == Kind::await) {
    arrivals(operation.address, operation.operand, &views);
  } else if (operation.kind == Kind::fence) {
    add_fence(event, views);
  } else {
    event.unusual = step.slot != 0;
  }
  event.idle_steps = idle_steps_after(event, before.idle_steps);
  event.stale_reads = before.stale_reads + (event.reads && event.unusual);
  return event;
}

// A walk along an array, or real work under a lock, is no sign of an endless loop.
inline unsigned Graph::idle_steps_after(const Event& event, unsigned before) const {
  const Operation& operation = event.operation;
  const bool locks = changes_lock(operation.role);
  if (!event.silent && !locks) return 0;
  if (before == 0 || (locks && operation.has(trait::after_effect))) return 1;
  if (!event.reads)
    return before + (operation.kind == Kind::choice && operation.role != Role::delay_choice);
  const std::vector<Position>& reads = locations_[event.location].reads;
  return before + (reads.size() > 1 && events_[reads.end()[-2]].thread == event.thread);
}

void Graph::add_access(Event& event, Views& views) {
  const Operation& operation = event.operation;
  Location& location = locations_[event.location];
  Write& chosen = location.writes[event.slot];
  event.found = chosen.value;
  event.reads = operation.kind != Kind::store;
  event.writes = operation.writes(chosen.value, event.variant);
  event.order = operation.order_when(event.writes);
  event.unusual = event.slot != location.last_slot() || event.variant != 0;
  departures_from_sc_ += !event.is_seq_cst();

  if (event.reads) {
    event.source = chosen.event;
    event.next_reader = chosen.last_reader;
    chosen.last_reader = size_;
    location.reads.push_back(size_);
    views.causes.join(views_[event.source].causes, width_);
    if (acquires(event.order)) views.happens_before.join(views_[event.source].released, width_);
  }
  if (!event.writes) return;

  const Position release = releases(event.order) ? size_ : event.release_fence;
  views.released.assign(views_[release].happens_before, width_);
  if (event.reads) views.released.join(views_[event.source].released, width_);
  if (release == size_) event.epoch = size_;

  const Write write{.value = operation.written(event.found, event.variant),
                    .event = size_,
                    .is_update = event.reads};
  event.silent = event.reads && write.value == event.found;
  event.index = event.slot + 1;
  location.writes.push_back(write);
  if (event.index == location.last_slot()) return;
  for (unsigned index = location.last_slot(); index > event.index; --index) {
    location.writes[index] = location.writes[index - 1];
    events_[location.writes[index].event].index = index;
  }
  location.writes[event.index] = write;
}

void Graph::add_fence(Event& event, Views& views) {
  event.order = event.operation.order;
  seq_cst_fences_ += event.is_seq_cst();
  if (acquires(event.order)) {
    for (Position at = event.previous; at != 0; at = events_[at].previous) {
      const Event& earlier = events_[at];
      if (earlier.is_fence() && acquires(earlier.order)) break;
      if (earlier.reads && earlier.operation.role != Role::racy) {
        views.happens_before.join(views_[earlier.source].released, width_);
      }
    }
  }
  if (releases(event.order)) event.epoch = event.release_fence = size_;
}

void Graph::add_thread(const Event& event) {
  const ThreadId child = event.slot;
  records_[child] = {.spawn = size_, .twin = static_cast<std::uint8_t>(event.operation.operand)};
  threads_ |= only(child);
  departures_from_sc_ += has_twin(child);
  const unsigned needed = child / View::group_size + 1;
  if (needed <= width_) return;
  for (unsigned position = 0; position <= size_; ++position) {
    Views& views = views_[position];
    for (View* view : {&views.happens_before, &views.causes, &views.released}) {
      view->clear(needed, width_);
    }
  }
  width_ = needed;
}

std::uint64_t Graph::arrivals(std::uintptr_t barrier, std::uint64_t up_to, Views* views) const {
  std::uint64_t count = 0;
  for (unsigned position = 1; position <= size_; ++position) {
    const Operation& operation = events_[position].operation;
    if (operation.kind != Kind::arrive || operation.address != barrier) continue;
    if (count < up_to) {
      views->happens_before.join(views_[position].happens_before, width_);
      views->causes.join(views_[position].causes, width_);
    }
    count += operation.operand;
  }
  return count;
}

void Graph::truncate(Position size) {
  while (size_ > size) pop();
}

inline void Graph::pop() {
  const Event& event = events_[size_--];
  ThreadRecord& record = records_[event.thread];
  record.last = event.previous;
  if (event.previous == 0) record.first = 0;
  if (!event.accesses_memory()) {
    if (event.operation.kind == Kind::spawn) {
      threads_ &= ~only(event.slot);
      departures_from_sc_ -= has_twin(event.slot);
    }
    seq_cst_fences_ -= event.is_seq_cst();
    return;
  }
  departures_from_sc_ -= !event.is_seq_cst();
  Location& location = locations_[event.location];
  if (event.writes) {
    for (unsigned index = event.index; index < location.last_slot(); ++index) {
      location.writes[index] = location.writes[index + 1];
      events_[location.writes[index].event].index = index;
    }
    location.writes.pop_back();
  }
  if (event.reads) {
    location.writes[event.slot].last_reader = event.next_reader;
    location.reads.pop_back();
  }
}

}  // namespace seriatim::exploration
