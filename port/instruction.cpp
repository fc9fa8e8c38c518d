// An x86-64 instruction has these parts, of which only the opcode is always present:
//
//   legacy prefixes | REX, VEX or EVEX | opcode | ModRM | SIB | displacement | immediate
//
// The decoder finds the length of each. Opcodes are in hexadecimal, as in the opcode maps of the processor's manual.
#include "port/instruction.h"

#include <algorithm>
#include <initializer_list>

namespace port {
namespace {

// Named by the escape bytes before the opcode. The values are those of the map field of VEX and EVEX.
enum class OpcodeMap : uint8_t { Primary, Escape0F, Escape0F38, Escape0F3A };

bool isOneOf(uint8_t byte, std::initializer_list<uint8_t> bytes) {
  return std::find(bytes.begin(), bytes.end(), byte) != bytes.end();
}

// `extension` is the reg field of ModRM, which selects the operation within a group of opcodes.
unsigned immediateBytes(OpcodeMap map, uint8_t opcode, unsigned extension, unsigned operandBytes) {
  if (map == OpcodeMap::Escape0F3A) return 1;
  // pshuf, shld, shrd, the bit tests, cmpps, pinsrw and shufps.
  if (map == OpcodeMap::Escape0F) return isOneOf(opcode, {0x70, 0xa4, 0xac, 0xba, 0xc2, 0xc4, 0xc6}) ? 1 : 0;
  if (map != OpcodeMap::Primary) return 0;
  const bool isTest = extension == 0;
  // An 8-bit immediate: imul, arithmetic, shifts, mov and test.
  if (isOneOf(opcode, {0x6b, 0x80, 0x83, 0xc0, 0xc1, 0xc6}) || (opcode == 0xf6 && isTest)) return 1;
  // An immediate of 16 or 32 bits: imul, arithmetic, mov and test.
  return isOneOf(opcode, {0x69, 0x81, 0xc7}) || (opcode == 0xf7 && isTest) ? operandBytes : 0;
}

// From the ModRM byte to the end of the displacement.
unsigned addressBytes(const uint8_t* at) {
  constexpr unsigned kSibFollows = 4;  // in the r/m field
  constexpr unsigned kNoBase = 5;      // in the r/m field or the base field of SIB, when the mode is 0
  // Modes 0, 1 and 2 have a displacement of 0, 1 and 4 bytes. An address with no base register has one of 4 bytes.
  const unsigned mode = at[0] >> 6;
  const bool hasSib = (at[0] & 7) == kSibFollows;
  const bool hasNoBase = mode == 0 && (at[hasSib ? 1 : 0] & 7) == kNoBase;
  return (hasSib ? 2 : 1) + (mode == 2 || hasNoBase ? 4 : mode);
}

}  // namespace

MemoryInstruction decodeMemoryInstruction(const uint8_t* code) {
  constexpr uint8_t kOperandSizePrefix = 0x66;
  constexpr uint8_t kRex = 0x40;  // in the high four bits
  constexpr unsigned kRexR = 4;   // the fourth bit of the register that ModRM's reg field names
  constexpr uint8_t kTwoByteVex = 0xc5;
  constexpr uint8_t kThreeByteVex = 0xc4;
  constexpr uint8_t kEvex = 0x62;  // four bytes
  const uint8_t* at = code;
  unsigned operandBytes = 4;
  // The legacy prefixes: four segment overrides, operand size, address size, lock, repne and rep.
  for (; isOneOf(*at, {0x2e, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3}); ++at) {
    if (*at == kOperandSizePrefix) operandBytes = 2;
  }
  const uint8_t rex = (*at & 0xf0) == kRex ? *at++ : 0;
  OpcodeMap map = OpcodeMap::Primary;
  const bool isVector = isOneOf(*at, {kTwoByteVex, kThreeByteVex, kEvex});
  if (isVector) {
    map = *at == kTwoByteVex ? OpcodeMap::Escape0F : static_cast<OpcodeMap>(at[1] & 3);
    at += *at == kTwoByteVex ? 2 : *at == kThreeByteVex ? 3 : 4;
  } else if (*at == 0x0f) {
    map = at[1] == 0x38 ? OpcodeMap::Escape0F38 : at[1] == 0x3a ? OpcodeMap::Escape0F3A : OpcodeMap::Escape0F;
    at += map == OpcodeMap::Escape0F ? 1 : 2;
  }
  const uint8_t opcode = *at++;
  // The string instructions, from movs to scas, have no ModRM byte.
  if (map == OpcodeMap::Primary && opcode >= 0xa4 && opcode <= 0xaf) return {static_cast<uint8_t>(at - code)};

  const unsigned field = *at >> 3 & 7;
  MemoryInstruction instruction{
      static_cast<uint8_t>(at + addressBytes(at) + immediateBytes(map, opcode, field, operandBytes) - code)};
  // movsxd and mov; movzx and movsx.
  const bool isLoad = map == OpcodeMap::Primary
                          ? isOneOf(opcode, {0x63, 0x8b})
                          : map == OpcodeMap::Escape0F && isOneOf(opcode, {0xb6, 0xb7, 0xbe, 0xbf});
  if (isLoad && !isVector) instruction.loaded = static_cast<Register>(field | (rex & kRexR) << 1);
  return instruction;
}

void skipFaultingInstruction(SignalContext& context) {
  const MemoryInstruction instruction = decodeMemoryInstruction(reinterpret_cast<const uint8_t*>(context.pc()));
  context.pc() += instruction.length;
  if (instruction.loaded) context.reg(*instruction.loaded) = 0;
}

}  // namespace port
