// Shrinks a frame that is too large for the interpreter.
//
// A class file may declare 65,535 locals and an equally deep operand stack, but the interpreter numbers all of a
// frame's slots in 16 bits. No method has enough code to use that many locals, so linking drops the slots that are
// never used.
#pragma once

#include "vm/model/members.h"

namespace vm {

// The limit on a frame's locals, lock slots and operand stack together.
constexpr int kMaxFrameSlots = 65534;

// A cheap, conservative test, which is false for nearly every method.
inline bool mayHaveOversizedFrame(const Method& method) {
  const int mostLocks = method.codeLength + 1;
  return method.maxLocals + mostLocks + method.maxStack > kMaxFrameSlots;
}

// The code must be verified and free of subroutines. No bci changes, and a frame that fits is left as it is. A frame
// whose operand stack really is tens of thousands deep may still not fit afterwards.
void trimOversizedFrame(Method& method);

}  // namespace vm
