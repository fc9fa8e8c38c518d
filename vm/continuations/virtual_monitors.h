// Lets a virtual thread give up its carrier where a platform thread would block on a monitor (JEP 491). If the thread
// is pinned, or the release does not allow this, it blocks together with its carrier.
//
// If one of these functions unmounts, it never returns. Thawing finishes the caller's work instead (thaw.h).
#pragma once

#include "vm/model/result.h"
#include "vm/model/thread.h"
#include "vm/threads/monitors.h"

namespace vm {

void blockOrUnmountToEnter(Thread& thread, Ref<Object> object);

// The newest frame must be in an instruction or slow path that locks the object, and has nothing else left to do.
inline void enterMonitorOrUnmount(Thread& thread, Ref<Object> object) {
  if (!tryEnterMonitor(thread, object.get()) && !enterMonitorSoon(thread, object))
    blockOrUnmountToEnter(thread, object);
}

// The native method of Object.wait.
Result<> waitOrUnmount(Thread& thread, Handle<Object> object, int64_t millis);

}  // namespace vm
