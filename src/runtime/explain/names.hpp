#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/explain/symbols.hpp"
#include "runtime/machine/machine.hpp"

namespace seriatim::runtime {

// What the user would call a place in memory.
struct Name {
  std::string text;               // "queue.slots[2]", "Node#3.next"
  std::optional<Dwarf_Die> type;  // Of the value there.
};

// Variables have names in the debugging information. A heap block is named after the type of a
// pointer that leads to it from one of them.
class Names {
 public:
  explicit Names(const Machine& machine) : machine_(machine) {}

  // Learns what it can about an address while the threads stand where they do now.
  void study(Address address);
  // Learns from a value that is stored at a place.
  void study_value(Range place, Value value);

  Name of(Range bytes);
  std::string value_text(Value value, unsigned size, std::optional<Dwarf_Die> type);

 private:
  const Variable* variable_at(Address address) const;
  Name within(const Variable& variable, Range bytes) const;
  void follow_pointers(Range object, Dwarf_Die type, unsigned depth);
  void follow_pointer(Address target, Dwarf_Die pointer, unsigned depth);
  std::string numbered(const std::string& kind, Address address);

  const Machine& machine_;
  std::vector<Variable> locals_;         // The latest last.
  std::map<Address, Variable> objects_;  // On the heap. A name here is only the type's.
  std::map<std::string, std::vector<Address>> numbers_;
  unsigned studies_ = 0;
};

}  // namespace seriatim::runtime
