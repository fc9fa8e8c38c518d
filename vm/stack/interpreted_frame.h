// Where a frame of the interpreter keeps its locals, locks and operands.
#pragma once

#include "vm/code/decoded_method.h"
#include "vm/model/thread.h"
#include "vm/stack/frame_values.h"

namespace vm {

// For a record that has a method.
void visitInterpretedRoots(const Thread& thread, const Frame& frame, gc::SlotVisitor& visitor);

// The rest are for a record whose method has begun.
DecodedMethod& codeOf(const Frame& frame);
Slot* operandStackOf(const Frame& frame);
// The slots in which the frame records its locks.
std::span<const Slot> monitorsOf(const Frame& frame);
// Outermost first, with the locks that no slot records, and without one that the thread has given up in order to wait.
std::vector<Object*> objectsLockedBy(const Thread& thread, const Frame& frame);
std::vector<Object*> localReferencesOf(const Frame& frame);
FrameValues allValuesOf(const Thread& thread, const Frame& frame);

}  // namespace vm
