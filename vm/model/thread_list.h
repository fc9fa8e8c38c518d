// The set of all threads, and stopping them.
#pragma once

#include <cstddef>

#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// Lock ids have 16 bits.
constexpr size_t kMaxThreads = 65534;

// What an operating-system thread needs in order to give Java code `javaStackBytes`.
size_t nativeStackBytesFor(size_t javaStackBytes);

// A thread that counts as Safe until some operating-system thread adopts it. Null past kMaxThreads or without memory.
Thread* newThread(size_t javaStackBytes);
// Makes it the current thread, and Running.
void adoptThread(Thread& thread);
// The last step of deleteThread (threads/teardown.h), once the higher layers have let go of the thread.
void freeThread(Thread& thread);

// The list is locked meanwhile, so no thread is deleted; the visitor must not reach a safepoint.
void forEachThread(FunctionRef<void(Thread&)> visit);
// The same for the thread that `home` points to, which is cleared before that thread is deleted. False if it is null.
bool withThreadIn(Thread* const& home, FunctionRef<void(Thread&)> visit);
// Null for 0. Unless the world is stopped, the thread may have ended.
Thread* threadWithLockId(uint16_t lockId);

// One thread at a time has the turn to stop the world, and waiting for it is a safepoint. Not re-entrant, so no Java
// object may be allocated during a turn.
void takeTurnToStopWorld(Thread& thread);
void endTurnToStopWorld();
// Within the thread's turn.
gc::StopReport stopTheWorld(Thread& thread);
void resumeTheWorld(Thread& thread);

class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread) : thread_(thread) {
    takeTurnToStopWorld(thread);
    stopTheWorld(thread);
  }
  ~StoppedWorld() {
    resumeTheWorld(thread_);
    endTurnToStopWorld();
  }
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;

 private:
  Thread& thread_;
};

// Sets or clears bits of another thread's poll word.
void request(Thread& target, uint32_t bits);
void withdrawRequest(Thread& target, uint32_t bits);
// Of the current thread.
void setStackLimit(Thread& thread, uintptr_t limit);

}  // namespace vm
