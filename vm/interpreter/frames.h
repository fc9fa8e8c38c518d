// The records and slots of the interpreter's stack.
#pragma once

#include "vm/interpreter/instruction.h"
#include "vm/interpreter/interpreter.h"

namespace vm {

// Method::frameBytes counts, beyond the slots, one more for an appendix, the frame's own record and its callee's.
constexpr size_t kFrameMargin = sizeof(Slot) + 2 * sizeof(Frame);
constexpr size_t frameBytesFor(size_t slots) { return slots * sizeof(Slot) + kFrameMargin; }

// What a compiled callee needs free in order to deoptimise. The margins are for the boundaries that lie between.
constexpr size_t kRoomToDeoptimize = kDeoptimizationReserve + 2 * kFrameMargin;

// A new frame leaves that much, so that it can call a compiled method wherever it could call an interpreted one.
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

// A record that ends a run of the interpreter when a method returns or throws to it. The frame below it keeps only
// the slots before `slots`.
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

  // Stands for the call that a boundary makes, with arguments and result at its first slot.
  static const Instruction* call() { return callAndLeave; }

 private:
  static const Instruction callAndLeave[2];

  Thread& thread_;
  Frame* record_;
};

}  // namespace vm
