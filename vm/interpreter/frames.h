// The layout of the interpreter's stack. Each thread has one block, which overflows when its two ends meet:
//
//   [ caller's slots [ arguments ] callee's slots ] -->   free   <-- [ callee's Frame ] [ caller's Frame ]
//
// The arguments on top of the caller's operand stack become the callee's first locals, so a call copies nothing.
#pragma once

#include "vm/interpreter/instruction.h"
#include "vm/interpreter/interpreter.h"

namespace vm {

// Besides the slots, Method::frameBytes includes one slot for an appendix, the frame's own record and its callee's
// record.
constexpr size_t kFrameMargin = sizeof(Slot) + 2 * sizeof(Frame);
constexpr size_t frameBytesFor(size_t slots) { return slots * sizeof(Slot) + kFrameMargin; }

// The free space that a compiled callee needs in order to deoptimise. The margins are for the boundary records between.
constexpr size_t kRoomToDeoptimize = kDeoptimizationReserve + 2 * kFrameMargin;

// By default a new frame must leave kRoomToDeoptimize free, so that calling a compiled method needs no further test.
inline bool hasRoomFor(const Method& method, const Slot* slots, const Frame* caller, size_t spare = kRoomToDeoptimize) {
  return reinterpret_cast<const char*>(slots) + method.frameBytes + spare <= reinterpret_cast<const char*>(caller);
}

inline Slot* firstFreeSlot(const Frame& frame) {
  if (frame.method == nullptr) return frame.slots;
  if (frame.ip == nullptr) return frame.slots + frame.method->argumentSlots;
  return frame.slots + (frame.method->frameBytes - 2 * sizeof(Frame)) / sizeof(Slot);
}

// Whether compiled code may be entered from the frame.
inline bool hasRoomToDeoptimize(const Frame& frame) {
  const auto* end = reinterpret_cast<const char*>(firstFreeSlot(frame)) + kRoomToDeoptimize;
  return end <= reinterpret_cast<const char*>(&frame);
}

// Pushes a boundary record, which ends a run of the interpreter when a method returns or throws to it. While the record
// exists, the collector ignores the older frame's slots from `slots` on.
class Boundary {
 public:
  Boundary(Thread& thread, Slot* slots) : thread_(thread), record_(thread.stack.frame - 1) {
    *record_ = {call(), slots, nullptr, thread.stack.exitSp};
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
  static const Instruction* call() { return callAndLeave; }

 private:
  static const Instruction callAndLeave[2];

  Thread& thread_;
  Frame* record_;
};

}  // namespace vm
