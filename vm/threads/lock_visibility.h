// Whether a tool can list the monitors that a thread owns. If so, the compiler takes even the lock of an object that no
// other thread can reach.
#pragma once

#include <atomic>

namespace vm {

inline constinit std::atomic<bool> areOwnedLocksVisible = false;

}  // namespace vm
