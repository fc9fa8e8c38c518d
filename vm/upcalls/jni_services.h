// What the layers below JNI may ask of it. jni/native_call.cpp implements this.
#pragma once

#include "vm/model/thread.h"

namespace vm {

class JniServices {
 public:
  // Runs the native method of the thread's newest frame, which a library implements or which is a downcall. The caller
  // holds the lock of a synchronized method, and has opened a HandleScope.
  virtual Slot callMethod(Thread& thread, Slot* arguments) = 0;
  // Attaches the calling thread, which native code has started, as a daemon until it ends. It is left Safe. Returns
  // null if that fails.
  virtual Thread* attachUntilThreadEnds() = 0;
  // Frees what JNI keeps for a thread that is being deleted.
  virtual void forgetThread(Thread& thread) = 0;

 protected:
  ~JniServices() = default;
};

}  // namespace vm
