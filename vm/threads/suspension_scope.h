// Suspension only promises that a thread runs no Java code. So the VM's daemons may go on serving tools, with a thread
// dump for example, while a debugger has suspended every thread.
#pragma once

#include <utility>

#include "vm/model/thread.h"

namespace vm {

enum class Suspension : bool { Obeyed, Ignored };

// Says what the thread does about being suspended, until the scope ends. While it ignores that, it must call neither
// Java code nor a JVMTI agent. The thread must be Running at both ends of the scope, and may reach a safepoint there.
class SuspensionScope {
 public:
  SuspensionScope(Thread& thread, Suspension suspension)
      : thread_(thread), wasIgnored_(std::exchange(thread.tools.ignoresSuspension, suspension == Suspension::Ignored)) {
    thread.pollSafepoint();
  }
  ~SuspensionScope() {
    thread_.tools.ignoresSuspension = wasIgnored_;
    thread_.pollSafepoint();
  }
  SuspensionScope(const SuspensionScope&) = delete;
  SuspensionScope& operator=(const SuspensionScope&) = delete;

 private:
  Thread& thread_;
  bool wasIgnored_;
};

}  // namespace vm
