#pragma once

#include <Zydis/Zydis.h>

#include <optional>

#include "runtime/machine/modules.hpp"

// The unwinder's entry for the function that holds an instruction.
struct UnwindBases {
  void *text, *data, *function;
};
extern "C" const void* _Unwind_Find_FDE(void* pc, UnwindBases* bases);

namespace seriatim::runtime {

struct Instruction {
  Address address;
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

  static std::optional<Instruction> at(Address address) {
    if (!modules.is_loaded(address)) return std::nullopt;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    Instruction instruction{address};
    const ZyanStatus status =
        ZydisDecoderDecodeFull(&decoder, pointer_to(address), ZYDIS_MAX_INSTRUCTION_LENGTH,
                               &instruction.decoded, instruction.operands);
    return ZYAN_SUCCESS(status) ? std::optional(instruction) : std::nullopt;
  }

  Address end() const { return address + decoded.length; }

  // Of a direct call or jump, or of one through the global offset table; otherwise zero.
  Address target() const {
    ZyanU64 absolute = 0;
    const bool through_memory = operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (through_memory && operands[0].mem.base != ZYDIS_REGISTER_RIP) return 0;
    if (!ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded, &operands[0], address, &absolute)))
      return 0;
    return through_memory ? *pointer_to<Address>(absolute) : absolute;
  }
};

}  // namespace seriatim::runtime
