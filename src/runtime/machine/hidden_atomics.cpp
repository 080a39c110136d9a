#include "runtime/machine/hidden_atomics.hpp"

#include <sys/mman.h>

#include "runtime/machine/instruction.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

constinit HiddenAtomics hidden_atomics;

namespace {

constexpr std::uint8_t breakpoint = 0xcc;

// A quick test that every lock prefix and every exchange with memory passes.
bool may_be_atomic(const std::uint8_t* bytes) {
  if (bytes[0] == 0x86 || bytes[0] == 0x87) return bytes[-1] != 0x0f && bytes[1] < 0xc0;
  if (bytes[0] != 0xf0) return false;
  bytes += bytes[1] == 0x66;
  bytes += bytes[1] >> 4 == 4;
  const unsigned opcode = bytes[1];
  if (opcode == 0x0f) return bytes[2] >= 0xab && bytes[2] <= 0xc7;
  return (opcode < 0x32 && opcode % 8 < 2) || (opcode >= 0x80 && opcode <= 0x87) || opcode >= 0xf6;
}

bool is_atomic(const Instruction& instruction) {
  const ZydisDecodedOperand& target = instruction.operands[0];
  // A locked operation on the top of the stack is only a fence.
  if (target.type != ZYDIS_OPERAND_TYPE_MEMORY || target.mem.base == ZYDIS_REGISTER_RSP)
    return false;
  return instruction.decoded.mnemonic == ZYDIS_MNEMONIC_XCHG ||
         (instruction.decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0;
}

}  // namespace

void HiddenAtomics::find() {
  if (first_bytes_) return;
  first_bytes_.emplace();
  for (const Range& code : modules.program_code) find_in(code);
}

void HiddenAtomics::find_in(Range code) {
  constexpr std::size_t margin = 4;
  Address decoded_to = 0;
  bool follows_zeroing = false;
  for (Address at = code.begin + margin; at + margin < code.end; ++at) {
    if (!may_be_atomic(pointer_to<std::uint8_t>(at)) || at < decoded_to) continue;
    // Only from the start of its function can an instruction be told from the middle of another.
    UnwindBases bases;
    if (_Unwind_Find_FDE(pointer_to(at), &bases) == nullptr) continue;
    for (decoded_to = std::max(decoded_to, address_of(bases.function)); decoded_to <= at;) {
      const auto instruction = Instruction::at(decoded_to);
      const auto mnemonic = instruction ? instruction->decoded.mnemonic : ZYDIS_MNEMONIC_INVALID;
      // Clang keeps a 16-byte load after instrumenting it: an exchange of zero for zero.
      const bool is_dead_load = follows_zeroing && mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B;
      follows_zeroing = mnemonic == ZYDIS_MNEMONIC_XOR;
      if (instruction && is_atomic(*instruction) && !is_dead_load)
        first_bytes_->emplace(decoded_to, *pointer_to<std::uint8_t>(decoded_to));
      decoded_to = instruction ? instruction->end() : decoded_to + 1;
    }
  }
}

void HiddenAtomics::set_breakpoints() {
  find();
  Address writable_page = 0;
  for (const auto& [address, byte] : *first_bytes_) {
    const Address page = round_down(address, page_size);
    if (page == writable_page ||
        mprotect(pointer_to(page), page_size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
      *pointer_to<std::uint8_t>(address) = breakpoint;
      writable_page = page;
    }
  }
}

void HiddenAtomics::watch_again_later(Address instruction) {
  constexpr int chances = 3;
  if (std::ranges::count(restored_, instruction) < chances) removed_.push_back(instruction);
}

void HiddenAtomics::restore_breakpoints() {
  for (; !removed_.empty(); removed_.pop_back()) {
    *pointer_to<std::uint8_t>(restored_.emplace_back(removed_.back())) = breakpoint;
  }
}

bool HiddenAtomics::remove_breakpoint(Address instruction) {
  if (!first_bytes_ || !first_bytes_->contains(instruction)) return false;
  *pointer_to<std::uint8_t>(instruction) = first_bytes_->at(instruction);
  return true;
}

}  // namespace seriatim::runtime
