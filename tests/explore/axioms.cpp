// The oracle. It tries every schedule, source and place in coherence order, and keeps the graphs
// that satisfy the axioms as the RC11 paper writes them. It shares no reasoning with the search.
#include <algorithm>
#include <cstdint>

#include "toy.hpp"

namespace seriatim::exploration::toy {

namespace {

struct Relation {
  static constexpr unsigned most = 48;
  std::array<std::uint64_t, most> rows = {};

  void add(unsigned from, unsigned to) { rows[from] |= std::uint64_t{1} << to; }
  Relation operator|(Relation other) const {
    for (unsigned i = 0; i < most; ++i) other.rows[i] |= rows[i];
    return other;
  }
  Relation operator&(Relation other) const {
    for (unsigned i = 0; i < most; ++i) other.rows[i] &= rows[i];
    return other;
  }
  Relation operator*(const Relation& other) const {
    Relation composed;
    for (unsigned i = 0; i < most; ++i) {
      for (std::uint64_t rest = rows[i]; rest != 0; rest &= rest - 1) {
        composed.rows[i] |= other.rows[std::countr_zero(rest)];
      }
    }
    return composed;
  }
  Relation plus() const {
    const Relation wider = *this | *this * *this;
    return wider.rows == rows ? wider : wider.plus();
  }
  bool is_irreflexive() const {
    for (unsigned i = 0; i < most; ++i) {
      if (rows[i] >> i & 1) return false;
    }
    return true;
  }
  bool is_acyclic() const { return plus().is_irreflexive(); }
};

// An update is a read followed by a write.
struct Node {
  int thread;
  int ordinal;
  int location;  // -1 for a fence.
  bool is_write;
  bool is_update;
  Order order;
  Value value;
  int source;  // -1 for the initial value.
  int variant;
};

struct State {
  std::vector<Node> nodes;
  std::array<std::vector<int>, locations> coherence;
  std::vector<ThreadState> threads;
  std::vector<int> ordinals;

  int name(int node) const {
    return node < 0 ? 0 : 100 * (nodes[node].thread + 1) + nodes[node].ordinal;
  }
  int index(int node, int location) const {
    const auto& writes = coherence[location];
    return node < 0 ? -1 : static_cast<int>(std::ranges::find(writes, node) - writes.begin());
  }

  Signature signature() const {
    Signature signature;
    for (int thread = 0; thread < static_cast<int>(threads.size()); ++thread) {
      for (const Node& node : nodes) {
        if (node.thread != thread || (node.is_write && node.is_update)) continue;
        signature.insert(signature.end(), {thread, node.variant, name(node.source)});
      }
    }
    for (const auto& writes : coherence) {
      for (const int write : writes) signature.push_back(name(write));
    }
    return signature;
  }
};

bool is_consistent(const State& state, MemoryModel model) {
  Relation po, rf, co, fr, rmw, same_location, other_location, all;
  Relation reads, writes, fences, acquire, release, seq_cst;
  const int size = static_cast<int>(state.nodes.size());
  for (int a = 0; a < size; ++a) {
    const Node& from = state.nodes[a];
    all.add(a, a);
    (from.location < 0 ? fences : from.is_write ? writes : reads).add(a, a);
    if (acquires(from.order) && !from.is_write) acquire.add(a, a);
    if (releases(from.order) && (from.is_write || from.location < 0)) release.add(a, a);
    if (from.order == Order::seq_cst) seq_cst.add(a, a);
    if (from.source >= 0) rf.add(from.source, a);
    if (from.is_update && from.is_write) rmw.add(a - 1, a);
    for (int b = 0; b < size; ++b) {
      const Node& to = state.nodes[b];
      if (a < b && from.thread == to.thread) po.add(a, b);
      const bool same = from.location >= 0 && from.location == to.location;
      (same ? same_location : other_location).add(a, b);
      if (!same || !to.is_write) continue;
      if (state.index(from.is_write ? a : from.source, to.location) < state.index(b, to.location)) {
        (from.is_write ? co : fr).add(a, b);
      }
    }
  }
  if ((rmw & fr * co).rows != Relation{}.rows) return false;
  if (model == MemoryModel::sc) return (po | rf | co | fr).is_acyclic();

  const Relation eco = (rf | co | fr).plus();
  const Relation sequence = writes * (all | (rf * rmw).plus());
  const Relation sw = release * (all | fences * po) * sequence * rf * (all | po * fences) * acquire;
  const Relation hb = (po | sw).plus();
  if (!(hb * (all | eco)).is_irreflexive()) return false;

  const Relation elsewhere = po & other_location;
  const Relation scb = po | elsewhere * hb * elsewhere | (hb & same_location) | co | fr;
  const Relation sc_fences = seq_cst & fences;
  const Relation base =
      (seq_cst | sc_fences * (all | hb)) * scb * (seq_cst | (all | hb) * sc_fences);
  return (base | sc_fences * (hb | hb * eco * hb) * sc_fences).is_acyclic();
}

class Enumerator {
 public:
  Enumerator(const Code& code, MemoryModel model) : code_(code), model_(model) {}

