#include "port/instruction.h"

#include <algorithm>
#include <initializer_list>

namespace port {
namespace {

enum class OpcodeMap : uint8_t { Primary, Escape0F, Escape0F38, Escape0F3A };

bool isOneOf(uint8_t byte, std::initializer_list<uint8_t> bytes) {
  return std::find(bytes.begin(), bytes.end(), byte) != bytes.end();
}

unsigned immediateBytes(OpcodeMap map, uint8_t opcode, unsigned extension, unsigned operandBytes) {
  if (map == OpcodeMap::Escape0F3A) return 1;
  if (map == OpcodeMap::Escape0F) return isOneOf(opcode, {0x70, 0xa4, 0xac, 0xba, 0xc2, 0xc4, 0xc6}) ? 1 : 0;
  if (map != OpcodeMap::Primary) return 0;
  const bool isTest = extension == 0;
  if (isOneOf(opcode, {0x6b, 0x80, 0x83, 0xc0, 0xc1, 0xc6}) || (opcode == 0xf6 && isTest)) return 1;
  return isOneOf(opcode, {0x69, 0x81, 0xc7}) || (opcode == 0xf7 && isTest) ? operandBytes : 0;
}

// From the ModRM byte to the end of the displacement.
unsigned addressBytes(const uint8_t* at) {
  const unsigned mode = at[0] >> 6;
  const bool hasIndexByte = (at[0] & 7) == 4;
  const bool hasNoBase = mode == 0 && (at[hasIndexByte ? 1 : 0] & 7) == 5;
  return (hasIndexByte ? 2 : 1) + (mode == 2 || hasNoBase ? 4 : mode);
}

}  // namespace

MemoryInstruction decodeMemoryInstruction(const uint8_t* code) {
  const uint8_t* at = code;
  unsigned operandBytes = 4;
  for (; isOneOf(*at, {0x2e, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3}); ++at) {
    if (*at == 0x66) operandBytes = 2;
  }
  const uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
  OpcodeMap map = OpcodeMap::Primary;
  const bool isVector = isOneOf(*at, {0xc5, 0xc4, 0x62});  // VEX of two or three bytes, or EVEX
  if (isVector) {
    map = *at == 0xc5 ? OpcodeMap::Escape0F : static_cast<OpcodeMap>(at[1] & 3);
    at += *at == 0xc5 ? 2 : *at == 0xc4 ? 3 : 4;
  } else if (*at == 0x0f) {
    map = at[1] == 0x38 ? OpcodeMap::Escape0F38 : at[1] == 0x3a ? OpcodeMap::Escape0F3A : OpcodeMap::Escape0F;
    at += map == OpcodeMap::Escape0F ? 1 : 2;
  }
  const uint8_t opcode = *at++;
  if (map == OpcodeMap::Primary && opcode >= 0xa4 && opcode <= 0xaf) return {static_cast<uint8_t>(at - code)};

  const unsigned field = *at >> 3 & 7;
  MemoryInstruction instruction{
      static_cast<uint8_t>(at + addressBytes(at) + immediateBytes(map, opcode, field, operandBytes) - code)};
  const bool isLoad = map == OpcodeMap::Primary
                          ? isOneOf(opcode, {0x63, 0x8b})
                          : map == OpcodeMap::Escape0F && isOneOf(opcode, {0xb6, 0xb7, 0xbe, 0xbf});
  if (isLoad && !isVector) instruction.loaded = static_cast<Register>(field | (rex & 4U) << 1);
  return instruction;
}

void skipFaultingInstruction(SignalContext& context) {
  const MemoryInstruction instruction = decodeMemoryInstruction(reinterpret_cast<const uint8_t*>(context.pc()));
  context.pc() += instruction.length;
  if (instruction.loaded) context.reg(*instruction.loaded) = 0;
}

}  // namespace port
