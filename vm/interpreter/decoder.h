// From bytecode to the interpreter's instructions, on a method's first call.
//
// Folded code keeps loads and constants out of the operand stack where it can, so it may be entered only at the start
// of a block. A frame that comes back from compiled code can stand anywhere, so it runs a second, plain decoding in
// which every slot is always where the bytecode has it.
#pragma once

#include "vm/interpreter/instruction.h"

namespace vm {

// Decodes if need be, and moves the method on from MethodEntry::Undecoded.
Result<> prepareToInterpret(Thread& thread, Method& method);

// For a method that is linked and within kMaxFrameSlots. Reaches no safepoint.
DecodedMethod& plainCodeOf(Method& method);

}  // namespace vm
