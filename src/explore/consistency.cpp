// SC forbids a cycle in po ∪ rf ∪ co ∪ fr. RC11 (Lahav et al., PLDI 2017) asks for coherence with
// happens-before, and forbids a cycle in psc:
//
//   scb      = po ∪ po≠loc;hb;po≠loc ∪ hb|loc ∪ co ∪ fr
//   psc_base = ([SC] ∪ [Fsc];hb?) ; scb ; ([SC] ∪ hb?;[Fsc])
//   psc_F    = [Fsc] ; (hb ∪ hb;eco;hb) ; [Fsc]
//
// The graph is consistent already, so a new cycle must leave the new event by co, fr or eco and
// come back to it. Instead of testing each candidate, we find once all that can come back.
#include "explore/consistency.hpp"

#include <algorithm>

namespace seriatim::exploration {

namespace {
constexpr std::uint8_t is_reached = 1;
constexpr std::uint8_t is_before_fence = 2;
constexpr std::uint8_t is_before_target = 4;
}  // namespace

unsigned Consistency::coherent_floor(const Access& access) const {
  const View& seen = graph_.views(graph_.basis(access.thread, access.previous)).happens_before;
  const Location& location = graph_.location(access.location);
  for (unsigned slot = location.last_slot(); slot > 0; --slot) {
    const Write& write = location.writes[slot];
    if (graph_.includes(seen, write.event)) return slot;
    for (Position read = write.last_reader; read != 0; read = graph_[read].next_reader) {
      if (graph_.includes(seen, read)) return slot;
    }
  }
  return 0;
}

unsigned Consistency::floor(const Access& access, bool seq_cst, unsigned coherent) {
  if (model_ == MemoryModel::sc) return interleaving_floor(access);
  const bool fences = graph_.seq_cst_fences() != 0;
  if (!seq_cst && !fences) return coherent;
  // A cycle in psc is one that SC forbids too, and that is cheaper to rule out.
  const unsigned strictest = interleaving_floor(access);
  if (strictest == coherent || (seq_cst && graph_.is_all_seq_cst())) return strictest;

  unsigned rank = seq_cst ? psc_targets(access, true).write : 0;
  if (fences && rank / 2 < strictest) {
    const Targets targets = psc_targets(access, false);
    rank = std::max({rank, targets.write, targets.access});
  }
  return std::max(coherent, rank / 2);
}

unsigned Consistency::latest_write_in(const View& view, const Location& location,
                                      unsigned known) const {
  unsigned slot = location.last_slot();
  while (slot > known && !graph_.includes(view, location.writes[slot].event)) --slot;
  return slot;
}

void Consistency::close_under_communication(View& view) {
  closed_up_to_.assign(graph_.location_count(), 0);
  const auto add = [&](Position position) {
    if (graph_.includes(view, position)) return false;
    view.join(graph_.views(position).causes, graph_.width());
    return true;
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (LocationId id = 0; id < graph_.location_count(); ++id) {
      const Location& location = graph_.location(id);
      unsigned& slot = closed_up_to_[id];
      for (const unsigned latest = latest_write_in(view, location, slot); slot < latest; ++slot) {
        const Write& write = location.writes[slot];
        grew |= add(write.event);
        for (Position read = write.last_reader; read != 0; read = graph_[read].next_reader) {
          grew |= add(read);
        }
      }
    }
  }
}

unsigned Consistency::interleaving_floor(const Access& access) {
  View before;
  graph_.causes_of_next(access.thread, access.previous, before);
  close_under_communication(before);
  return closed_up_to_[access.location];
}

// Finds the seq_cst events with a psc path to the new access or, if it is not taken as seq_cst, to
// a seq_cst fence that happens before it.
Consistency::Targets Consistency::psc_targets(const Access& access, bool seq_cst) {
  const unsigned width = graph_.width();
  targets_.assign(graph_.location_count(), {});
  marks_.assign(graph_.size() + 1, 0);
  reached_.clear(width);
  before_fences_.clear(width);
  fences_.assign(graph_.views(graph_.basis(access.thread, access.previous)).happens_before, width);
  if (seq_cst) {
    reached_[access.thread] = access.previous;
    reach_through_other_locations(access);
  }

  const bool fences = graph_.seq_cst_fences() != 0;
  for (bool grew = true; grew;) {
    grew = false;
    for (Position position = graph_.size(); position > 0; --position) {
      const Event& event = graph_[position];
      std::uint8_t& marks = marks_[position];
      const std::uint8_t old_marks = marks;
      if (event.is_seq_cst() && !(marks & is_reached) && leads_to_target(position)) {
        marks |= is_reached;
        reach(position);
      }
      if (fences && event.accesses_memory()) {
        Targets& targets = targets_[event.location];
        const unsigned rank = graph_.rank_of(event);
        if (!(marks & is_before_fence) && graph_.includes(before_fences_, position)) {
          marks |= is_before_fence;
          targets.access = std::max(targets.access, rank);
          if (event.writes) targets.write = std::max(targets.write, rank);
        }
        if (!(marks & is_before_target) && rank < std::max(targets.write, targets.access)) {
          marks |= is_before_target;
          fences_.join(graph_.views(position).happens_before, width);
        }
      }
      grew |= marks != old_marks;
    }
  }
  return targets_[access.location];
}

bool Consistency::leads_to_target(Position position) const {
  const Event& event = graph_[position];
  if (graph_.includes(reached_, position)) return true;
  if (event.is_fence()) return graph_.includes(fences_, position);
  return graph_.rank_of(event) < targets_[event.location].write || precedes_fence(position);
}

// Whether po;hb? or hb|loc;hb leads from an access to a fence of interest.
bool Consistency::precedes_fence(Position position) const {
  const Event& event = graph_[position];
  const Position latest = before_fences_[event.thread];
  if (latest != position) return latest > position;
  return std::ranges::any_of(graph_.location(event.location).reads, [&](Position read) {
    return read != position && graph_.includes(before_fences_, read) &&
           graph_.includes(graph_.views(read).happens_before, position);
  });
}

void Consistency::reach(Position position) {
  const Event& event = graph_[position];
  const View& seen = graph_.views(position).happens_before;
  reached_[event.thread] = std::max(reached_[event.thread], position);
  fences_.join(seen, graph_.width());
  if (event.is_fence()) {
    before_fences_.join(seen, graph_.width());
    return;
  }
  reach_through_other_locations({event.thread, event.previous, event.location});
  if (event.writes) {
    unsigned& highest = targets_[event.location].write;
    highest = std::max(highest, graph_.rank_of(event));
    return;
  }
  // For a write, coherence order has covered hb|loc.
  const auto add = [&](Position other) {
    const Event& earlier = graph_[other];
    if (earlier.is_seq_cst() && graph_.includes(seen, other)) {
      reached_[earlier.thread] = std::max(reached_[earlier.thread], other);
    }
  };
  const Location& location = graph_.location(event.location);
  for (const Write& write : location.writes) add(write.event);
  for (const Position read : location.reads) add(read);
}

// Follows po≠loc;hb;po≠loc backwards from an access.
void Consistency::reach_through_other_locations(const Access& access) {
  const auto skip_accesses_to = [&](LocationId location, Position position) {
    while ((graph_[position].accesses_memory() && graph_[position].location == location) ||
           graph_[position].operation.kind == Kind::choice) {
      position = graph_[position].previous;
    }
    return position;
  };
  const Position elsewhere = skip_accesses_to(access.location, access.previous);
  const View& seen = graph_.views(graph_.basis(access.thread, elsewhere)).happens_before;
  for (ThreadSet rest = graph_.threads(); rest != 0; rest = without_first(rest)) {
    const ThreadId thread = first_of(rest);
    Position latest = seen[thread];
    if (latest <= reached_[thread]) continue;
    if (graph_[latest].accesses_memory())
      latest = skip_accesses_to(graph_[latest].location, latest);
    reached_[thread] = std::max(reached_[thread], latest);
  }
}

}  // namespace seriatim::exploration
