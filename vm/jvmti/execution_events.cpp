// The events of steps, calls and exceptions, and the interests (probes/interests.h) that follow from which events the
// environments want on which threads.
#include <algorithm>

#include "vm/interpreter/interpreter.h"
#include "vm/jni/environment.h"
#include "vm/jvmti/debugging.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/probes/debugged_thread.h"
#include "vm/probes/interests.h"
#include "vm/runtime/code_changes.h"

namespace vm::jvmti {
namespace {

constexpr std::pair<jvmtiEvent, uint32_t> kInterests[] = {
    {JVMTI_EVENT_SINGLE_STEP, interest::kStep},
    {JVMTI_EVENT_METHOD_ENTRY, interest::kMethodEntry},
    {JVMTI_EVENT_METHOD_EXIT, interest::kMethodExit},
    {JVMTI_EVENT_FIELD_ACCESS, interest::kFieldRead},
    {JVMTI_EVENT_FIELD_MODIFICATION, interest::kFieldWrite},
    {JVMTI_EVENT_EXCEPTION, interest::kThrow},
    {JVMTI_EVENT_EXCEPTION_CATCH, interest::kCatch},
};

void onStep(Stepped& event) {
  post(*event.thread, JVMTI_EVENT_SINGLE_STEP,
       [&](const Delivery& to) { callAt<jvmtiEventSingleStep>(to, event, locationOf(event)); });
}

void onEntry(FrameEntered& event) {
  post(*event.thread, JVMTI_EVENT_METHOD_ENTRY, [&](const Delivery& to) { callAt<jvmtiEventMethodEntry>(to, event); });
}

void onExit(FrameExiting& event) {
  post(*event.thread, JVMTI_EVENT_METHOD_EXIT, [&](const Delivery& to) {
    callAt<jvmtiEventMethodExit>(to, event, static_cast<jboolean>(event.isByException),
                                 jni::valueOf(to.thread, event.result.type, event.result.slot()));
  });
}

// The search looks past native frames, although one of those may yet clear the exception.
std::optional<ProbePlace> findCatcher(Thread& thread, Handle<Object> exception) {
  for (FrameCursor frame(thread, StackOwner::CurrentThread); frame; frame.next()) {
    thread.raise(exception);
    const int handler = findHandler(thread, frame.method(), frame.bci());
    thread.takeException();
    if (handler >= 0) return ProbePlace{&thread, &frame.method(), handler};
  }
  return std::nullopt;
}

void onThrow(ThrowSeen& event) {
  const std::optional<ProbePlace> catcher = findCatcher(*event.thread, event.exception);
  post(*event.thread, JVMTI_EVENT_EXCEPTION, [&](const Delivery& to) {
    callAt<jvmtiEventException>(to, event, locationOf(event), to.local(event.exception),
                                catcher ? idOfBody(*catcher->body) : nullptr, catcher ? locationOf(*catcher) : -1);
  });
}

void onCatch(CatchSeen& event) {
  post(*event.thread, JVMTI_EVENT_EXCEPTION_CATCH, [&](const Delivery& to) {
    callAt<jvmtiEventExceptionCatch>(to, event, locationOf(event), to.local(event.exception));
  });
}

uint32_t interestsFor(const Environment& env, EventSet events) {
  uint32_t interests = 0;
  for (const auto& [event, bit] : kInterests) {
    if ((events & bitOf(event)) != 0 && env.callbackOf(event) != nullptr) interests |= bit;
  }
  return interests;
}

void passOnInterests() {
  uint32_t common = 0;
  std::unordered_map<ThreadId, uint32_t> ofThreads;
  forEachEnvironment([&](const Environment& env) {
    common |= interestsFor(env, env.eventsOfAllThreads);
    const port::LockGuard guard(tablesLock);
    for (const auto& [id, events] : env.eventsOfThread) ofThreads[id] |= interestsFor(env, events);
  });
  setInterests(common, ofThreads);
}

bool isInterpretedThroughout(ThreadId thread) {
  return std::ranges::any_of(kInterests, [&](const auto& row) {
    return (row.second & interest::kEveryBytecode) != 0 && isWantedOn(row.first, thread);
  });
}

void react(Thread* thread) {
  listenIf<Stepped, onStep>(isWanted(JVMTI_EVENT_SINGLE_STEP));
  listenIf<FrameEntered, onEntry>(isWanted(JVMTI_EVENT_METHOD_ENTRY));
  listenIf<FrameExiting, onExit>(isWanted(JVMTI_EVENT_METHOD_EXIT));
  listenIf<ThrowSeen, onThrow>(isWanted(JVMTI_EVENT_EXCEPTION));
  listenIf<CatchSeen, onCatch>(isWanted(JVMTI_EVENT_EXCEPTION_CATCH));
  if (!theVm.settings.isDebuggable) return;
  if (thread == nullptr) return passOnInterests();
  OutdatedCode outdated;
  auto change = [&] {
    passOnInterests();
    // The frames of a virtual thread that is not mounted are dealt with when it next is.
    forEachThread([&](const Thread& each) {
      if (hasInterest(each, interest::kEveryBytecode)) outdated.addAll(FrameCursor(each, StackOwner::CurrentThread));
      if (each.carriesVirtualThread() && isInterpretedThroughout(idOfThread(Ref<Object>(each.javaThread))))
        outdated.addAll(FrameCursor(each, StackOwner::Carrier));
    });
  };
  changeCode(*thread, change, [&](const CompiledMethod& code) { return outdated.has(code); });
}

}  // namespace

void addExecutionEvents(Registry& registry) {
  using enum Capability;
  for (const Capability capability : {SingleStepEvents, MethodEntryEvents, MethodExitEvents, ExceptionEvents})
    offerForDebugging(registry, capability);
  EventSet events = 0;
  for (const auto& [event, bit] : kInterests) events |= bitOf(event);
  registry.onEventsChanged(events, react);
  registry.onThreadEnded.push_back(forgetDebuggedThread);
}

}  // namespace vm::jvmti
