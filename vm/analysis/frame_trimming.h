// A class file may declare 65,535 locals and as deep an operand stack, but the interpreter names a frame's slots in 16
// bits. No method has code enough to use all those locals, so linking trims such a frame to the slots that are used.
#pragma once

#include "vm/model/members.h"

namespace vm {

// Locals, locks and operand stack together.
constexpr int kMaxFrameSlots = 65534;

// False for nearly every method.
inline bool mayHaveOversizedFrame(const Method& method) {
  const int mostLocks = method.codeLength + 1;
  return method.maxLocals + mostLocks + method.maxStack > kMaxFrameSlots;
}

// For verified code without subroutines. No instruction moves. A frame that fits is left as it is; one whose operand
// stack really is tens of thousands deep may still not fit.
void trimOversizedFrame(Method& method);

}  // namespace vm
