// Events of the compiler. Their texts last only as long as the listener's call.
#pragma once

#include <cstdint>
#include <string_view>

namespace hooks {

// On the compiling thread, once the code can be called or the compiler has given up.
struct CompilationEnded {
  uint32_t number;
  std::string_view method;
  int tier;     // 1 is quick, 2 optimising
  int loopBci;  // where on-stack replacement enters the code, or negative
  uint32_t bytecodeBytes;
  uint32_t inlinedBytes;
  uintptr_t codeStart;
  uint32_t codeBytes;
  int64_t nanos;             // of processor time
  std::string_view failure;  // empty on success
};

// On the thread whose frame it is, before the interpreter takes over. Listeners must not reach a safepoint.
struct FrameDeoptimized {
  std::string_view method;  // the innermost scope's
  int bci;
  int tier;
  std::string_view reason;
  std::string_view slots;  // the recovered frames, with -Xjit:trace-osr
};

// The code's memory is about to be used again. The world is stopped.
struct CodeFreed {
  uintptr_t codeStart;
  uint32_t codeBytes;
};

}  // namespace hooks
