#include "vm/jvmti/thread_view.h"

#include <optional>

#include "vm/continuations/stack_chunk.h"
#include "vm/model/thread_list.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm::jvmti {
namespace {

bool isYielding(const Method& method) {
  return known::Continuation::klass.is(*method.holder) ||
         (known::VirtualThread::klass.is(*method.holder) && method.access.isNative());
}

}  // namespace

bool isVirtualThread(Ref<Object> javaThread) { return known::VirtualThread::klass.isInstance(javaThread); }

bool isAliveThread(Ref<Object> javaThread) {
  if (!isVirtualThread(javaThread)) return known::Thread::vmThread.get(javaThread) != nullptr;
  const VirtualState state = virtualStateOf(javaThread);
  return state != VirtualState::New && state != VirtualState::Terminated;
}

Thread* runnerOf(Ref<Object> javaThread) {
  if (!isVirtualThread(javaThread)) return known::Thread::vmThread.get(javaThread);
  const Ref<Object> carrier = known::VirtualThread::carrierThread.get(javaThread);
  Thread* runner = carrier ? known::Thread::vmThread.get(carrier) : nullptr;
  const bool isMounted = runner != nullptr && runner->carriesVirtualThread() &&
                         !StackChunk(known::VirtualThread::cont.get(javaThread)).hasFrames();
  return isMounted ? runner : nullptr;
}

ThreadView::ThreadView(Ref<Object> javaThread) : object_(javaThread), runner_(runnerOf(javaThread)) {
  if (runner_ != nullptr) {
    if (isVirtualThread(javaThread) || !runner_->carriesVirtualThread()) waiter_ = &runner_->locking;
  } else if (const StackChunk chunk(known::VirtualThread::cont.get(javaThread)); chunk.hasFrames()) {
    frozen_ = chunk.view();
    waiter_ = chunk.image().header().waiter;
  }
}

FrameCursor ThreadView::frames() const {
  if (runner_ == nullptr && !isFrozen()) return FrameCursor(PhysicalCursor::none(Thread::current()));
  const bool isVirtual = isVirtualThread(object_);
  FrameCursor frame = isFrozen() ? FrameCursor(frozen_->thread())
                                 : FrameCursor(*runner_, isVirtual ? StackOwner::CurrentThread : StackOwner::Carrier);
  if (isVirtual && (isFrozen() || (frame && frame.method().access.isNative()))) {
    while (frame && isYielding(frame.method())) frame.next();
  } else if (frame && known::Continuation::enterSpecial.is(frame.method())) {
    frame.next();
  }
  return frame;
}

jvmtiError ThreadView::withFrameAt(jint depth, FunctionRef<jvmtiError(const FrameCursor&)> visit) const {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  FrameCursor frame = frames();
  for (; frame && depth > 0; --depth) frame.next();
  return frame ? visit(frame) : JVMTI_ERROR_NO_MORE_FRAMES;
}

jvmtiError inspectThread(Thread& caller, Handle<Object> javaThread, FunctionRef<jvmtiError(const ThreadView&)> visit) {
  std::optional<StoppedWorld> stopped;
  if (javaThread.get().get() != caller.currentThread) stopped.emplace(caller);
  return isAliveThread(javaThread) ? visit(ThreadView(javaThread)) : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

}  // namespace vm::jvmti
