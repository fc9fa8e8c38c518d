// A cursor over the physical frames of a thread, newest first. This is the one place that knows how they are linked.
//
// The interpreter's records form one stack. Compiled frames are on the native stack, in runs: a run begins where a stub
// entered compiled code, and ends where that code called out. The thread's exitSp leads to the run that is newer than
// all records, and the exitSp of a boundary record leads to the run that called in there.
//
//   records:   [ method ] [ boundary ]                        [ method ] [ boundary: oldest ]
//   runs:                      '--> [ compiled ] [ compiled ]
//
// A physical frame is a record that has a method, or a compiled frame with all that was inlined into it. Stepping
// decodes no debug info, which suits the collector. Most other users want Java frames, from a FrameCursor.
#pragma once

#include "vm/model/thread.h"
#include "vm/stack/compiled_frame.h"

namespace vm {

class StackGuard;

// Whose frames to walk on a platform thread that is carrying a virtual thread. Any other thread owns all its frames.
enum class StackOwner : uint8_t { Both, CurrentThread, Carrier };

class PhysicalCursor {
 public:
  // At the newest frame. `thread` is the current thread, or the world is stopped.
  explicit PhysicalCursor(const Thread& thread, StackOwner owner = StackOwner::Both) : PhysicalCursor(thread, nullptr) {
    const Frame* virtualBase = thread.continuations.virtualBase;
    if (virtualBase != nullptr && owner == StackOwner::Carrier) {
      record_ = virtualBase;
      findRecord();
    } else {
      start(virtualBase != nullptr && owner == StackOwner::CurrentThread ? virtualBase : end_);
    }
  }
  static PhysicalCursor newerThan(const Thread& thread, const Frame& end) {
    PhysicalCursor cursor(thread, nullptr);
    cursor.start(&end);
    return cursor;
  }
  static PhysicalCursor none(const Thread& thread) { return {thread, nullptr}; }

  // False past the oldest frame.
  explicit operator bool() const { return place_ != Place::End; }
  void next() {
    if (place_ == Place::Record) {
      ++record_;
    } else if (place_ == Place::Compiled && stepToCompiledCaller()) {
      return;
    }
    findRecord();
  }

  [[nodiscard]] const Thread& thread() const { return *thread_; }
  [[nodiscard]] bool isCompiled() const { return place_ == Place::Compiled; }
  // Only in the walk of an InterruptedStack: the cursor stands for compiled frames that could not be found.
  [[nodiscard]] bool isLost() const { return place_ == Place::Lost; }
  [[nodiscard]] const Frame& record() const { return *record_; }  // of an interpreted or native frame
  [[nodiscard]] const CompiledFrame& compiled() const { return compiled_; }
  // The site at which a compiled frame has stopped. For an InterruptedStack it is the next site, and may be null.
  [[nodiscard]] const Site* site() const {
    if (guard_ == nullptr) [[likely]]
      return &compiled_.site();
    return compiled_.code().debugInfo.siteFrom(compiled_.code().offsetOf(guardedPc_));
  }

  // Visits each slot of this frame that holds a reference.
  void visitRoots(gc::SlotVisitor& visitor) const;

 private:
  friend class InterruptedStack;

  enum class Place : uint8_t { Record, Compiled, Lost, End };

  PhysicalCursor(const Thread& thread, const StackGuard* guard)
      : thread_(&thread), guard_(guard), record_(thread.stack.frame), end_(thread.stack.oldestFrame) {}

  void start(const Frame* end) {
    end_ = end;
    if (!enterRun(thread_->stack.exitSp)) findRecord();
  }

  // Each of these four moves to a compiled frame, or to Place::Lost. It returns false if the run has no more frames.
  bool enterRun(uintptr_t exitSp) {
    if (exitSp == 0) return false;
    return guard_ == nullptr ? standOn(CompiledFrame(exitSp)) : enterRunGuarded(exitSp);
  }
  bool stepToCompiledCaller() {
    return guard_ == nullptr ? standOn(CompiledFrame(compiled_.callerExitSp())) : stepToCompiledCallerGuarded();
  }
  bool enterRunGuarded(uintptr_t exitSp);
  bool stepToCompiledCallerGuarded();

  bool standOn(CompiledFrame frame) {
    if (!frame) return false;
    compiled_ = frame;
    place_ = Place::Compiled;
    return true;
  }
  bool standOnGuarded(uintptr_t exitSp);

  // Advances from record_ to the next frame, passing over boundary records that have no compiled frames.
  void findRecord() {
    while (record_ != end_) {
      if (record_->method != nullptr) {
        place_ = Place::Record;
        return;
      }
      if (enterRun(record_++->exitSp)) return;
    }
    place_ = Place::End;
  }

  const Thread* thread_;
  const StackGuard* guard_;  // null if the thread has stopped at a site, so that its stack can be trusted
  const Frame* record_;      // the current frame, or during a run the record that follows it
  const Frame* end_;
  CompiledFrame compiled_{0, nullptr};
  uintptr_t guardedPc_ = 0;  // of compiled_; a frame that a signal interrupted has no return address on the stack
  Place place_ = Place::End;
  bool areCallersLost_ = false;  // of the frame that a signal interrupted
};

}  // namespace vm
