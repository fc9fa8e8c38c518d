// The compiler and its code. Tier 1 is quick code, and tier 2 optimised.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// On the compiling thread, as it takes up a method.
struct CompilationStarted {
  uint32_t number;
  const vm::Method* method;
  int32_t tier;
  int32_t loopBci;  // where on-stack replacement enters the code, or negative
};

// The code can be called, or the compiler has given up. Does not fire if classes were unloaded meanwhile.
struct CompilationEnded {
  uint32_t number;
  const vm::Method* method;
  int32_t tier;
  int32_t loopBci;
  uint32_t bytecodeBytes;
  uint32_t inlinedBytes;
  uintptr_t codeStart;
  uint32_t codeBytes;
  int64_t nanos;
  int64_t processorNanos;
  const char* failure;  // empty on success
};

// On-stack replacement: a running loop moves up to compiled code.
struct LoopReplaced {
  vm::Thread* thread;
  const vm::Method* method;
  int32_t bci;
  int32_t tier;
};

// A frame leaves compiled code. Fires on its thread, before the interpreter takes over.
struct FrameDeoptimized {
  const vm::Method* method;  // the innermost scope's
  int32_t bci;
  int32_t tier;
  const char* reason;
  const char* slots;  // the recovered frames, with -Xjit:trace-osr
};

// The memory of some code is about to be used again. The world is stopped.
struct CodeFreed {
  uintptr_t codeStart;
  uint32_t codeBytes;
};

}  // namespace hooks
