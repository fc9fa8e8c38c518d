// The layout of the interpreter's stack. Each thread has one block, which overflows when its two ends meet:
//
//   [ caller's slots [ arguments ] callee's slots ] -->   free   <-- [ callee's Frame ] [ caller's Frame ]
//
// The arguments on top of the caller's operand stack become the callee's first locals, so a call copies nothing.
#pragma once

#include "vm/interpreter/instruction.h"
#include "vm/interpreter/interpreter.h"
#include "vm/stack/interpreted_frame.h"

namespace vm {

// By default a new frame must leave kRoomToDeoptimize free, so that calling a compiled method needs no further test.
inline bool hasRoomFor(const Method& method, const Slot* slots, const Frame* caller, size_t spare = kRoomToDeoptimize) {
  return reinterpret_cast<const char*>(slots) + method.frameBytes + spare <= reinterpret_cast<const char*>(caller);
}

// Whether compiled code may be entered from the frame.
inline bool hasRoomToDeoptimize(const Frame& frame) {
  const auto* end = reinterpret_cast<const char*>(firstFreeSlot(frame)) + kRoomToDeoptimize;
  return end <= reinterpret_cast<const char*>(&frame);
}

// Releases the frame's locks. Returns whether the locking was balanced, which means that the frame held the lock of a
// synchronized method, if it is one, and no other lock.
bool releaseLocksOf(Thread& thread, const Frame& frame);

// Pushes a boundary record, which ends a run of the interpreter when a method returns or throws to it. While the record
// exists, the collector ignores the older frame's slots from `slots` on.
class Boundary {
 public:
  Boundary(Thread& thread, Slot* slots, BoundaryKind kind = BoundaryKind::Upcall)
      : thread_(thread), record_(thread.stack.frame - 1) {
    *record_ = {call(kind), slots, nullptr, thread.stack.exitSp};
    thread.stack.frame = record_;
    thread.stack.exitSp = 0;
  }
  ~Boundary() {
    thread_.stack.exitSp = record_->exitSp;
    thread_.stack.frame = record_ + 1;
  }
  Boundary(const Boundary&) = delete;
  Boundary& operator=(const Boundary&) = delete;

  // A dummy call instruction, whose arguments and result are at the boundary's first slot. The instruction after it
  // leaves the interpreter, so a return needs no test for a boundary.
  static const Instruction* call(BoundaryKind kind) { return callAndLeave[static_cast<size_t>(kind)]; }

 private:
  static const Instruction callAndLeave[2][2];

  Thread& thread_;
  Frame* record_;
};

}  // namespace vm
