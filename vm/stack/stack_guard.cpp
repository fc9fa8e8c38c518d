#include "vm/stack/stack_guard.h"

#include "vm/stack/compiled_frame.h"
#include "vm/support/atomics.h"

namespace vm {

// A search of the stack reads the red zones that AddressSanitizer puts between variables, so its checks are off here.
[[gnu::no_sanitize_address]] uintptr_t StackGuard::wordAt(uintptr_t address) const {
  const bool isWord = stack_.contains(address) && address % sizeof(uintptr_t) == 0;
  return isWord ? *reinterpret_cast<const uintptr_t*>(address) : 0;
}

bool StackGuard::isIntactRun(uintptr_t exitSp) const {
  // A signal handler must be quick, so the check stops after this many valid return addresses, which cannot be chance.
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
