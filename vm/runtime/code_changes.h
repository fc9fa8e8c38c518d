// Changes to what methods do, such as a redefinition or a breakpoint, which compiled code must not miss.
#pragma once

#include "vm/code/code_cache.h"
#include "vm/model/thread.h"
#include "vm/stack/frame_cursor.h"
#include "vm/support/function_ref.h"

namespace vm {

// Runs `change` with the world stopped. Code for which `isOutdated` then holds gets no more calls, and its frames
// deoptimise when they next run.
void changeCode(Thread& thread, FunctionRef<void()> change, FunctionRef<bool(const CompiledMethod&)> isOutdated);

// The same, for the code that stands for a body for which `isChanged` holds.
void changeBodies(Thread& thread, FunctionRef<void()> change, FunctionRef<bool(const Method&)> isChanged);

// Collects the code of frames that must go on in the interpreter.
class OutdatedCode {
 public:
  void add(const FrameCursor& frame);  // does nothing for an interpreted frame
  void addAll(FrameCursor newest);
  [[nodiscard]] bool has(const CompiledMethod& code) const;
  // The frames' threads must not have run since `add`.
  void invalidate(Thread& thread) const;

 private:
  std::vector<const CompiledMethod*> code_;
};

}  // namespace vm
