#pragma once

#include <cstdint>

namespace vm {
struct Thread;
enum class JavaStatus : int32_t;
}  // namespace vm

namespace hooks {

// On the thread itself, as it starts or stops blocking, waiting or sleeping. Listeners must not reach a safepoint.
struct ThreadStatusChanged {
  vm::Thread* thread;
  vm::JavaStatus status;
};

}  // namespace hooks
