// The events of the compiler. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("jit", "The compiler and its code. Tier 1 is quick code, and tier 2 optimised.");

HOOKS_EVENT(CompilationStarted, "On the compiling thread, as it takes up a method.") {
  HOOKS_FIELD(uint32_t, number);
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_FIELD(int32_t, tier);
  HOOKS_FIELD(int32_t, loopBci, "where on-stack replacement enters the code, or negative");
};

HOOKS_EVENT(CompilationEnded,
            "The code can be called, or the compiler has given up. Does not fire if classes were unloaded meanwhile.") {
  HOOKS_FIELD(uint32_t, number);
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_FIELD(int32_t, tier);
  HOOKS_FIELD(int32_t, loopBci);
  HOOKS_FIELD(uint32_t, bytecodeBytes);
  HOOKS_FIELD(uint32_t, inlinedBytes);
  HOOKS_FIELD(uintptr_t, codeStart);
  HOOKS_FIELD(uint32_t, codeBytes);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(int64_t, processorNanos);
  HOOKS_FIELD(const char*, failure, "empty on success");
};

HOOKS_EVENT(LoopReplaced, "On-stack replacement: a running loop moves up to compiled code.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_FIELD(int32_t, bci);
  HOOKS_FIELD(int32_t, tier);
};

HOOKS_EVENT(FrameDeoptimized, "A frame leaves compiled code. Fires on its thread, before the interpreter takes over.") {
  HOOKS_FIELD(const vm::Method*, method, "the innermost scope's");
  HOOKS_FIELD(int32_t, bci);
  HOOKS_FIELD(int32_t, tier);
  HOOKS_FIELD(const char*, reason);
  HOOKS_FIELD(const char*, slots, "the recovered frames, with -Xjit:trace-osr");
};

HOOKS_EVENT(CodeFreed, "The memory of some code is about to be used again. The world is stopped.") {
  HOOKS_FIELD(uintptr_t, codeStart);
  HOOKS_FIELD(uint32_t, codeBytes);
};

}  // namespace hooks
