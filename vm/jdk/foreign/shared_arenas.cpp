// Closes a shared arena, whose memory other threads may be accessing.
//
// The JDK has already marked the arena's scope as closed, so any access that begins from now on throws; compiled code
// rereads the mark at each access (known/special_members.h). That leaves the accesses already in progress, so the
// memory is safe to free once each thread has been seen outside an access.
#include <algorithm>
#include <vector>

#include "port/thread.h"
#include "vm/jdk/foreign/natives.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

// Whether the thread is in the middle of an access to the scope's memory. Each method of ScopedMemoryAccess keeps its
// scope in a local variable until the access is done, so it is enough to search those frames.
bool isAccessing(Thread& thread, const Class& scopedMemoryAccess, const Object* scope) {
  for (FrameCursor frame(thread); frame; frame.next()) {
    const Method& method = frame.method();
    if (method.holder != &scopedMemoryAccess || method.access.isNative()) continue;
    if (std::ranges::count(frame.localReferences(), scope) > 0) return true;
  }
  return false;
}

// Returns false if some thread was in an access at each of the attempts.
bool awaitAccesses(Thread& thread, Handle<Object> self, Handle<Object> scope, int64_t mostAttempts) {
  constexpr int64_t kFirstPauseNanos = 20'000;
  constexpr int64_t kLongestPauseNanos = 1'000'000;
  std::vector<const Thread*> waitedFor;
  int64_t pauseNanos = kFirstPauseNanos;
  for (int64_t attempt = 0; attempt < mostAttempts; ++attempt) {
    {
      const StoppedWorld stopped(thread);
      const std::vector<const Thread*> before = std::exchange(waitedFor, {});
      forEachThread([&](Thread& other) {
        const bool isInDoubt = attempt == 0 ? &other != &thread : std::ranges::find(before, &other) != before.end();
        if (isInDoubt && isAccessing(other, self->type(), scope.get().get())) waitedFor.push_back(&other);
      });
    }
    if (waitedFor.empty()) return true;
    const SafeRegion safe(thread);
    port::sleepNanos(std::exchange(pauseNanos, std::min(2 * pauseNanos, kLongestPauseNanos)));
  }
  return false;
}

// If this returns false, the JDK reports that the scope is in use.
bool tryToClose(Thread& thread, Handle<Object> self, Handle<Object> scope) {
  constexpr int64_t kMostAttempts = 100;
  return awaitAccesses(thread, self, scope, kMostAttempts);
}

bool tryToCloseWithError(Thread& thread, Handle<Object> self, Handle<Object> scope, Handle<Object> /*error*/) {
  return tryToClose(thread, self, scope);
}

// The JDK offers an error to throw in the threads that are accessing. Letting them finish is as safe.
void close(Thread& thread, Handle<Object> self, Handle<Object> scope, Handle<Object> /*error*/) {
  awaitAccesses(thread, self, scope, INT64_MAX);
}

}  // namespace

void bindSharedArenaNatives(NativeTable& natives) {
  const char* holder = known::ScopedMemoryAccess::klass.name();
  natives.bind<tryToCloseWithError>(holder, "closeScope0", kOnly17);
  natives.bind<tryToClose>(holder, "closeScope0", kOnly21);
  natives.bind<close>(holder, "closeScope0", kSince25);
}

}  // namespace vm
