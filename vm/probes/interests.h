// What a debugger can ask to hear of a thread, and how running code finds that out cheaply.
//
// In a debuggable VM (Settings::isDebuggable) the interpreter runs a *probe* before each bytecode. A probe has a mask
// of the interests that it could serve, and each thread has a mask of those that it has. Only if the two meet does
// anything happen.
//
// Compiled code has no probes, and keeps its speed. It deoptimises where the interpreter has work to do: at a block
// with a breakpoint, at a watched field, and at an exception in a thread whose exceptions are reported. A thread with
// one of the interests of kEveryBytecode runs no compiled code.
#pragma once

#include <cstdint>

#include "vm/model/thread.h"

namespace vm::interest {

constexpr uint32_t kBreakpoint = 1 << 0;  // every thread has this one, and a probe has it while a breakpoint is there
constexpr uint32_t kStep = 1 << 1;
constexpr uint32_t kMethodEntry = 1 << 2;
constexpr uint32_t kMethodExit = 1 << 3;
constexpr uint32_t kFieldRead = 1 << 4;
constexpr uint32_t kFieldWrite = 1 << 5;
constexpr uint32_t kThrow = 1 << 6;
constexpr uint32_t kCatch = 1 << 7;
// These two follow from the requests in the thread's DebuggedThread.
constexpr uint32_t kFramePop = 1 << 8;
constexpr uint32_t kFrameAction = 1 << 9;

constexpr uint32_t kEveryBytecode = kStep | kMethodEntry | kMethodExit;
constexpr uint32_t kExceptions = kThrow | kCatch;
constexpr uint32_t kUnwinding = kExceptions | kMethodExit | kFramePop | kFrameAction;

static_assert(DebuggingPart().interests == kBreakpoint);

}  // namespace vm::interest

namespace vm {

inline bool hasInterest(const Thread& thread, uint32_t interests) {
  return (thread.debugging.interests & interests) != 0;
}

}  // namespace vm
