// Where a frame of the interpreter keeps its locals, locks and operands.
#pragma once

#include "vm/code/decoded_method.h"
#include "vm/model/thread.h"
#include "vm/stack/stack_walker.h"

namespace vm {

// These three are for a frame whose method has begun.
DecodedMethod& codeOf(const Frame& frame);
std::span<const Slot> monitorsOf(const Frame& frame);
Slot* operandStackOf(const Frame& frame);

// For a frame that has a method. `end` is where the next newer record's slots begin, or null.
void visitInterpretedRoots(Frame& frame, const Slot* end, gc::SlotVisitor& visitor);
Walk visitInterpretedFrame(const Thread& thread, const Frame& frame, ActivationVisitor visit, Detail detail);

}  // namespace vm
