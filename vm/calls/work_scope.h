// What the runtime does first when native code calls it.
#pragma once

#include "vm/model/thread.h"

namespace vm {

// A HandleScope that also sets aside any pending exception. The JNI specification forbids most calls while an exception
// is pending, but libraries make them anyway. The exception is restored at the end, unless a new exception has been
// thrown.
class WorkScope {
 public:
  explicit WorkScope(Thread& thread) : handles_(thread), thread_(thread) {
    if (thread.hasException()) [[unlikely]]
      pending_ = thread.hold(thread.takeException());
  }
  ~WorkScope() {
    if (pending_ && !thread_.hasException()) [[unlikely]]
      thread_.raise(pending_);
  }
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;

 private:
  HandleScope handles_;
  Thread& thread_;
  Handle<Object> pending_;
};

}  // namespace vm
