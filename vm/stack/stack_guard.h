// Checked reads of a native stack, for a walk that starts in a signal handler.
//
// A signal can arrive while a frame is half built, or while StackPart::exitSp is stale. Such a walk therefore checks
// every address before it reads there. Nothing here takes a lock or allocates.
#pragma once

#include "port/address_map.h"
#include "vm/code/code_cache.h"

namespace vm {

class StackGuard {
 public:
  explicit StackGuard(port::AddressRange stack) : stack_(stack) {}

  // Zero if the address is not that of a word on the stack.
  [[nodiscard]] uintptr_t wordAt(uintptr_t address) const;

  // Whether `exitSp` leads to a run of compiled frames that ends in the stub that entered it. The run may be empty.
  [[nodiscard]] bool isIntactRun(uintptr_t exitSp) const;

  // As code_cache::find, but null for a method that is still being installed and for the data after the instructions.
  [[nodiscard]] static CompiledMethod* installedCodeAt(uintptr_t pc);
  [[nodiscard]] static bool isInStubs(uintptr_t pc) {
    return pc - port::kCodeCacheRange.start < code_cache::kStubBytes;
  }

 private:
  port::AddressRange stack_;
};

}  // namespace vm
