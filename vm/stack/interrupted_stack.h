// Walks the stack of a thread that a signal has interrupted, and that may therefore be at any machine instruction.
#pragma once

#include "vm/stack/frame_cursor.h"
#include "vm/stack/stack_guard.h"

namespace vm {

// Finds the newest frame from the interrupted registers. It is meant for a signal handler on the same thread, so
// neither this class nor its cursor takes a lock, allocates, or reads an unchecked address.
//
// The cursor gives only methods and positions, and may report frames as lost (PhysicalCursor::isLost). An interpreter
// record may be half written, so its method and instruction pointers must not be dereferenced.
class InterruptedStack {
 public:
  enum class Place : uint8_t {
    CompiledCode,  // or a stub that it has called
    Runtime,       // a function of the VM that compiled code has called, or another stub
    Leaf,          // a C function that does the work of a Java method for compiled code
    Record,        // the interpreter, or anything that runs on behalf of its newest record
  };

  // `stack` is the thread's whole native stack.
  InterruptedStack(const Thread& thread, port::AddressRange stack, uintptr_t pc, uintptr_t sp);
  InterruptedStack(const InterruptedStack&) = delete;
  InterruptedStack& operator=(const InterruptedStack&) = delete;

  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] const CompiledMethod& runningCode() const { return newest_.compiled().code(); }  // in CompiledCode
  // The cursor is valid only while this object exists.
  [[nodiscard]] FrameCursor frames() const { return FrameCursor(newest_); }

 private:
  void startInFrame(CompiledMethod& code, uintptr_t pc, uintptr_t frameEnd);
  void startInStub(uintptr_t sp);
  void startAtExit(uintptr_t exitSp);

  StackGuard guard_;
  PhysicalCursor newest_;
  Place place_ = Place::Record;
};

// The remaining functions prepare a crashed thread for a dump. Dumps use ordinary cursors, so both functions change the
// thread's exitSp permanently.
// Compiled code does not set exitSp when it calls a leaf. This sets it, if the slot holds the return address of such a
// call.
void recordLeafCall(Thread& thread, uintptr_t returnAddressSlot);

struct DroppedFrame {
  const CompiledMethod* code;  // null if no frame was dropped
  bool wasInLeaf;
};
// A compiled frame that is running, or has called a leaf, is not at a site and so has no debug info. This skips such a
// frame, and makes its caller the newest frame.
DroppedFrame dropFrameWithoutSite(Thread& thread, uintptr_t pc, uintptr_t sp);

}  // namespace vm
