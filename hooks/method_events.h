// Calls. MethodEntered and MethodExited are disabled unless they are hooked or reserved before the VM starts.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// As its class is loaded, whether a method is to announce its calls. One that nobody asks for runs at full speed. An
// agent that listens for calls, but not for this, asks for all; and each hears of the methods that the others ask for.
struct MethodConsidered {
  const vm::Method* method;
  bool isWatched;  // result: set it, and never clear it
};

// A watched method has begun, be it interpreted, compiled, inlined or native. A synchronized one has its lock.
struct MethodEntered {
  static constexpr uint8_t kTimedEvery = 64;
  vm::Thread* thread;
  const vm::Method* method;
};

// A watched method is about to return, or to pass an exception on.
struct MethodExited {
  static constexpr bool kLastAgentFirst = true;
  static constexpr uint8_t kTimedEvery = 64;
  vm::Thread* thread;
  const vm::Method* method;
  bool isByException;
};

// A JNI method has been given its C function, by its name or by RegisterNatives.
struct NativeBound {
  const vm::Method* method;
  void* function;  // result
};

}  // namespace hooks
