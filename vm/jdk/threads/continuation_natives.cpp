// The native methods of Continuation and VirtualThread.
#include "vm/continuations/continuations.h"
#include "vm/jdk/threads/natives.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm {
namespace {

constexpr auto kContinuation = "jdk/internal/vm/Continuation";
constexpr auto kVirtualThread = "java/lang/VirtualThread";

int32_t isPinned(Thread& thread, Handle<Object> scope) {
  return jdkNumberOf(entryOfScope(thread, scope) == nullptr ? Pinned::No : whyPinned(thread));
}

void pin() {
  if (ContinuationEntry* entry = Thread::current().continuations.innermost) ++entry->pinCount;
}

Result<> unpin(Thread& thread) {
  ContinuationEntry* entry = thread.continuations.innermost;
  if (entry == nullptr) return {};
  if (entry->pinCount == 0) return raiseMessage(thread, errors::kIllegalState, "not pinned");
  --entry->pinCount;
  return {};
}

// Through these the JDK tells tools of each transition. jvmti/virtual_threads.cpp replaces them when an agent cares.
template <typename... Arguments>
void tellTools(Arguments... /*arguments*/) {}

}  // namespace

void bindContinuationNatives(NativeTable& natives) {
  natives.bind<enterContinuation>(kContinuation, "enterSpecial", kSince21);
  natives.bind<yieldContinuation>(kContinuation, "doYield", kSince21);
  natives.bind<isPinned>(kContinuation, "isPinned0", kSince21);
  natives.bindLeaf<pin>(kContinuation, "pin", kSince21);
  natives.bind<unpin>(kContinuation, "unpin", kSince21);

  natives.bind<awaitThreadsToUnblock>(kVirtualThread, "takeVirtualThreadListToUnblock", kSince25);
  natives.bindLeaf<tellTools<>>(kVirtualThread, "registerNatives", kSince21);
  natives.bindLeaf<tellTools<Object*>>(kVirtualThread, "notifyJvmtiStart", kSince21);
  natives.bindLeaf<tellTools<Object*>>(kVirtualThread, "notifyJvmtiEnd", kSince21);
  natives.bindLeaf<tellTools<Object*, bool>>(kVirtualThread, "notifyJvmtiMount", kSince21);
  natives.bindLeaf<tellTools<Object*, bool>>(kVirtualThread, "notifyJvmtiUnmount", kSince21);
  natives.bindLeaf<tellTools<Object*, bool>>(kVirtualThread, "notifyJvmtiHideFrames", kOnly21);
  natives.bindLeaf<tellTools<bool>>(kVirtualThread, "notifyJvmtiDisableSuspend", kSince25);
  natives.bindLeaf<tellTools<Object*>>(kVirtualThread, "postPinnedEvent", kSince25);
}

}  // namespace vm