  void visit(State state) {
    if (!seen_.insert(state.signature()).second || !is_consistent(state, model_)) return;
    bool ended = true;
    bool all_wait = true;
    for (unsigned thread = 0; thread < code_.size(); ++thread) {
      if (state.threads[thread].abandoned) return;
    }
    for (int thread = 0; thread < static_cast<int>(code_.size()); ++thread) {
      const Instruction* instruction = state.threads[thread].current(code_[thread]);
      if (instruction == nullptr) continue;
      ended = false;
      const auto& writes = state.coherence[instruction->operation.address];
      all_wait &=
          instruction->operation.waits_on(writes.empty() ? 0 : state.nodes[writes.back()].value);
      const bool is_fence = instruction->operation.kind == Kind::fence;
      for (int slot = -1; slot < (is_fence ? 0 : static_cast<int>(writes.size())); ++slot) {
        step(state, thread, *instruction, slot, 0);
        if (may_fail_spuriously(state, thread, *instruction))
          step(state, thread, *instruction, slot, 1);
      }
    }
    if (ended) result.complete.insert(state.signature());
    result.deadlocks |= !ended && all_wait;
  }

  Enumerated result;

 private:
  static bool may_fail_spuriously(const State& state, int thread, const Instruction& instruction) {
    bool failed_last_time = false;
    for (const Node& node : state.nodes) {
      if (node.thread == thread &&
          node.location == static_cast<int>(instruction.operation.address) &&
          node.value == weak_marker) {
        failed_last_time = node.variant != 0;
      }
    }
    return instruction.operation.has(trait::weak) && !failed_last_time;
  }

  void step(State state, int thread, const Instruction& instruction, int slot, int variant) {
    const Operation& operation = instruction.operation;
    const int location = static_cast<int>(operation.address);
    auto& coherence = state.coherence[location];
    const int source = slot < 0 ? -1 : coherence[slot];
    const Value found = source < 0 || !operation.reads() ? 0 : state.nodes[source].value;
    if (operation.waits_on(found) || static_cast<int>(found) == instruction.repeat_while) return;
    if (variant == 1 && found != operation.expected) return;
    const int ordinal = ++state.ordinals[thread];
    const bool writes = operation.accesses_memory() && operation.writes(found, variant);
    const bool update = writes && operation.reads();
    if (operation.kind == Kind::fence) {
      state.nodes.push_back({thread, ordinal, -1, false, false, operation.order, 0, -1, 0});
    }
    if (operation.reads()) {
      state.nodes.push_back({thread, ordinal, location, false, update, operation.order_when(writes),
                             operation.has(trait::weak) ? weak_marker : 0, source, variant});
    }
    if (writes) {
      coherence.insert(coherence.begin() + (slot + 1), static_cast<int>(state.nodes.size()));
      state.nodes.push_back({thread, ordinal, location, true, update, operation.order,
                             operation.written(found, variant), -1, 0});
    }
    state.threads[thread].advance(instruction, found);
    visit(std::move(state));
  }

  // A read has no value of its own, so the field can tell a weak compare-exchange.
  static constexpr Value weak_marker = 1000;

  const Code& code_;
  MemoryModel model_;
  std::set<Signature> seen_;
};

}  // namespace

Enumerated enumerate(const Code& code, MemoryModel model) {
  Enumerator enumerator(code, model);
  enumerator.visit({.threads = std::vector<ThreadState>(code.size()),
                    .ordinals = std::vector<int>(code.size())});
  return enumerator.result;
}

}  // namespace seriatim::exploration::toy
