#include "vm/jvmti/tags.h"

#include <unordered_set>

#include "hooks/gc_events.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/service_thread.h"
#include "vm/threads/thread_object.h"

namespace vm::jvmti {
namespace {

// One thread at a time sends ObjectFree, so that a thread which has had its turn knows that none is still on its way.
constinit std::atomic<Thread*> sender = nullptr;
constinit std::atomic<bool> isServiceThreadAsked = false;

bool becomeSender(Thread& thread, int64_t deadline) {
  for (Thread* current = nullptr; !sender.compare_exchange_strong(current, &thread); current = nullptr) {
    if (current == &thread || port::monotonicNanos() > deadline) return false;
    const SafeRegion waiting(thread);
    port::sleepNanos(port::kNanosPerMilli);
  }
  return true;
}

void sendFrees(Environment& env, Thread& thread, int64_t deadline) {
  if (!isDue(env, JVMTI_EVENT_OBJECT_FREE, kNoThread) || !becomeSender(thread, deadline)) return;
  postTo(env, thread, JVMTI_EVENT_OBJECT_FREE, [&](const Delivery& to) {
    for (const jlong tag : tagsOf(env).takeFreed()) {
      if (isDue(env, JVMTI_EVENT_OBJECT_FREE, kNoThread)) to.call<jvmtiEventObjectFree>(tag);
    }
  });
  sender = nullptr;
}

void onPauseEnded(hooks::PauseEnded& /*event*/) {
  bool hasFreed = false;
  forEachEnvironment([&](const Environment& env) { hasFreed |= tagsOf(env).hasFreed(); });
  if (!hasFreed || isServiceThreadAsked.exchange(true)) return;
  runOnServiceThread([](Thread& thread) {
    isServiceThreadAsked = false;
    forEachEnvironment([&](Environment& env) { sendFrees(env, thread, kNoDeadline); });
  });
}

void onObjectFreeChanged(Thread* /*thread*/) {
  const bool isNeeded = isWanted(JVMTI_EVENT_OBJECT_FREE);
  if (isNeeded) startServiceThread();
  listenIf<hooks::PauseEnded, onPauseEnded>(isNeeded);
  forEachEnvironment([](const Environment& env) {
    tagsOf(env).keepFreed((env.eventsOfAllThreads & bitOf(JVMTI_EVENT_OBJECT_FREE)) != 0 &&
                          env.callbackOf(JVMTI_EVENT_OBJECT_FREE) != nullptr);
  });
}

// The reference is checked here, and so after the pointer, because the JDK's tests expect that order.
jvmtiError getTag(Call& call, jobject reference, jlong& tag) {
  const Handle<Object> object = objectOf(reference);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  tag = tagsOf(call.env).get(object);
  return JVMTI_ERROR_NONE;
}

jvmtiError setTag(Call& call, Handle<Object> object, jlong tag) {
  tagsOf(call.env).set(object, tag);
  return JVMTI_ERROR_NONE;
}

jvmtiError getObjectsWithTags(Call& call, jint tagCount, NotNull<const jlong*> given, jint& count, jobject** objects,
                              jlong** tags) {
  if (tagCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::unordered_set<jlong> wanted(given.pointer, given.pointer + tagCount);
  if (wanted.contains(0)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  sendOutstandingFrees(call.env, call.thread);
  std::vector<Object*> foundObjects;
  std::vector<jlong> foundTags;
  tagsOf(call.env).forEach([&](Ref<Object> object, jlong tag) {
    if (!wanted.contains(tag)) return;
    foundObjects.push_back(object.get());
    foundTags.push_back(tag);
  });
  count = static_cast<jint>(foundObjects.size());
  if (objects != nullptr) call.giveLocals(count, *objects, foundObjects);
  if (tags != nullptr) giveArray(count, *tags, foundTags);
  return JVMTI_ERROR_NONE;
}

}  // namespace

// The wait is limited, because the callback that is running elsewhere may need a lock that this thread holds. The
// service thread then sends the rest.
void sendOutstandingFrees(Environment& env, Thread& thread) {
  constexpr int64_t kPatienceMillis = 2000;
  sendFrees(env, thread, deadlineAfterMillis(kPatienceMillis));
}

void addTagFunctions(Registry& registry) {
  registry.offer(Capability::TagObjects);
  registry.offer(Capability::ObjectFreeEvents);
  JVMTI_ENTRY(registry, GetTag, getTag, kStartOrLive, Capability::TagObjects);
  JVMTI_ENTRY(registry, SetTag, setTag, kStartOrLive, Capability::TagObjects);
  JVMTI_ENTRY(registry, GetObjectsWithTags, getObjectsWithTags, kLive, Capability::TagObjects);
  registry.onEventsChanged(bitOf(JVMTI_EVENT_OBJECT_FREE), onObjectFreeChanged);
  registry.onDisposed.push_back([](Environment& env, Thread* /*thread*/) {
    tagsOf(env).keepFreed(false);
    tagsOf(env).clear();
  });
}

}  // namespace vm::jvmti
