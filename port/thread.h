// Operating-system threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "port/address_map.h"

namespace port {

using ThreadId = int32_t;  // the kernel's, as `top` and `gdb` show it

// Starts a detached thread; a stack size of 0 means 8 MiB. False if the system refuses.
[[nodiscard]] bool startThread(void (*entry)(void*), void* argument, size_t stackBytes = 0);
// Call this whenever the number of threads reaches a new peak. It enlarges the kernel's futex table, so that waking a
// thread stays cheap.
void prepareForThreadCount(size_t threads);

[[nodiscard]] ThreadId currentThreadId();
// The usable part, without the guard. It grows down from `end`.
[[nodiscard]] AddressRange currentStackBounds();
// The kernel keeps the first 15 bytes.
void setCurrentThreadName(std::string_view name);

void yieldProcessor();
void sleepNanos(int64_t nanos);

// User and system time together; -1 if the thread has ended.
[[nodiscard]] int64_t threadCpuNanos(ThreadId thread);
[[nodiscard]] int64_t threadUserCpuNanos(ThreadId thread);

// Returns once every thread of the process has executed a full memory barrier, so those threads need none of their own.
void processWideBarrier();
// Registers the process for such barriers. That takes milliseconds once there are several threads, so call it before.
void prepareProcessWideBarrier();

}  // namespace port
