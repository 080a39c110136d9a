#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/machine/fiber.hpp"

namespace seriatim::runtime {

struct Frame {
  std::string function;
  std::string file;
  int line = 0;
};

struct Variable {
  std::string name;
  Range range;
  Dwarf_Die type;
};

// An attribute that refers to another entry, such as DW_AT_type.
std::optional<Dwarf_Die> referent(Dwarf_Die entry, unsigned attribute);
std::optional<Dwarf_Word> number_of(Dwarf_Die entry, unsigned attribute);
std::string name_of(Dwarf_Die entry);
std::size_t size_of_type(Dwarf_Die type);
std::vector<Dwarf_Die> children_of(Dwarf_Die entry);

// The program's debugging information, read on first use.
class Symbols {
 public:
  static Symbols& get();

  // Innermost first, with the functions that were inlined.
  std::vector<Frame> frames_of(const Stack& stack);
  // Without those of the standard library and of Seriatim's headers, unless nothing else is left.
  std::vector<Frame> own_frames_of(const Stack& stack);

  const std::vector<Variable>& globals() const { return globals_; }
  // Those that are in memory, in all the frames of a suspended thread.
  std::vector<Variable> locals_of(const Thread& thread);

 private:
  struct Function {
    Address end;
    Address bias;
    Dwarf_Die entry;
  };

  Symbols();
  void index(Dwarf_Die parent, Address bias);
  const Function* function_at(Address pc) const;
  const std::vector<Frame>& frames_at(Address return_address);

  std::map<Address, Function> functions_;
  std::vector<Variable> globals_;
  std::map<Address, std::vector<Frame>> known_frames_;
};

}  // namespace seriatim::runtime
