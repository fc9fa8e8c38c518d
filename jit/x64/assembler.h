// The assembler, which is asmjit, with the names and helpers that the emitter and the stubs share.
#pragma once

#include <asmjit/x86.h>

#include <cstddef>

#include "jit/x64/registers.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;
using asmjit::Imm;
using asmjit::Label;
using asmjit::Operand;

inline x86::Mem threadField(size_t offset, uint32_t size = 8) {
  return x86::ptr(x86::r15, static_cast<int32_t>(offset), size);
}
inline x86::Mem field32(const x86::Gp& base, size_t offset) {
  return x86::dword_ptr(base.r64(), static_cast<int32_t>(offset));
}

inline x86::Gp sized(const x86::Gp& reg, unsigned shift) {
  if (shift < 2) return shift == 0 ? x86::Gp(reg.r8()) : x86::Gp(reg.r16());
  return shift == 2 ? x86::Gp(reg.r32()) : x86::Gp(reg.r64());
}

// An instruction that cannot be encoded is a bug of the compiler.
class FatalErrors : public asmjit::ErrorHandler {
 public:
  void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    port::fatal("the compiler made a bad instruction: {}", message);
  }
};

}  // namespace jit
