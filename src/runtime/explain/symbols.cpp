#include "runtime/explain/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <fcntl.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <filesystem>

#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

namespace {

std::string text_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

std::string function_name(Dwarf_Die entry) {
  char* readable =
      abi::__cxa_demangle(text_of(entry, DW_AT_linkage_name).c_str(), nullptr, nullptr, nullptr);
  std::string name = readable != nullptr ? readable : name_of(entry);
  std::free(readable);
  return name;
}

std::string absolute(Dwarf_Die unit, const char* file) {
  if (file == nullptr) return "";
  return (std::filesystem::path(text_of(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

// The function, then each block or inlined call within it that holds the instruction.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die function, Dwarf_Addr pc) {
  std::vector<Dwarf_Die> scopes = {function};
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    for (Dwarf_Die child : children_of(scopes[i])) {
      const int tag = dwarf_tag(&child);
      if ((tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine) ||
          dwarf_haspc(&child, pc) != 1)
        continue;
      scopes.push_back(child);
      break;
    }
  }
  return scopes;
}

// A location that takes a single operation.
std::optional<Dwarf_Op> simple_location(Dwarf_Die entry, unsigned name, Dwarf_Addr pc) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr(&entry, name, &attribute), pc, &operations, &count, 1) !=
          1 ||
      count != 1) {
    return std::nullopt;
  }
  // Clang keeps addresses in a table.
  Dwarf_Attribute indexed;
  Dwarf_Op operation = operations[0];
  if (operation.atom == DW_OP_addrx &&
      dwarf_getlocation_attr(&attribute, operations, &indexed) == 0 &&
      dwarf_formaddr(&indexed, &operation.number) == 0) {
    operation.atom = DW_OP_addr;
  }
  return operation;
}

// Where the optimiser knows a variable's value, it may give that and not the variable's place. The
// place is then found among its locations elsewhere in the function.
Dwarf_Op place_on_stack(Dwarf_Die variable, Dwarf_Addr pc) {
  const auto is_place = [](const Dwarf_Op& operation) {
    return operation.atom == DW_OP_fbreg || operation.atom == DW_OP_breg6 ||
           operation.atom == DW_OP_breg7;
  };
  const auto here = simple_location(variable, DW_AT_location, pc);
  if (here && is_place(*here)) return *here;
  Dwarf_Attribute attribute;
  Dwarf_Addr base = 0, begin = 0, end = 0;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  Dwarf_Attribute* locations = dwarf_attr(&variable, DW_AT_location, &attribute);
  for (std::ptrdiff_t at = 0;
       (at = dwarf_getlocations(locations, at, &base, &begin, &end, &operations, &count)) > 0;) {
    if (count == 1 && is_place(operations[0]) && operations[0].atom != DW_OP_breg6)
      return operations[0];
  }
  return {};
}

void add_variable(std::vector<Variable>& variables, Dwarf_Die entry, Address address) {
  if (const auto type = referent(entry, DW_AT_type)) {
    variables.push_back({name_of(entry), {address, address + size_of_type(*type)}, *type});
  }
}

struct Registers {
  Address pc, rsp, rbp;
};

std::vector<Registers> registers_of(const Thread& thread) {
  constexpr int rbp_number = 6;
  constexpr std::size_t deepest = 256;
  using Frames = std::vector<Registers>;
  Frames frames;
  const auto unwind = [](void* into) {
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* pointer) {
          Frames& found = *static_cast<Frames*>(pointer);
          found.push_back({_Unwind_GetIP(context), _Unwind_GetCFA(context),
                           _Unwind_GetGR(context, rbp_number)});
          return found.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        into);
  };
  call_as_suspended(thread.stack_pointer, unwind, &frames);
  return frames;
}

bool is_library(const Frame& frame) {
  const auto has = [&](std::string_view part) { return frame.file.find(part) != frame.file.npos; };
  return frame.file.empty() || has("/c++/") || has("/lib/gcc/") || has("/lib/clang/") ||
         has("/include/seriatim/") || has("/bits/") || has("/gtest/") || has("/googletest/");
}

}  // namespace

std::optional<Dwarf_Die> referent(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die found;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, name, &attribute), &found) == nullptr)
    return std::nullopt;
  return found;
}

std::optional<Dwarf_Word> number_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0)
    return std::nullopt;
  return number;
}

std::string name_of(Dwarf_Die entry) { return text_of(entry, DW_AT_name); }

std::size_t size_of_type(Dwarf_Die type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  for (int ended = dwarf_child(&entry, &entry); ended == 0;
       ended = dwarf_siblingof(&entry, &entry)) {
    children.push_back(entry);
  }
  return children;
}

