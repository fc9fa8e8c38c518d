// Holding one thread of a live VM still while its stack is read.
//
// A running thread keeps the top of its stack in registers, and what its vm::Thread says of the newest frame is left
// over from its last call into the runtime. So the inspector asks the thread to stop at its next safepoint poll, where
// the VM has an exact description of every frame. Thread::yieldToRequests is the other side of this.
#pragma once

#include "ddr/inspect/target.h"

namespace ddr {

// Does nothing to a core file. If the inspector dies, the thread goes on by itself after a while.
class HeldThread {
 public:
  HeldThread(const Target& target, const Value& thread);
  HeldThread(const HeldThread&) = delete;
  HeldThread& operator=(const HeldThread&) = delete;
  ~HeldThread();

  // False if the thread may have been running at some unknown place, or has gone on meanwhile.
  [[nodiscard]] bool isStill() const;

 private:
  [[nodiscard]] bool isSafe() const;
  [[nodiscard]] bool askToStop() const;

  const Target& target_;
  Value thread_;
  uint64_t heldThreadAddress_ = 0;  // of the VM's global, once it has been set
};

}  // namespace ddr
