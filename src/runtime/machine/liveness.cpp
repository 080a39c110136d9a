// Follows every path from a return address, keeping the values that are not yet overwritten on it.
// A value is live if some path reads it, or gets to anything that we do not understand.
#include "runtime/machine/liveness.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/machine/fiber.hpp"
#include "runtime/machine/instruction.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

namespace {

constexpr unsigned result_bit = 1U << saved_registers;
constexpr int slot_bytes = 4;

struct Values {
  unsigned registers = 0;
  std::uint64_t stack = 0;

  bool any() const { return registers != 0 || stack != 0; }
  Values operator&(Values other) const {
    return {registers & other.registers, stack & other.stack};
  }
  Values operator|(Values other) const {
    return {registers | other.registers, stack | other.stack};
  }
  Values operator~() const { return {~registers, ~stack}; }
};
constexpr Values everything{2 * result_bit - 1, ~std::uint64_t{0}};
constexpr Values whole_stack{0, ~std::uint64_t{0}};

Values value_in(ZydisRegister name) {
  switch (ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name)) {
    case ZYDIS_REGISTER_R15:
      return {1U << r15};
    case ZYDIS_REGISTER_R14:
      return {1U << r14};
    case ZYDIS_REGISTER_R13:
      return {1U << r13};
    case ZYDIS_REGISTER_R12:
      return {1U << r12};
    case ZYDIS_REGISTER_RBX:
      return {1U << rbx};
    case ZYDIS_REGISTER_RBP:
      return {1U << rbp};
    case ZYDIS_REGISTER_RAX:
      return {result_bit};
    default:
      return {};
  }
}

// The slots that these bytes touch or, if `wholly`, cover.
Values slots_at(std::int64_t offset, std::int64_t size, bool wholly) {
  Values slots;
  for (int slot = 0; slot < 64; ++slot) {
    const std::int64_t begin = slot * slot_bytes;
    const std::int64_t end = begin + slot_bytes;
    const bool counts =
        wholly ? offset <= begin && end <= offset + size : offset < end && begin < offset + size;
    slots.stack |= std::uint64_t{counts} << slot;
  }
  return slots;
}

// The name of the runtime's function that a call ends up in, if it does.
std::string_view runtime_callee(const Instruction& call) {
  Address target = call.target();
  // A stub in the linkage table is a jump, after at most a landing mark and a numbering.
  auto stub = modules.runtime.contains(target) ? std::nullopt : Instruction::at(target);
  for (int length = 0; stub && length < 3; ++length, stub = Instruction::at(stub->end())) {
    if (stub->decoded.mnemonic == ZYDIS_MNEMONIC_JMP) {
      target = stub->target();
      break;
    }
    const bool numbers = stub->decoded.mnemonic == ZYDIS_MNEMONIC_MOV &&
                         stub->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                         stub->operands[0].reg.value == ZYDIS_REGISTER_R11D;
    if (!numbers && stub->decoded.mnemonic != ZYDIS_MNEMONIC_ENDBR64) break;
  }
  Dl_info symbol;
  const bool named = modules.runtime.contains(target) && dladdr(pointer_to(target), &symbol) != 0;
  return named && symbol.dli_sname != nullptr ? symbol.dli_sname : "";
}

// An exception handler could read what the ordinary paths do not.
bool may_have_handlers(Address pc) {
  UnwindBases bases;
  const auto* entry = static_cast<const char*>(_Unwind_Find_FDE(pointer_to(pc), &bases));
  if (entry == nullptr) return true;
  std::uint32_t distance = 0;
  std::memcpy(&distance, entry + 4, sizeof distance);
  // The common entry's augmentation string follows its length, tag and version.
  return std::string_view(entry + 4 - distance + 9).find('L') != std::string_view::npos;
}

class Analysis {
 public:
  explicit Analysis(Address start) : handlers_(may_have_handlers(start - 1)) {
    paths_.push_back({start, 0, everything});
  }

  Values live() {
    for (int budget = 4000; !paths_.empty(); --budget) {
      Path path = paths_.back();
      paths_.pop_back();
      Values& followed = followed_[{path.pc, path.depth, path.has_published}];
      path.intact = path.intact & ~followed & ~live_;
      followed = followed | path.intact;
      if (!path.intact.any()) continue;
      const auto instruction = budget > 0 ? Instruction::at(path.pc) : std::nullopt;
      if (instruction) {
        step(path, *instruction);
      } else {
        read(path, everything);
      }
    }
    return live_;
  }

 private:
  struct Path {
    Address pc;
    std::int64_t depth;  // How far the stack pointer has risen.
    Values intact;
    // After an atomic write, other threads may read the stack for as long as this one waits.
    bool has_published = false;
  };

  void read(const Path& path, Values values) { live_ = live_ | (path.intact & values); }

