// Reads the slots of an interpreter frame, which are its locals, then its locked objects, then its operand stack.
#pragma once

#include "vm/code/decoded_method.h"
#include "vm/model/thread.h"
#include "vm/stack/frame_values.h"

namespace vm {

// `frame` must not be a boundary record.
void visitInterpretedRoots(const Thread& thread, const Frame& frame, gc::SlotVisitor& visitor);

// The remaining functions need a frame whose bytecode has started to run, so that Frame::ip is set.
DecodedMethod& codeOf(const Frame& frame);
Slot* operandStackOf(const Frame& frame);
// The slots in which the frame records its locks.
std::span<const Slot> monitorsOf(const Frame& frame);
// Lists the frame's locks, outermost first. The list includes locks that no slot records, but not a lock that the
// thread has released in Object.wait.
std::vector<Object*> objectsLockedBy(const Thread& thread, const Frame& frame);
std::vector<Object*> localReferencesOf(const Frame& frame);
FrameValues allValuesOf(const Thread& thread, const Frame& frame);

}  // namespace vm
