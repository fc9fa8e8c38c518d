// Recovers what the interpreter would hold from a compiled frame: one execution state for each inlined scope.
#pragma once

#include <string>
#include <vector>

#include "vm/interpreter/interpreter.h"
#include "vm/model/thread.h"
#include "vm/stack/compiled_frame.h"

namespace vm {

class StateExtractor {
 public:
  // Reads the whole frame at once, and holds its references in handles of the caller's HandleScope. The frame and its
  // code are not needed afterwards.
  StateExtractor(Thread& thread, const CompiledFrame& frame, const Site& site);

  // Allocates the eliminated objects, fills them in and takes their elided locks. May collect. It cannot fail: the
  // program has long since passed the place where it could have been told that there was no room.
  void rebuildObjects();
  // Outermost first, and good until the next safepoint.
  std::vector<ExecutionState> states();

  [[nodiscard]] size_t scopeCount() const { return scopes_.size(); }
  [[nodiscard]] const Scope& scope(size_t index) const { return scopes_[index].scope; }
  // Each slot with its value and where that was.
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

  Ref<Object> allocate(Class& type, int32_t length);
  Value read(const CompiledFrame& frame, const ValueLocation& location);
  [[nodiscard]] static Ref<Object> cachedBox(const RebuiltObject& box);
  [[nodiscard]] Slot slotOf(const Value& value) const;
  [[nodiscard]] std::string describe(const Value& value) const;

  Thread& thread_;
  std::vector<RecoveredScope> scopes_;
  std::vector<RebuiltObject> objects_;
  std::vector<Slot> slots_;
  bool isHeapFull_ = false;
};

}  // namespace vm
