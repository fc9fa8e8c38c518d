// A cursor over the Java frames of a thread, newest first: interpreted, native, compiled and inlined ones alike.
//
//   for (FrameCursor frame(thread); frame; frame.next()) print(frame.method(), frame.bci());
//
// A cursor is a small value that holds no reference to the heap. It can be copied, and it can be put aside and
// continued after other calls and collections, for as long as the frame that was newest when it was made has not
// returned. No function here reaches a safepoint, and the objects that they give are good only until the next one.
#pragma once

#include "vm/code/decoded_method.h"
#include "vm/stack/frame_values.h"
#include "vm/stack/physical_cursor.h"

namespace vm {

// Identifies a frame among those now on its stack. A frame keeps its id until it returns or changes tier.
struct FrameId {
  uintptr_t address;     // of the physical frame
  uint32_t inlineDepth;  // 0 for the method that the physical frame belongs to

  bool operator==(const FrameId&) const = default;
};

class FrameCursor {
 public:
  // At the newest frame. `thread` is the current thread, or the world is stopped.
  explicit FrameCursor(const Thread& thread, StackOwner owner = StackOwner::Both) : physical_(thread, owner) {
    enterPhysicalFrame();
  }
  // At the innermost Java frame of a physical frame.
  explicit FrameCursor(const PhysicalCursor& start) : physical_(start) { enterPhysicalFrame(); }

  // False past the oldest frame.
  explicit operator bool() const { return static_cast<bool>(physical_); }
  void next() {
    if (isInlined()) {
      scope_ = debugInfo().scope(scope_.caller);
    } else {
      physical_.next();
      enterPhysicalFrame();
    }
  }

  [[nodiscard]] Method& method() const { return *scope_.method; }
  // 0 in a native method, or one that has not begun.
  [[nodiscard]] int bci() const {
    if (isCompiled()) return static_cast<int>(scope_.bci);
    return hasBegun() ? physical_.record().ip->bci : 0;
  }
  [[nodiscard]] bool isCompiled() const { return physical_.isCompiled(); }
  [[nodiscard]] bool isInlined() const { return scope_.caller != 0; }
  [[nodiscard]] FrameId id() const;
  // The physical frame that contains this Java frame, and through which its roots are visited.
  [[nodiscard]] const PhysicalCursor& physical() const { return physical_; }

  // Nothing below is read until it is asked for. A native method, and one that has not begun, has only its arguments,
  // which `local` gives.

  // The objects that the frame has locked, outermost first.
  [[nodiscard]] std::vector<Object*> monitors() const;
  // The caller must know the local's type, and that the local is live, since compiled code does not keep dead locals.
  [[nodiscard]] Slot local(size_t index) const;
  // The locals that hold references, in no particular order.
  [[nodiscard]] std::vector<Object*> localReferences() const;
  // Analyses the bytecode of an interpreted frame, which is slow.
  [[nodiscard]] FrameValues values() const;
  // Whether escape analysis has removed the object that a local refers to.
  [[nodiscard]] bool isEliminated(size_t local) const {
    return isCompiled() && debugInfo().values(scope_.locals)[local].kind == ValueLocation::Kind::Eliminated;
  }

 private:
  [[nodiscard]] bool hasBegun() const { return physical_.record().ip != nullptr; }  // of a frame that is not compiled
  [[nodiscard]] const DebugInfo& debugInfo() const { return physical_.compiled().code().debugInfo; }

  void enterPhysicalFrame() {
    while (physical_.isCompiled()) {
      if (enterCompiledFrame()) return;
      physical_.next();
    }
    scope_.method = physical_ && !physical_.isLost() ? physical_.record().method : nullptr;
    scope_.caller = 0;
  }
  bool enterCompiledFrame();  // false if its site names no method

  PhysicalCursor physical_;
  Scope scope_{};  // for a frame that is not compiled, only `method` and `caller` are set
};

}  // namespace vm