Symbols& Symbols::get() {
  static Symbols* symbols = nullptr;
  return *(symbols != nullptr ? symbols : symbols = new Symbols);
}

Symbols::Symbols() {
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    if (modules.is_system(address_of(module->l_ld))) continue;
    const int file =
        open(module == _r_debug.r_map ? "/proc/self/exe" : module->l_name, O_RDONLY | O_CLOEXEC);
    Dwarf* dwarf = dwarf_begin(file, DWARF_C_READ);
    Dwarf_CU* unit = nullptr;
    for (Dwarf_Die root;
         dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
      index(root, module->l_addr);
    }
  }
}

void Symbols::index(Dwarf_Die parent, Address bias) {
  for (Dwarf_Die entry : children_of(parent)) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram && dwarf_hasattr(&entry, DW_AT_declaration)) continue;
    if (tag == DW_TAG_subprogram) {
      Dwarf_Addr base = 0, begin = 0, end = 0;
      for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &begin, &end)) > 0;) {
        if (begin != 0) functions_.try_emplace(bias + begin, Function{bias + end, bias, entry});
      }
    } else if (tag == DW_TAG_variable) {
      const auto location = simple_location(entry, DW_AT_location, 0);
      if (location && location->atom == DW_OP_addr)
        add_variable(globals_, entry, bias + location->number);
    }
    if (tag != DW_TAG_inlined_subroutine) index(entry, bias);
  }
}

const Symbols::Function* Symbols::function_at(Address pc) const {
  const auto after = functions_.upper_bound(pc);
  if (after == functions_.begin() || pc >= std::prev(after)->second.end) return nullptr;
  return &std::prev(after)->second;
}

const std::vector<Frame>& Symbols::frames_at(Address return_address) {
  const auto [known, is_new] = known_frames_.try_emplace(return_address);
  std::vector<Frame>& frames = known->second;
  const Function* function = is_new ? function_at(return_address - 1) : nullptr;
  if (function == nullptr) return frames;

  const Dwarf_Addr pc = return_address - 1 - function->bias;
  Dwarf_Die entry = function->entry;
  Dwarf_Die unit;
  dwarf_diecu(&entry, &unit, nullptr, nullptr);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  Dwarf_Line* line = dwarf_getsrc_die(&unit, pc);
  Frame frame{.file = absolute(unit, dwarf_linesrc(line, nullptr, nullptr))};
  dwarf_lineno(line, &frame.line);

  std::vector<Dwarf_Die> scopes = scopes_at(entry, pc);
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    if (dwarf_tag(&*scope) == DW_TAG_lexical_block) continue;
    frame.function = function_name(*scope);
    frames.push_back(frame);
    const Dwarf_Word file = number_of(*scope, DW_AT_call_file).value_or(0);
    frame.file = absolute(unit, dwarf_filesrc(files, file, nullptr, nullptr));
    frame.line = static_cast<int>(number_of(*scope, DW_AT_call_line).value_or(0));
  }
  return frames;
}

std::vector<Frame> Symbols::frames_of(const Stack& stack) {
  std::vector<Frame> frames;
  for (const Address pc : stack) std::ranges::copy(frames_at(pc), std::back_inserter(frames));
  return frames;
}

std::vector<Frame> Symbols::own_frames_of(const Stack& stack) {
  std::vector<Frame> frames = frames_of(stack);
  if (!std::ranges::all_of(frames, is_library)) std::erase_if(frames, is_library);
  return frames;
}

std::vector<Variable> Symbols::locals_of(const Thread& thread) {
  std::vector<Variable> locals;
  const std::vector<Registers> frames = registers_of(thread);
  for (std::size_t i = 0; i + 1 < frames.size(); ++i) {
    const Function* function = function_at(frames[i].pc - 1);
    if (function == nullptr) continue;
    const Dwarf_Addr pc = frames[i].pc - 1 - function->bias;
    const auto base =
        simple_location(function->entry, DW_AT_frame_base, pc).value_or(Dwarf_Op{}).atom;
    const Address frame_base = base == DW_OP_reg6   ? frames[i].rbp
                               : base == DW_OP_reg7 ? frames[i].rsp
                                                    : frames[i + 1].rsp;
    for (const Dwarf_Die scope : scopes_at(function->entry, pc)) {
      for (const Dwarf_Die entry : children_of(scope)) {
        const Dwarf_Op location = place_on_stack(entry, pc);
        if (location.atom == DW_OP_fbreg) add_variable(locals, entry, frame_base + location.number);
        if (location.atom == DW_OP_breg6)
          add_variable(locals, entry, frames[i].rbp + location.number);
        if (location.atom == DW_OP_breg7)
          add_variable(locals, entry, frames[i].rsp + location.number);
      }
    }
  }
  return locals;
}

}  // namespace seriatim::runtime
