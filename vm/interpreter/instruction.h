// The interpreter's dispatch, which is direct threading by tail calls.
//
// The decoder turns stack bytecode into instructions that name their operands' slots, so most loads, stores and
// constants cost nothing. Each instruction has a handler: a function that does its work and ends in a tail call of
// the next one. The call is a jump only if the handler has no local whose address is taken, so anything complicated
// belongs in a function of its own. java-tests/interpreter/TailCalls.java checks this.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "vm/code/decoded_method.h"
#include "vm/model/thread.h"

namespace vm {

// The cases follow this struct, in ascending order. A tableswitch has consecutive keys, so only its first key is read.
struct SwitchTable {
  struct Case {
    int32_t key;
    Low<const Instruction> target;
  };

  uint32_t count;
  Low<const Instruction> fallback;

  [[nodiscard]] Case* cases() { return reinterpret_cast<Case*>(this + 1); }
};

#ifdef VM_SANITIZED
// With a sanitizer the compiler makes no tail calls. Each handler then stores the next instruction here and returns to
// the loop in runToExit, which is a trampoline.
inline thread_local const Instruction* nextIp = nullptr;
inline thread_local Slot* nextFp = nullptr;

inline Exit jumpTo(const Instruction* ip, Slot* fp, Thread& /*thread*/) {
  nextIp = ip;
  nextFp = fp;
  return 0;
}

inline Exit runToExit(Exit exit, Thread& thread) {
  while (const Instruction* ip = nextIp) {
    nextIp = nullptr;
    exit = ip->handler()(ip, nextFp, thread);
  }
  return exit;
}
#else
[[gnu::always_inline]] inline Exit jumpTo(const Instruction* ip, Slot* fp, Thread& thread) {
  return ip->handler()(ip, fp, thread);
}

// Wrap the call of a run's first handler in this. With tail calls, the run has already finished by then.
inline Exit runToExit(Exit exit, Thread& /*thread*/) { return exit; }
#endif

[[gnu::always_inline]] inline Exit next(const Instruction* ip, Slot* fp, Thread& thread) {
  return jumpTo(ip + 1, fp, thread);
}

// Unwinds to the handler of the pending exception, and continues there. The newest frame's ip must be up to date.
Exit unwind(Thread& thread);

// For the end of a handler that has called the runtime.
[[gnu::always_inline]] inline Exit nextUnlessThrown(const Instruction* ip, Slot* fp, Thread& thread) {
  if (thread.hasException()) [[unlikely]]
    return unwind(thread);
  return next(ip, fp, thread);
}

Exit throwNullPointer(const Instruction* ip, Slot* fp, Thread& thread);

}  // namespace vm
