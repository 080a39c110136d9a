// A beam search over how far each thread has got. A move runs one thread for as long as it can go.
#include "explore/interleaving.hpp"

#include <algorithm>
#include <set>

namespace seriatim::exploration {

namespace {

struct Prefix {
  std::vector<Position> reached;  // Each thread's latest event.
  std::vector<Position> order;
};

class Orderer {
 public:
  Orderer(const Graph& graph, std::span<const Position> pairs)
      : graph_(graph), pairs_(pairs), following_(graph.size() + 1) {
    for (Position at = 1; at <= graph.size(); ++at) following_[graph[at].previous] = at;
  }

  // Those that the prefix leads to with one switch.
  std::vector<Prefix> moves_from(const Prefix& prefix) const {
    std::vector<Prefix> moves;
    for (Strictness first = coherent; moves.empty(); first = static_cast<Strictness>(first - 1)) {
      for (ThreadSet rest = graph_.threads(); rest != 0; rest = without_first(rest)) {
        const ThreadId thread = first_of(rest);
        if (!is_ready(prefix, thread, first)) continue;
        Prefix& moved = moves.emplace_back(prefix);
        do {
          moved.order.push_back(moved.reached[thread] = next_of(moved, thread));
        } while (is_ready(moved, thread, coherent));
      }
    }
    return moves;
  }

 private:
  // Where the graph is no interleaving, a write goes before some read of an older value.
  enum Strictness { causal, as_asked, writes_in_order, coherent };

  Position next_of(const Prefix& prefix, ThreadId thread) const {
    return prefix.reached[thread] == 0 ? graph_.first(thread) : following_[prefix.reached[thread]];
  }

  bool is_ready(const Prefix& prefix, ThreadId thread, Strictness strictness) const {
    const Position position = next_of(prefix, thread);
    if (position == 0) return false;
    const auto is_placed = [&](Position other) {
      return prefix.reached[graph_[other].thread] >= other;
    };
    const View& causes = graph_.views(position).causes;
    for (ThreadSet rest = graph_.threads() & ~only(thread); rest != 0; rest = without_first(rest)) {
      if (!is_placed(causes[first_of(rest)])) return false;
    }
    for (std::size_t i = 0; strictness >= as_asked && i < pairs_.size(); i += 2) {
      if (pairs_[i + 1] == position && !is_placed(pairs_[i])) return false;
    }
    const Event& event = graph_[position];
    if (!event.writes || strictness < writes_in_order) return true;
    const Write& before = graph_.location(event.location).writes[event.index - 1];
    for (Position read = before.last_reader; read != 0 && strictness == coherent;
         read = graph_[read].next_reader) {
      if (read != position && !is_placed(read)) return false;
    }
    return is_placed(before.event);
  }

  const Graph& graph_;
  std::span<const Position> pairs_;
  std::vector<Position> following_;  // In the same thread.
};

}  // namespace

std::vector<Position> interleaving_of(const Graph& graph, std::span<const Position> pairs,
                                      ThreadId last) {
  if (graph.size() == 0) return {};
  const std::size_t width = graph.size() <= 500 ? 200 : 1;
  const Orderer orderer(graph, pairs);
  const auto merit = [&](const Prefix& prefix) {
    return 2 * prefix.order.size() + (graph[prefix.order.back()].thread == last);
  };
  std::vector<Prefix> beam = {{std::vector<Position>(most_threads), {}}};
  while (beam.front().order.size() < graph.size()) {
    std::vector<Prefix> moves;
    for (const Prefix& prefix : beam)
      std::ranges::move(orderer.moves_from(prefix), std::back_inserter(moves));
    std::ranges::stable_sort(moves, std::greater(), merit);
    std::set<std::vector<Position>> seen;
    beam.clear();
    for (Prefix& move : moves) {
      if (beam.size() < width && seen.insert(move.reached).second) beam.push_back(std::move(move));
    }
  }
  return beam.front().order;
}

}  // namespace seriatim::exploration
