// Gibbons and Korach ("Testing shared memories", 1997): when each read names its write, a write and
// its reads form a block that nothing can interrupt, and only the order of the blocks is open. Here
// a block also takes in the chain of swaps or appends that build on its write.
//
// Block A must come before B if one of A's operations returns before one of B's is called. Any
// cycle of that relation contains one of length two, and without those, sorting the blocks by first
// return plus last call gives a legal order.
#include "check/monitors/lineage.hpp"

#include <algorithm>

namespace seriatim::checking {
namespace {

struct Block {
  Index begin, end;  // In the list of members.
  Index first_to_return = none;
  Index last_to_call = 0;
};

class Lineage {
 public:
  Lineage(const Task& task, std::span<const Descent> descents)
      : task_(task),
        descents_(descents),
        start_(task.size()),
        reason_(task.size(), none),
        heir_(task.size() + 1, none) {}

  Decision decide() {
    if (!force_sources()) return violated_by(core_);
    group_readers();
    if (!add_block(start_)) return violated_by(core_);
    const bool start_is_used = !blocks_.empty();
    for (Index op = 0; op < task_.size(); ++op) {
      if (reason_[op] != none && source(op) == none && !add_block(op)) return violated_by(core_);
    }
    if (!all_are_members() || !order_blocks(start_is_used)) return violated_by(core_);
    Decision decision{.verdict = Verdict::holds};
    make_room(decision.order, members_.size());
    for (const Block& block : blocks_) {
      decision.order.insert(decision.order.end(), members_.begin() + block.begin,
                            members_.begin() + block.end);
    }
    return decision;
  }

 private:
  Index source(Index op) const {
    return descents_[op].source == Descent::start ? start_ : descents_[op].source;
  }

  bool blame(std::initializer_list<Index> ops) {
    for (const Index op : ops) {
      if (task_.required[op]) core_.push_back(op);
      core_.push_back(reason_[op]);
    }
    return false;
  }

  // Readers go first, since it may take a reader to show what an append was built on.
  bool force_sources() {
    for (const bool writers : {false, true}) {
      for (Index op = 0; op < task_.size(); ++op) {
        if (!task_.required[op] || descents_[op].writes != writers) continue;
        if (!writers && source(op) == none) continue;
        for (Index forced = op; forced < start_ && reason_[forced] == none;
             forced = source(forced)) {
          reason_[forced] = op;
          if (!descents_[forced].writes || source(forced) == none) continue;
          const Index rival = std::exchange(heir_[source(forced)], forced);
          if (rival != none) return blame({rival, forced});
        }
      }
    }
    return true;
  }

  void group_readers() {
    first_reader_.assign(task_.size() + 1, none);
    next_reader_.assign(task_.size(), none);
    for (Index op = task_.size(); op-- > 0;) {
      if (reason_[op] == none || descents_[op].writes) continue;
      next_reader_[op] = std::exchange(first_reader_[source(op)], op);
    }
  }

  bool add_block(Index root) {
    Block block{static_cast<Index>(members_.size()), 0};
    const auto add = [&](Index op) {
      if (task_.last[op] < block.last_to_call) return blame({op, block.last_to_call});
      members_.push_back(op);
      block.last_to_call = std::max(block.last_to_call, op);
      if (block.first_to_return == none || task_.last[op] < task_.last[block.first_to_return]) {
        block.first_to_return = op;
      }
      return true;
    };
    for (Index writer = root; writer != none; writer = heir_[writer]) {
      if (writer != start_ && !add(writer)) return false;
      for (Index reader = first_reader_[writer]; reader != none; reader = next_reader_[reader]) {
        if (!add(reader)) return false;
      }
    }
    block.end = static_cast<Index>(members_.size());
    if (block.end > block.begin) blocks_.push_back(block);
    return true;
  }

  // What no block took in descends from itself.
  bool all_are_members() {
    std::vector<bool> is_member(task_.size());
    for (const Index op : members_) is_member[op] = true;
    for (Index op = 0; op < task_.size(); ++op) {
      if (reason_[op] != none && !is_member[op]) return blame({op});
    }
    return true;
  }

  bool order_blocks(bool start_is_used) {
    std::ranges::stable_sort(
        blocks_.begin() + start_is_used, blocks_.end(), {}, [&](const Block& block) {
          return std::uint64_t{task_.last[block.first_to_return]} + block.last_to_call;
        });
    const Block* latest = nullptr;
    for (const Block& block : blocks_) {
      if (latest && task_.last[block.first_to_return] < latest->last_to_call) {
        return blame({latest->first_to_return, latest->last_to_call, block.first_to_return,
                      block.last_to_call});
      }
      if (!latest || block.last_to_call > latest->last_to_call) latest = &block;
    }
    return true;
  }

  const Task& task_;
  std::span<const Descent> descents_;
  Index start_;                // Stands for the starting state where a writer would.
  std::vector<Index> reason_;  // A required operation that forces this one to take effect.
  std::vector<Index> heir_;    // The writer that builds on this one.
  std::vector<Index> first_reader_;
  std::vector<Index> next_reader_;
  std::vector<Index> members_;
  std::vector<Block> blocks_;
  std::vector<Index> core_;
};

}  // namespace

Decision check_lineage(const Task& task, std::span<const Descent> descents) {
  return Lineage(task, descents).decide();
}

}  // namespace seriatim::checking
