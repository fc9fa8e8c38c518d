// The first half of deoptimisation. It reads a compiled frame through its debug info, and recovers the state that the
// interpreter would have had: one ExecutionState for each inlined scope. resumeInInterpreter is the second half.
#pragma once

#include <string>
#include <vector>

#include "vm/interpreter/interpreter.h"
#include "vm/model/global_roots.h"
#include "vm/model/thread.h"
#include "vm/stack/compiled_frame.h"

namespace vm {

class StateExtractor {
 public:
  // Reads the whole frame at once, and keeps its references alive. The frame and its code are not needed afterwards.
  explicit StateExtractor(const CompiledFrame& frame);

  // Allocates the eliminated objects and fills them in, unless that has been done. This may collect. It must not throw
  // OutOfMemoryError, because the program is already past the `new` that could have thrown it.
  void rebuildObjects(Thread& thread);
  // `thread` has the frame. Compiled code never locked an eliminated object.
  void takeElidedLocks(Thread& thread);
  // The states are outermost first, and are valid until the next safepoint.
  std::vector<ExecutionState> states();

  [[nodiscard]] size_t scopeCount() const { return scopes_.size(); }
  [[nodiscard]] const Scope& scope(size_t index) const { return scopes_[index].scope; }
  // For a debugger, once the objects are rebuilt. The outermost scope has index 0.
  [[nodiscard]] FrameValue local(size_t scope, size_t index) const;
  void setLocal(size_t scope, size_t index, FrameValue value);
  // Lists each slot, with its value and the place where the compiled frame kept it.
  [[nodiscard]] std::string describe() const;

 private:
  struct Value {
    ValueLocation location;
    Slot bits;
    Handle<Object> reference;
  };
  struct RecoveredScope {
    Scope scope;
    std::vector<Value> locals;
    std::vector<Value> stack;
    std::vector<Value> monitors;
  };
  struct RebuiltObject {
    EliminatedObject description;
    std::vector<Value> fields;
    Handle<Object> reference;
  };

  Ref<Object> allocate(Thread& thread, Class& type, int32_t length);
  Value read(const CompiledFrame& frame, const ValueLocation& location);
  [[nodiscard]] static Ref<Object> cachedBox(const RebuiltObject& box);
  [[nodiscard]] Slot slotOf(const Value& value) const;
  [[nodiscard]] std::string describe(const Value& value) const;

  HandleList handles_;
  std::vector<RecoveredScope> scopes_;
  std::vector<RebuiltObject> objects_;
  std::vector<Slot> slots_;
  bool isHeapFull_ = false;
  bool isRebuilt_ = false;
};

}  // namespace vm
