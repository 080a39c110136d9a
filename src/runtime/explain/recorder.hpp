#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "explore/search.hpp"
#include "runtime/explain/names.hpp"
#include "runtime/machine/machine.hpp"

namespace seriatim::runtime {

// Runs an execution again, and notes what the search had no time for: stacks, and names.
class Recorder : public Tracer {
 public:
  struct Noted {
    Stack stack;
    std::optional<Name> name;  // For a variable on a stack, which may not last.
    std::string label;
  };
  struct Access {
    PlainAccess access;
    ThreadId thread;
    Position after;  // The thread's last event.
    Position epoch;
    Stack stack;
  };

  Recorder(Machine& machine, const Failure& failure) : machine_(machine) { watch(failure); }

  // Only the plain accesses that a failure names are noted.
  void watch(const Failure& failure) { watched_ = failure; }
  bool watches(const Failure& failure) const;
  Ending replay(Search& search, const Path& path);

  const Noted& event(Position position) const;
  // The latest access that fits one side of a race or of a use after free.
  const Access* access_of(const Party& party, bool is_earlier) const;
  Stack stack_of(const Party& party, bool is_earlier) const;
  Stack allocation_of(Address block) const;

  Names& names() { return *names_; }
  // What an operation acts on.
  Name name_of(const Operation& operation);
  Name name_of(Position position);

 private:
  void on_event(const Thread& thread, const Event& event) override;
  void on_access(const Thread& thread, const PlainAccess& access) override;
  void on_allocation(Address block) override { allocations_[block] = current_stack(); }
  void on_mark(std::string_view label) override { events_.back().label = label; }

  Machine& machine_;
  Failure watched_;
  std::optional<Names> names_{machine_};
  std::vector<Noted> events_;
  std::vector<Access> accesses_;
  std::map<Address, Stack> allocations_;
};

}  // namespace seriatim::runtime
