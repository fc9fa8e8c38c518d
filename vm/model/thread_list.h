// The list of all threads, and the safepoint protocol that stops them.
//
// A thread is either Running, when it may touch the heap and must poll regularly, or Safe. To stop the world, a thread
// sets a request bit in every other thread's poll word and waits until all of them are Safe. A Running thread becomes
// Safe at its next poll. A Safe thread is not disturbed, but it polls as it becomes Running and blocks there.
//
// The two sides follow Dekker's pattern: one writes `poll` and reads `state`, and the other writes `state` and reads
// `poll`. With a fence between the write and the read, at least one side sees the other's write. The stopping thread
// supplies the fence for both sides with port::processWideBarrier.
//
// A program may have thousands of idle threads, so the collector can make a stopped thread *dormant*. Its request bit
// then stays set when the world resumes, and later stops pass it over. The thread finds the bit as it next becomes
// Running, and wakes: so a dormant thread is one that has not run since, and knowing that costs no thread a test.
#pragma once

#include <cstddef>
#include <span>

#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// Each thread needs a lock id, which has 16 bits and is never 0.
constexpr size_t kMaxThreads = 65534;
// A mounted virtual thread locks with its carrier's id. While it is unmounted, the objects that it has locked have
// this.
constexpr uint16_t kUnmountedLockId = kMaxThreads + 1;

// The size of native stack that an operating-system thread needs in order to give Java code `javaStackBytes`.
size_t nativeStackBytesFor(size_t javaStackBytes);

// Makes a Thread, which is Safe until an operating-system thread adopts it. Returns null if there are already
// kMaxThreads, or if memory is short.
Thread* newThread(size_t javaStackBytes);
// Binds `thread` to the calling operating-system thread, and makes it Running.
void adoptThread(Thread& thread);
// The last step of deleteThread (threads/teardown.h), once the higher layers have let go of the thread.
void freeThread(Thread& thread);

// The list is locked meanwhile, so no thread is deleted; the visitor must not reach a safepoint.
void forEachThread(FunctionRef<void(Thread&)> visit);
// The same for the threads that are not dormant.
void forEachAwakeThread(FunctionRef<void(Thread&)> visit);
// The same, for a visitor that wants all the threads at once. They are in the order of their lock ids.
enum class ThreadSet : uint8_t { All, Awake };
void withThreads(ThreadSet set, FunctionRef<void(std::span<Thread* const>)> visit);
// Like forEachThread, but visits only the thread that `home` points to. `home` must be cleared before that thread is
// deleted. Returns false if `home` is null.
bool withThreadIn(Thread* const& home, FunctionRef<void(Thread&)> visit);
// Returns null for the id 0. Unless the world is stopped, the thread may already have ended.
Thread* threadWithLockId(uint16_t lockId);

// Only the thread that holds the turn may stop the world, and waiting for the turn is a safepoint. The turn is not
// re-entrant, so its holder must not allocate a Java object, which could start a collection.
void takeTurnToStopWorld(Thread& thread);
void endTurnToStopWorld();
// The thread must hold the turn for both of these.
gc::StopReport stopTheWorld(Thread& thread);
// How often the world has been stopped. While this stays the same for a running thread, no object that the thread has
// made moves or is freed, and neither is a method or its compiled code that has been on the thread's stack.
inline constinit uint64_t worldStops = 0;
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

// For a stop that the program asks for, and may ask for in a loop. Such a loop would stop the other threads again
// before they had done any work. So if a stop in this scope holds up any thread, the next waits for as long as that one
// lasted.
class PoliteStops {
 public:
  PoliteStops();
  ~PoliteStops();
  PoliteStops(const PoliteStops&) = delete;
  PoliteStops& operator=(const PoliteStops&) = delete;
};

// With the world stopped, by another thread. A thread that has any other request stays awake.
void makeDormant(Thread& thread);
bool isDormant(const Thread& thread);
// Call this before changing the frames or the roots of a stopped thread.
void wakeIfDormant(const Thread& thread);

// Sets or clears bits of another thread's poll word. Setting them wakes a dormant thread.
void request(Thread& target, uint32_t bits);
void withdrawRequest(Thread& target, uint32_t bits);
// `thread` must be the current thread.
void setStackLimit(Thread& thread, uintptr_t limit);

}  // namespace vm
