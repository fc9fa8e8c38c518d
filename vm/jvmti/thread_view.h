// Finds where a java.lang.Thread has its frames. A platform thread has them on its own stack. A virtual thread has them
// on its carrier's stack while it is mounted, and in the heap while it is not.
#pragma once

#include <memory>

#include "vm/jvmti/specification.h"
#include "vm/stack/frame_cursor.h"
#include "vm/stack/stack_image.h"
#include "vm/support/function_ref.h"

namespace vm::jvmti {

bool isVirtualThread(Ref<Object> javaThread);
bool isAliveThread(Ref<Object> javaThread);  // it has started and not ended
// The thread that runs it: a platform thread's own, or the carrier of a virtual thread. Null if there is none. Unless
// the world is stopped, that may change at once.
Thread* runnerOf(Ref<Object> javaThread);

// Good until the next safepoint. The world must be stopped, unless the thread is the caller.
class ThreadView {
 public:
  explicit ThreadView(Ref<Object> javaThread);  // which must be alive

  [[nodiscard]] Ref<Object> object() const { return object_; }
  [[nodiscard]] Thread* runner() const { return runner_; }
  // Whether the frames are a copy of those in the heap, so that writing to them has no effect.
  [[nodiscard]] bool isFrozen() const { return frozen_ != nullptr; }
  // Where the thread is queued for a monitor, if it is. Null for a carrier, whose virtual thread is the one that
  // queues.
  [[nodiscard]] const MonitorWaiter* waiter() const { return waiter_; }

  // At the frame of depth 0. This passes over the JDK's frames that switch between a carrier and a virtual thread.
  [[nodiscard]] FrameCursor frames() const;
  // Gives ILLEGAL_ARGUMENT for a negative depth, and NO_MORE_FRAMES for one that is too great.
  jvmtiError withFrameAt(jint depth, FunctionRef<jvmtiError(const FrameCursor&)> visit) const;

 private:
  Ref<Object> object_;
  Thread* runner_;
  const MonitorWaiter* waiter_ = nullptr;
  std::unique_ptr<StackImageView> frozen_;
};

// Runs `visit` with the world stopped, or without stopping it if the thread is the caller. Gives THREAD_NOT_ALIVE, or
// else what `visit` returns. The visitor must not reach a safepoint.
jvmtiError inspectThread(Thread& caller, Handle<Object> javaThread, FunctionRef<jvmtiError(const ThreadView&)> visit);

}  // namespace vm::jvmti
