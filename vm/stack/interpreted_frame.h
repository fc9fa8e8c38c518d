// Reads the slots of an interpreter frame, which are its locals, then its locked objects, then its operand stack.
#pragma once

#include "vm/code/decoded_method.h"
#include "vm/model/thread.h"
#include "vm/stack/frame_values.h"

namespace vm {

// Besides the slots, Method::frameBytes includes one slot for an appendix, the frame's own record and its callee's
// record.
constexpr size_t kFrameMargin = sizeof(Slot) + 2 * sizeof(Frame);
constexpr size_t frameBytesFor(size_t slots) { return slots * sizeof(Slot) + kFrameMargin; }

// The free space that a compiled callee needs in order to deoptimise. The margins are for the boundary records between.
constexpr size_t kRoomToDeoptimize = kDeoptimizationReserve + 2 * kFrameMargin;

inline Slot* firstFreeSlot(const Frame& frame) {
  if (frame.method == nullptr) return frame.slots;
  if (frame.ip == nullptr) return frame.slots + frame.method->argumentSlots;
  return frame.slots + (frame.method->frameBytes - 2 * sizeof(Frame)) / sizeof(Slot);
}

// What lies below a boundary record.
enum class BoundaryKind : uint32_t {
  Upcall,      // C++ code that goes on with its own work when the call returns
  TierChange,  // only code that passes the result on, to a Java frame of another tier
};

inline BoundaryKind boundaryKindOf(const Frame& boundary) { return static_cast<BoundaryKind>(boundary.ip->x); }

// `frame` must not be a boundary record.
void visitInterpretedRoots(const Thread& thread, const Frame& frame, gc::SlotVisitor& visitor);
// The same for a copy of a frame. `calleeSlots` is the `slots` of the next newer record, or null.
void visitInterpretedRoots(const Frame& frame, const Slot* calleeSlots, gc::SlotVisitor& visitor);
size_t mostRootsOf(const Frame& frame);
// The object that a synchronized native method locks.
Ref<Object> lockOfNative(const Frame& frame);
// Lists the frame's locks, outermost first. The list includes locks that no slot records, but not a lock that the
// thread has released in Object.wait.
std::vector<Object*> objectsLockedBy(const Thread& thread, const Frame& frame);

// The remaining functions need a frame whose bytecode has started to run, so that Frame::ip is set.
DecodedMethod& codeOf(const Frame& frame);
Slot* operandStackOf(const Frame& frame);
// The slots in which the frame records its locks.
std::span<const Slot> monitorsOf(const Frame& frame);
std::vector<Object*> localReferencesOf(const Frame& frame);
FrameValues allValuesOf(const Thread& thread, const Frame& frame);

}  // namespace vm
