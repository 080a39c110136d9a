#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "check/meter.hpp"
#include "check/search/machine.hpp"
#include "check/task.hpp"

namespace seriatim::checking {

// Which element a removal takes.
enum class Discipline : std::uint8_t { oldest, newest, smallest, any };

// The operations on one queue, stack, priority queue or unordered queue.
struct Collection {
  enum class Action : std::uint8_t { insert, remove, find_empty, remove_unknown };
  struct Access {
    Action action;
    Index value = none;  // Under Discipline::smallest, values are numbered in their order.
  };

  // The task with an insertion in front for each element that the collection starts with.
  Task with_preload(const Task& task) const;
  // Undoes that for a list of operations.
  void without_preload(std::vector<Index>& ops) const;

  Discipline discipline = Discipline::any;
  Index preloaded = 0;
  std::vector<Access> accesses;  // Those of the preload come first.
  Index values = 0;
};

// One element's stay. It goes in at some point of [in, in_last], and out in [out_call, out_last].
// The point one past the task's last stands for "never".
struct Stay {
  Index in, in_last;
  Index out, out_call, out_last;  // `out` is `none` if no operation takes it out.
};

// Decides a history in which each removal is matched with its insertion. The stays are in the order
// of their insertions' calls or, under Discipline::smallest, of their values. `empties` are the
// removals that found nothing, by call. The task includes the preload, here and below.
Decision order_stays(Discipline discipline, const Task& task, std::span<const Stay> stays,
                     std::span<const Index> empties);

// Decides if no value is inserted twice, but for some stacks and priority queues with unfinished
// removals. Otherwise it may still refute.
Decision monitor_collection(const Collection& collection, const Task& task);

// Its moves are numbered without the preload.
std::unique_ptr<Machine> collection_machine(const Collection& collection, Task task);

// For a stack with few operations open at once. This task has no preload.
std::unique_ptr<Solver> stack_sweep(const Collection& collection, const Task& task, Meter& meter);

}  // namespace seriatim::checking
