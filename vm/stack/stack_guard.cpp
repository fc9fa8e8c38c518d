#include "vm/stack/stack_guard.h"

#include "vm/stack/compiled_frame.h"
#include "vm/support/atomics.h"

namespace vm {

// Searches of the stack cross the gaps that AddressSanitizer guards.
[[gnu::no_sanitize_address]] uintptr_t StackGuard::wordAt(uintptr_t address) const {
  const bool isWord = stack_.contains(address) && address % sizeof(uintptr_t) == 0;
  return isWord ? *reinterpret_cast<const uintptr_t*>(address) : 0;
}

bool StackGuard::isIntactRun(uintptr_t exitSp) const {
  // So many good return addresses in a row are no accident, and a signal handler must not take long.
  constexpr int kConvincingFrames = 1024;
  for (int frames = 0; frames < kConvincingFrames; ++frames) {
    CompiledMethod* code = installedCodeAt(wordAt(exitSp));
    if (code == nullptr) return isInStubs(wordAt(exitSp));
    exitSp = CompiledFrame(exitSp, code).callerExitSp();
  }
  return true;
}

CompiledMethod* StackGuard::installedCodeAt(uintptr_t pc) {
  CompiledMethod* code = code_cache::find(pc);
  return code != nullptr && code->offsetOf(pc) < acquire(code->instructionBytes) ? code : nullptr;
}

}  // namespace vm
