#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "check/meter.hpp"
#include "check/search/machine.hpp"
#include "check/task.hpp"

namespace seriatim::checking {

// A violation, cut down, for a model to put into words.
struct Story {
  const Task& task;             // The whole partition.
  std::span<const Index> core;  // By call.
  Index culprit;
  // "read → 3 (line 86)". Whatever is named appears in the drawing too.
  std::function<std::string(Index op)> name;

  bool precedes(Index a, Index b) const { return task.last[a] < b; }
  // "a, b and c", with the tail of a long list counted rather than named.
  std::string list(std::span<const Index> ops) const;
};

// One partition's operations, compiled for their model. Only one thread uses it at a time.
class Object {
 public:
  virtual ~Object() = default;

  // Decides without searching, or says `unknown`. When a task requires less than all that returned,
  // `holds` may only mean that it could not be refuted.
  virtual Decision monitor(const Task& /*task*/) { return {}; }
  // Whether the monitor usually decides, and for less than even an easy search costs.
  virtual bool monitor_first() const { return false; }

  virtual std::unique_ptr<Machine> machine(const Task& task) = 0;
  // A machine that costs more to build and less to search with, if there is one.
  virtual std::unique_ptr<Machine> refined_machine(const Task& /*task*/, Meter& /*meter*/) {
    return nullptr;
  }

  // Something to run beside the search when that is slow, if there is anything.
  virtual std::unique_ptr<Solver> rival(const Task& /*task*/, Meter& /*meter*/) { return nullptr; }

  // The cause in one sentence; empty if it fits none of the model's patterns.
  virtual std::string narrate(const Story& /*story*/) const { return {}; }
};

// For any model: it uses the model's own steps and hints. `ids` must outlive it.
std::unique_ptr<Object> generic_object(const Subject& subject, std::span<const Index> ids);

}  // namespace seriatim::checking

namespace seriatim::detail {

class Specialist {
 public:
  virtual ~Specialist() = default;
  // May split the partitions further; see Subject::partition.
  virtual void refine(std::vector<Index>& /*partition_of*/) const {}
  // Null leaves the partition to the generic object. `ids` outlives the result.
  virtual std::unique_ptr<checking::Object> open(std::span<const Index> /*ids*/) const {
    return nullptr;
  }
  // An easier object that may behave as this one does. Only the orders that it finds are used, and
  // only if the model accepts them.
  virtual std::unique_ptr<checking::Object> look_alike(std::span<const Index> /*ids*/) const {
    return nullptr;
  }
  // If the model may have refused a legal order of this violated partition, why. It is then
  // unknown.
  virtual std::string doubt(std::span<const Index> /*ids*/, const checking::Task& /*task*/,
                            checking::Meter& /*meter*/) const {
    return {};
  }
};

}  // namespace seriatim::detail

namespace seriatim::checking {

inline std::vector<Index> partition_of(const Subject& subject,
                                       const detail::Specialist* specialist) {
  std::vector<Index> parts = subject.partition();
  if (specialist) specialist->refine(parts);
  return parts;
}

}  // namespace seriatim::checking
