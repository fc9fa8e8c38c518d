#include "vm/probes/debugged_thread.h"

#include <algorithm>
#include <unordered_map>

#include "vm/model/thread_list.h"
#include "vm/probes/interests.h"

namespace vm {
namespace {

using ThreadsById = std::unordered_map<int64_t, DebuggedThread>;

constinit port::Mutex threadsLock{port::LockRank::DebuggedThreads};
constinit uint32_t commonInterests = 0;

ThreadsById& debuggedThreads() VM_REQUIRES(threadsLock) {
  static auto* threads = new ThreadsById;
  return *threads;
}

DebuggedThread& findOrMake(int64_t threadId) {
  const port::LockGuard guard(threadsLock);
  return debuggedThreads()[threadId];
}

}  // namespace

size_t heightOf(FrameCursor frame) {
  size_t height = 0;
  for (; frame; frame.next()) ++height;
  return height;
}

size_t heightOfNewest(const Thread& thread) { return heightOf(FrameCursor(thread, StackOwner::CurrentThread)); }

DebuggedThread* findDebuggedThread(int64_t threadId) {
  const port::LockGuard guard(threadsLock);
  const auto found = debuggedThreads().find(threadId);
  return found != debuggedThreads().end() ? &found->second : nullptr;
}

void forgetDebuggedThread(int64_t threadId) {
  if (Thread& thread = Thread::current(); thread.debugging.threadId == threadId) thread.debugging = {};
  const port::LockGuard guard(threadsLock);
  debuggedThreads().erase(threadId);
}

void switchDebuggedThread(Thread& thread, int64_t threadId) {
  thread.debugging.threadId = threadId;
  thread.debugging.state = findDebuggedThread(threadId);
  refreshInterests(thread);
}

void refreshInterests(Thread& thread) {
  uint32_t interests = interest::kBreakpoint | commonInterests;
  if (const DebuggedThread* state = thread.debugging.state) {
    interests |= state->interests;
    if (!state->framePops.empty()) interests |= interest::kFramePop;
    if (state->action != nullptr) interests |= interest::kFrameAction;
  }
  thread.debugging.interests = interests;
  // A debugger that stops a hidden step at a breakpoint, and then starts a new step there, wants to see that one.
  if ((interests & interest::kStep) != 0) return;
  thread.debugging.lastStep = nullptr;
  thread.debugging.hidesSteps = false;
}

void changeDebuggedThread(int64_t threadId, FunctionRef<void(DebuggedThread&)> change) {
  change(findOrMake(threadId));
  forEachThread([&](Thread& thread) {
    if (thread.debugging.threadId == threadId) switchDebuggedThread(thread, threadId);
  });
}

void setInterests(uint32_t common, const std::unordered_map<int64_t, uint32_t>& ofThreads) {
  commonInterests = common;
  {
    const port::LockGuard guard(threadsLock);
    for (auto& [id, state] : debuggedThreads()) state.interests = 0;
    for (const auto& [id, interests] : ofThreads) debuggedThreads()[id].interests = interests;
  }
  forEachThread([](Thread& thread) {
    if (thread.debugging.threadId != 0) switchDebuggedThread(thread, thread.debugging.threadId);
  });
}

void dropFramePopsAboveNewest(Thread& thread) {
  const size_t height = heightOfNewest(thread);
  std::erase_if(thread.debugging.state->framePops, [&](const auto& request) { return request.height > height; });
  refreshInterests(thread);
}

bool forbidsLoopReplacement(const Thread& thread) {
  if (hasInterest(thread, interest::kEveryBytecode | interest::kFrameAction)) return true;
  return hasInterest(thread, interest::kFramePop) &&
         std::ranges::count(thread.debugging.state->framePops, &thread.stack.frame->method->identity(),
                            &DebuggedThread::FramePop::identity) > 0;
}

std::shared_ptr<StateExtractor> takeRecoveredState(Thread& thread, const CompiledMethod& code) {
  DebuggedThread* state = thread.debugging.state;
  if (state == nullptr || std::ranges::count(state->recovered, &code, &RecoveredFrame::code) == 0) return nullptr;
  const size_t height = heightOfNewest(thread);
  const auto found = std::ranges::find_if(
      state->recovered, [&](const RecoveredFrame& frame) { return frame.code == &code && frame.height == height; });
  if (found == state->recovered.end()) return nullptr;
  std::shared_ptr<StateExtractor> taken = std::move(found->state);
  state->recovered.erase(found);
  return taken;
}

}  // namespace vm
