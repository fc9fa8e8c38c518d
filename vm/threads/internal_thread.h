// Starts the VM's own threads. Each is a daemon Thread, so it stops at safepoints, but starts with no java.lang.Thread.
#pragma once

#include <cstddef>
#include <functional>

#include "vm/model/thread.h"

namespace vm {

struct InternalThread {
  const char* name;
  size_t javaStackBytes = 0;  // 0 for the least
  size_t nativeStackBytes;
  bool isAgentThread = false;
};

// The new thread is Running when it calls `body`, and ends when that returns. False if the system refuses.
[[nodiscard]] bool startInternalThread(const InternalThread& settings, std::function<void(Thread&)> body);

}  // namespace vm
