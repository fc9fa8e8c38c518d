// The functions that describe threads and their groups, stop and interrupt threads, and start an agent's own threads.
#include <map>

#include "vm/jdk/threads/java_threads.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/suspension.h"
#include "vm/jvmti/thread_state.h"
#include "vm/model/core_classes.h"
#include "vm/model/thread_list.h"
#include "vm/runtime/strings.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm::jvmti {
namespace {

namespace Group = known::ThreadGroup;

char* copyName(Ref<Object> string) { return copyString(string ? toModifiedUtf8(string) : ""); }

jvmtiError getThreadState(Call& call, ThreadOrCurrent target, jint& state) {
  state = stateOf(target);
  // Only the frames tell whether a thread that can run is in native code.
  if ((state & JVMTI_THREAD_STATE_RUNNABLE) == 0 || target.get().get() == call.thread.currentThread)
    return JVMTI_ERROR_NONE;
  const StoppedWorld stopped(call.thread);
  state = isAliveThread(target) ? stateOf(ThreadView(target)) : stateOf(target);
  return JVMTI_ERROR_NONE;
}

jvmtiError getCurrentThread(Call& call, jthread& result) {
  call.giveLocal(result, Ref<Object>(call.thread.currentThread));
  return JVMTI_ERROR_NONE;
}

jvmtiError getAllThreads(Call& call, jint& count, jthread*& threads) {
  call.giveLocals(count, threads, livePlatformThreads());
  return JVMTI_ERROR_NONE;
}

jvmtiError getThreadInfo(Call& call, ThreadOrCurrent target, jvmtiThreadInfo& info) {
  info = {.priority = JVMTI_THREAD_NORM_PRIORITY};
  Ref<Object> group;
  if (isVirtualThread(target)) {
    if (known::ThreadConstants::klass.initialize(call.thread).failed()) return errorForException(call.thread);
    info.is_daemon = JNI_TRUE;
    group = known::ThreadConstants::virtualGroup.getStatic();
  } else if (hasPlatformFields(target)) {
    info.priority = platform_thread::kPriority.get(target);
    info.is_daemon = platform_thread::kDaemon.get(target);
    group = platform_thread::kGroup.get(target);
  }
  info.name = copyName(known::Thread::name.get(target));
  call.giveLocal(info.thread_group, (stateOf(target) & JVMTI_THREAD_STATE_TERMINATED) != 0 ? nullptr : group);
  call.giveLocal(info.context_class_loader, known::Thread::contextClassLoader.get(target));
  return JVMTI_ERROR_NONE;
}

jvmtiError stopThread(Call& call, NamedThread target, ObjectOrNull exception) {
  if (!exception) return JVMTI_ERROR_NULL_POINTER;
  if (!exception->type().isSubtypeOf(*coreClasses.throwable)) return JVMTI_ERROR_INVALID_OBJECT;
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    if (isVirtualThread(target) && view.runner() != &call.thread && !isSuspended(target))
      return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    if (view.runner() == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
    requestStop(*view.runner(), exception);
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError interruptThread(Call& call, NamedThread target) {
  if (!isAliveThread(target)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (isVirtualThread(target)) return errorOf(call.thread, known::Thread::interrupt.callVirtual(call.thread, target));
  known::Thread::interrupted.set(target, true);
  givePermit(target);
  return JVMTI_ERROR_NONE;
}

jvmtiError runAgentThread(Call& call, NamedThread target, NotNull<jvmtiStartFunction> body, const void* argument,
                          jint priority) {
  if (isVirtualThread(target)) return kUnsupportedOperation;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY) return JVMTI_ERROR_INVALID_PRIORITY;
  const MonitorGuard asThreadStartDoes(call.thread, target);
  if (!hasPlatformFields(target) || platform_thread::kStatus.get(target) != JavaStatus::New)
    return JVMTI_ERROR_INVALID_THREAD;
  platform_thread::kPriority.set(target, priority);
  platform_thread::kDaemon.set(target, true);
  return errorOf(call.thread, startJavaThread(call.thread, target, [env = &call.env, body, argument](Thread& thread) {
                   const AgentScope scope(thread);
                   const SafeRegion inAgent(thread);
                   body.pointer(env, scope.jni(), const_cast<void*>(argument));
                 }));
}

// The entries of one thread are adjacent, so that they can be dropped together.
using Storage = std::map<std::pair<ThreadId, const Environment*>, const void*>;

Storage& storage() VM_REQUIRES(tablesLock) {
  static Storage& entries = *new Storage;
  return entries;
}

jvmtiError getLocalStorage(Call& call, ThreadOrCurrent target, void*& data) {
  if (target.get().get() != call.thread.currentThread && !isAliveThread(target)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  const Storage::key_type key{idOfThread(target), &call.env};
  const port::LockGuard guard(tablesLock);
  const auto found = storage().find(key);
  data = found == storage().end() ? nullptr : const_cast<void*>(found->second);
  return JVMTI_ERROR_NONE;
}

jvmtiError setLocalStorage(Call& call, ThreadOrCurrent target, const void* data) {
  if (target.get().get() != call.thread.currentThread && !isAliveThread(target)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  const Storage::key_type key{idOfThread(target), &call.env};
  const port::LockGuard guard(tablesLock);
  if (data == nullptr)
    storage().erase(key);
  else
    storage()[key] = data;
  return JVMTI_ERROR_NONE;
}

void dropLocalStorage(ThreadId id) {
  const port::LockGuard guard(tablesLock);
  storage().erase(storage().lower_bound({id, nullptr}), storage().lower_bound({id + 1, nullptr}));
}

jvmtiError getTopGroups(Call& call, jint& count, jthreadGroup*& groups) {
  Object* const system = systemThreadGroup().get().get();
  call.giveLocals(count, groups, {&system, 1});
  return JVMTI_ERROR_NONE;
}

Handle<Object> groupOf(jthreadGroup reference) {
  const Handle<Object> object = objectOf(reference);
  return object && Group::klass.isInstance(object) ? entry::holdArgument(reference) : nullptr;
}

jvmtiError getGroupInfo(Call& call, jthreadGroup reference, jvmtiThreadGroupInfo& info) {
  const Handle<Object> group = groupOf(reference);
  if (!group) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  info = {nullptr, copyName(Group::name.get(group)), Group::maxPriority.get(group), Group::daemon.get(group)};
  call.giveLocal(info.parent, Group::parent.get(group));
  return JVMTI_ERROR_NONE;
}

// The array may end in nulls.
Result<Ref<Array>> subgroupsOf(Thread& thread, Handle<Object> group) {
  if (Group::groups.exists()) return Group::groups.get(group);
  return Group::subgroupsAsArray.call<Ref<Array>>(thread, group);
}

jvmtiError getGroupChildren(Call& call, jthreadGroup reference, jint& threadCount, jthread*& threads, jint& groupCount,
                            jthreadGroup*& groups) {
  const Handle<Object> group = groupOf(reference);
  if (!group) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  const Ref<Array> array = subgroupsOf(call.thread, group).value();
  if (call.thread.hasException()) return errorForException(call.thread);
  std::vector<Object*> subgroups;
  for (int32_t i = 0; array && i < array->length; ++i) {
    if (const Ref<Object> subgroup = array->load(i)) subgroups.push_back(subgroup.get());
  }
  std::vector<Object*> members = livePlatformThreads();
  std::erase_if(members,
                [&](Object* member) { return platform_thread::kGroup.get(Ref<Object>(member)) != group.get(); });
  call.giveLocals(threadCount, threads, members);
  call.giveLocals(groupCount, groups, subgroups);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addThreadFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, GetThreadState, getThreadState, kLive);
  JVMTI_ENTRY(registry, GetCurrentThread, getCurrentThread, kStartOrLive);
  JVMTI_ENTRY(registry, GetAllThreads, getAllThreads, kLive);
  JVMTI_ENTRY(registry, GetThreadInfo, getThreadInfo, kLive);
  registry.offer(Capability::SignalThread);
  JVMTI_ENTRY(registry, StopThread, stopThread, kLive, Capability::SignalThread);
  JVMTI_ENTRY(registry, InterruptThread, interruptThread, kLive, Capability::SignalThread);
  JVMTI_ENTRY(registry, RunAgentThread, runAgentThread, kLive);
  JVMTI_ENTRY(registry, GetThreadLocalStorage, getLocalStorage, kStartOrLive);
  JVMTI_ENTRY(registry, SetThreadLocalStorage, setLocalStorage, kStartOrLive);
  registry.onThreadEnded.push_back(dropLocalStorage);
  JVMTI_ENTRY(registry, GetTopThreadGroups, getTopGroups, kLive);
  JVMTI_ENTRY(registry, GetThreadGroupInfo, getGroupInfo, kLive);
  JVMTI_ENTRY(registry, GetThreadGroupChildren, getGroupChildren, kLive);
}

}  // namespace vm::jvmti
