// Decoded instructions, and how one hands over to the next.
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

// Keys rise. For a tableswitch they are consecutive, and only the first is read.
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
// Instrumented handlers make no tail calls, so each returns to a loop, and leaves word of where to go on.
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

// Takes what the first handler of a run has returned.
inline Exit runToExit(Exit exit, Thread& /*thread*/) { return exit; }
#endif

[[gnu::always_inline]] inline Exit next(const Instruction* ip, Slot* fp, Thread& thread) {
  return jumpTo(ip + 1, fp, thread);
}

// Goes on at the handler of the pending exception. The newest frame's ip must be up to date.
Exit unwind(Thread& thread);

// For the end of a handler that has called the runtime.
[[gnu::always_inline]] inline Exit nextUnlessThrown(const Instruction* ip, Slot* fp, Thread& thread) {
  if (thread.hasException()) [[unlikely]]
    return unwind(thread);
  return next(ip, fp, thread);
}

Exit throwNullPointer(const Instruction* ip, Slot* fp, Thread& thread);

}  // namespace vm
