// Decodes a method's bytecode into the interpreter's instructions, on the method's first call.
//
// The usual decoding is "folded": loads and constants become operands of the instruction that uses them, and never
// reach the operand stack. Folded code can therefore be entered only at the start of a basic block. A deoptimised frame
// may resume at any bytecode, so it runs a second, "plain" decoding, in which every value is in the slot where the
// bytecode puts it. A debuggable VM runs only the plain decoding, with a probe before each bytecode.
#pragma once

#include "vm/interpreter/instruction.h"

namespace vm {

// Decodes if need be, and moves the method on from MethodEntry::Undecoded.
Result<> prepareToInterpret(Thread& thread, Method& method);

// Returns the plain decoding. The method must be linked and within kMaxFrameSlots. This reaches no safepoint.
DecodedMethod& plainCodeOf(Method& method);

}  // namespace vm
