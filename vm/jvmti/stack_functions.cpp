// The functions that give a thread's frames: their number, their methods and their locations.
#include <algorithm>

#include "vm/jvmti/entry.h"
#include "vm/jvmti/thread_state.h"
#include "vm/model/thread_list.h"

namespace vm::jvmti {
namespace {

jvmtiFrameInfo infoOf(const FrameCursor& frame) {
  return {idOfBody(frame.method()), locationOf(frame.method(), frame.bci())};
}

jint frameCountOf(const ThreadView& view) {
  jint count = 0;
  for (FrameCursor frame = view.frames(); frame; frame.next()) ++count;
  return count;
}

jvmtiError getFrameCount(Call& call, ThreadOrCurrent target, jint& count) {
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    count = frameCountOf(view);
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError getFrameLocation(Call& call, ThreadOrCurrent target, jint depth, jmethodID& method, jlocation& location) {
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    return view.withFrameAt(depth, [&](const FrameCursor& frame) {
      method = infoOf(frame).method;
      location = infoOf(frame).location;
      return JVMTI_ERROR_NONE;
    });
  });
}

// A negative `start` counts from the oldest frame.
jvmtiError getStackTrace(Call& call, ThreadOrCurrent target, jint start, jint most, NotNull<jvmtiFrameInfo*> frames,
                         jint& count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    count = 0;
    const jvmtiError error = view.withFrameAt(start < 0 ? frameCountOf(view) + start : start, [&](FrameCursor frame) {
      for (; frame && count < most; frame.next()) frames.pointer[count++] = infoOf(frame);
      return JVMTI_ERROR_NONE;
    });
    return error == JVMTI_ERROR_NONE || start == 0 ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  });
}

// The world must be stopped. The result is one block, with the frames of all the threads after the array.
jvmtiStackInfo* giveStacks(Call& call, std::span<Object* const> threads, jint most) {
  std::vector<jvmtiStackInfo> stacks;
  std::vector<jvmtiFrameInfo> frames;
  for (Object* thread : threads) {
    const Ref<Object> object(thread);
    jvmtiStackInfo& stack = stacks.emplace_back(jvmtiStackInfo{.state = stateOf(object)});
    if (!isAliveThread(object)) continue;
    const ThreadView view(object);
    stack.state = stateOf(view);
    for (FrameCursor frame = view.frames(); frame && stack.frame_count < most; frame.next(), ++stack.frame_count)
      frames.push_back(infoOf(frame));
  }
  auto* result = static_cast<jvmtiStackInfo*>(
      allocateResult(stacks.size() * sizeof(jvmtiStackInfo) + frames.size() * sizeof(jvmtiFrameInfo)));
  auto* buffer = reinterpret_cast<jvmtiFrameInfo*>(result + stacks.size());
  std::ranges::copy(frames, buffer);
  for (size_t i = 0; i < stacks.size(); buffer += stacks[i++].frame_count) {
    result[i] = stacks[i];
    result[i].frame_buffer = buffer;
    call.giveLocal(result[i].thread, Ref<Object>(threads[i]));
  }
  return result;
}

jvmtiError getAllStackTraces(Call& call, jint most, jvmtiStackInfo*& stacks, jint& count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const StoppedWorld stopped(call.thread);
  const std::vector<Object*> threads = livePlatformThreads();
  stacks = giveStacks(call, threads, most);
  count = static_cast<jint>(threads.size());
  return JVMTI_ERROR_NONE;
}

jvmtiError getListedStackTraces(Call& call, jint count, NotNull<const jthread*> list, jint most,
                                jvmtiStackInfo*& stacks) {
  if (count < 0 || most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const StoppedWorld stopped(call.thread);
  std::vector<Object*> threads;
  for (const jthread listed : std::span(list.pointer, count)) {
    if (threads.emplace_back(threadObjectOf(listed).get().get()) == nullptr) return JVMTI_ERROR_INVALID_THREAD;
  }
  stacks = giveStacks(call, threads, most);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addStackFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, GetFrameCount, getFrameCount, kLive);
  JVMTI_ENTRY(registry, GetFrameLocation, getFrameLocation, kLive);
  JVMTI_ENTRY(registry, GetStackTrace, getStackTrace, kLive);
  JVMTI_ENTRY(registry, GetAllStackTraces, getAllStackTraces, kLive);
  JVMTI_ENTRY(registry, GetThreadListStackTraces, getListedStackTraces, kLive);
}

}  // namespace vm::jvmti