  void step(Path path, const Instruction& instruction) {
    path.pc = instruction.end();
    switch (instruction.decoded.meta.category) {
      case ZYDIS_CATEGORY_RET:
        return read(path, path.has_published ? everything : ~slots_at(0, path.depth, true));
      case ZYDIS_CATEGORY_CALL:
        return call(path, instruction);
      case ZYDIS_CATEGORY_UNCOND_BR:
        if (instruction.operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
          return read(path, everything);
        path.pc = instruction.target();
        break;
      case ZYDIS_CATEGORY_COND_BR:
        paths_.push_back({instruction.target(), path.depth, path.intact, path.has_published});
        break;
      case ZYDIS_CATEGORY_SYSCALL:
        return read(path, everything);
      case ZYDIS_CATEGORY_NOP:
      case ZYDIS_CATEGORY_WIDENOP:
        break;
      default:
        if (!apply(path, instruction)) return read(path, everything);
    }
    paths_.push_back(path);
  }

  void call(Path path, const Instruction& instruction) {
    read_operands(path, instruction, 1);
    const std::string_view name = runtime_callee(instruction);
    if (name == "__assert_fail" || name == "abort") return;
    const bool takes_pointer = name.ends_with("_weak") || name.ends_with("_strong");
    const bool is_hook = name.starts_with("__tsan_") || name.starts_with("__seriatim_");
    const bool is_step = name.starts_with("__tsan_atomic") || name.starts_with("__seriatim_");
    if (!is_hook || takes_pointer || (is_step && path.has_published)) read(path, whole_stack);
    path.has_published |= is_step && !name.ends_with("_load") && !name.ends_with("_fence");
    if (name.empty() && handlers_) read(path, ~Values{result_bit});
    // An atomic may itself be on the stack, but then its writes are effects, whatever we say here.
    path.intact = path.intact & ~Values{result_bit};
    paths_.push_back(path);
  }

  void read_operands(const Path& path, const Instruction& instruction, std::size_t count) {
    for (const ZydisDecodedOperand& operand : std::span(instruction.operands, count)) {
      const bool is_read = (operand.actions &
                            (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)) != 0;
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && is_read)
        read(path, value_in(operand.reg.value));
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
      read(path, value_in(operand.mem.base) | value_in(operand.mem.index));
      if (!is_read || operand.mem.base == ZYDIS_REGISTER_RIP) continue;
      if (operand.mem.segment == ZYDIS_REGISTER_FS) continue;
      read(path, is_slot(operand)
                     ? slots_at(path.depth + operand.mem.disp.value, operand.size / 8, false)
                     : whole_stack);
    }
  }

  static bool is_slot(const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RSP &&
           operand.mem.index == ZYDIS_REGISTER_NONE;
  }

  // Returns false if the path cannot be followed further.
  bool apply(Path& path, const Instruction& instruction) {
    const auto& [first, second] = std::tie(instruction.operands[0], instruction.operands[1]);
    const ZydisMnemonic mnemonic = instruction.decoded.mnemonic;
    const bool zeroes = mnemonic == ZYDIS_MNEMONIC_XOR &&
                        first.type == ZYDIS_OPERAND_TYPE_REGISTER && second.type == first.type &&
                        first.reg.value == second.reg.value;
    if (!zeroes) read_operands(path, instruction, instruction.decoded.operand_count);

    for (const auto& operand : std::span(instruction.operands, instruction.decoded.operand_count)) {
      if (!(operand.actions & ZYDIS_OPERAND_ACTION_WRITE)) continue;
      if (is_slot(operand) && operand.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT) {
        path.intact =
            path.intact & ~slots_at(path.depth + operand.mem.disp.value, operand.size / 8, true);
      }
      if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
      if (operand.reg.value != ZYDIS_REGISTER_RSP) {
        if (operand.size >= 32) path.intact = path.intact & ~value_in(operand.reg.value);
      } else if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
        path.depth += mnemonic == ZYDIS_MNEMONIC_POP ? 8 : -8;
      } else if (second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                 (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB)) {
        path.depth += mnemonic == ZYDIS_MNEMONIC_ADD ? second.imm.value.s : -second.imm.value.s;
      } else {
        // The stack is lost to us, but the registers are not.
        read(path, whole_stack);
      }
    }
    return mnemonic != ZYDIS_MNEMONIC_UD2 && mnemonic != ZYDIS_MNEMONIC_INT3;
  }

  bool handlers_;
  Values live_;
  std::vector<Path> paths_;
  std::map<std::tuple<Address, std::int64_t, bool>, Values> followed_;
};

}  // namespace

DeadState Liveness::look_up(Address return_address) {
  const auto [entry, is_new] = known_.try_emplace(return_address);
  if (is_new && !modules.runtime.contains(return_address)) {
    const Values dead = ~Analysis(return_address).live();
    entry->second = {static_cast<std::uint8_t>(dead.registers % result_bit),
                     (dead.registers & result_bit) != 0, dead.stack};
  }
  return entry->second;
}

}  // namespace seriatim::runtime
