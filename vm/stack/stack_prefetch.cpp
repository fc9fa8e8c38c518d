#include "vm/stack/stack_prefetch.h"

#include <algorithm>

#include "vm/model/thread_list.h"

namespace vm {
namespace {

constexpr size_t kLineBytes = 64;
// The processor's own prefetcher takes over in a longer range.
constexpr size_t kMostBytes = 3072;

void prefetch(const void* start, const void* end) {
  const auto first = reinterpret_cast<uintptr_t>(start);
  const uintptr_t limit = std::min(reinterpret_cast<uintptr_t>(end), first + kMostBytes);
  for (uintptr_t line = first & -kLineBytes; line < limit; line += kLineBytes)
    asm volatile("prefetcht0 (%0)" : : "r"(line));  // the compiler would delete a loop of only __builtin_prefetch
}

void prefetchRecords(const Thread& thread) {
  prefetch(thread.stack.frame, thread.stack.oldestFrame + 1);
  if (thread.handles.overflow == nullptr) prefetch(thread.handles.base, thread.handles.top);
}

// The slots of the interpreted frames, and the newest run of compiled frames.
void prefetchFrames(const Thread& thread) {
  prefetch(thread.stack.oldestFrame->slots, thread.stack.frame->slots + 1);
  uintptr_t exitSp = thread.stack.exitSp;
  for (const Frame* record = thread.stack.frame; exitSp == 0 && record != thread.stack.oldestFrame; ++record) {
    if (record->method == nullptr) exitSp = record->exitSp;
  }
  if (exitSp != 0) prefetch(reinterpret_cast<void*>(exitSp), reinterpret_cast<void*>(thread.identity.nativeStack.end));
}

}  // namespace

// A software pipeline: each stage reads what the stage before has prefetched for that thread.
void forEachWithPrefetching(std::span<Thread* const> threads, FunctionRef<void(Thread&)> visit) {
  constexpr size_t kLastStage = 3;
  for (size_t step = 0; step < threads.size() + kLastStage; ++step) {
    const auto inStage = [&](size_t stage) { return step - stage < threads.size() ? threads[step - stage] : nullptr; };
    if (const Thread* thread = inStage(0)) prefetch(thread, thread + 1);
    if (const Thread* thread = inStage(1); thread != nullptr && !isDormant(*thread)) prefetchRecords(*thread);
    if (const Thread* thread = inStage(2); thread != nullptr && !isDormant(*thread)) prefetchFrames(*thread);
    if (Thread* thread = inStage(kLastStage)) visit(*thread);
  }
}

}  // namespace vm
