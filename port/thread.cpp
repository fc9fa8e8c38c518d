#include "port/thread.h"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <ctime>
#include <memory>
#include <string>

#include "port/check.h"
#include "port/faults.h"
#include "port/floating_point.h"
#include "port/limits.h"
#include "port/mapping_ledger.h"
#include "port/memory_ledger.h"
#include "port/signals.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

struct Start {
  void (*entry)(void*);
  void* argument;
  size_t stackBytes;
};

void* runThread(void* boxed) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(boxed));
  // The C library keeps its record of a thread at the very top of the stack.
  auto* stack = reinterpret_cast<char*>(alignUp(pthread_self(), kPageSize) - start.stackBytes);
  avoidHugePages(stack, start.stackBytes);
  useDefaultFloatingPoint();  // a thread inherits the mode of the one that started it
  const SignalStack signalStack;
  const OwnLedger ledger;
  noteMapped(stack, start.stackBytes, MemoryCategory::Threads);
  start.entry(start.argument);
  noteUnmapped(stack, start.stackBytes);
  return nullptr;
}

// The id of a thread's clock is the complement of the thread's id, shifted left over three bits that select the clock.
enum class ThreadClock : uint8_t { User = 5, UserAndSystem = 6 };

int64_t readThreadClock(ThreadId thread, ThreadClock clock) {
  timespec time{};
  const auto id = static_cast<clockid_t>(~static_cast<uint32_t>(thread) << 3 | static_cast<uint32_t>(clock));
  return clock_gettime(id, &time) == 0 ? time.tv_sec * kNanosPerSecond + time.tv_nsec : -1;
}

}  // namespace

bool startThread(void (*entry)(void*), void* argument, size_t stackBytes) {
  constexpr size_t kDefaultStackBytes = size_t{8} << 20;
  stackBytes = alignUp(stackBytes == 0 ? kDefaultStackBytes : stackBytes, kPageSize) + SignalStack::kBytes;
  const RoomForStack room(stackBytes);
  if (!room) return false;
  const MemoryScope scope(MemoryCategory::Threads);
  auto* start = isMadeToFail(Operation::Thread) ? nullptr : new (std::nothrow) Start{entry, argument, stackBytes};
  if (start == nullptr) return false;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, runThread, start);
  pthread_attr_destroy(&attributes);
  if (error == 0) return true;
  delete start;
  errno = error;
  return false;
}

// Since Linux 6.17 each process has its own futex hash table, sized by the number of processors. A wake-up searches one
// chain of sleepers, so with many threads the table must grow. An older kernel refuses the call.
void prepareForThreadCount(size_t threads) {
  constexpr int kFutexHash = 78;  // PR_FUTEX_HASH
  constexpr unsigned long kSetSlots = 1;
  constexpr size_t kFewThreads = 256;
  if (threads > kFewThreads && std::has_single_bit(threads)) prctl(kFutexHash, kSetSlots, 2 * threads, 0UL, 0UL);
}

ThreadId currentThreadId() { return gettid(); }

AddressRange currentStackBounds() {
  pthread_attr_t attributes;
  VM_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  void* low = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &low, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(low), reinterpret_cast<uintptr_t>(low) + bytes};
}

void setCurrentThreadName(std::string_view name) { prctl(PR_SET_NAME, std::string(name).c_str()); }

void yieldProcessor() { sched_yield(); }

void sleepNanos(int64_t nanos) {
  timespec remaining{nanos / kNanosPerSecond, nanos % kNanosPerSecond};
  while (nanosleep(&remaining, &remaining) != 0 && errno == EINTR) {
  }
}

int64_t threadCpuNanos(ThreadId thread) { return readThreadClock(thread, ThreadClock::UserAndSystem); }

int64_t threadUserCpuNanos(ThreadId thread) { return readThreadClock(thread, ThreadClock::User); }

}  // namespace port
