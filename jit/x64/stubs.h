// The hand-made code that joins compiled methods to the runtime.
#pragma once

#include <cstdint>
#include <span>

#include "jit/x64/registers.h"
#include "vm/stack/compiled_frame.h"

namespace vm {
struct Thread;
}

namespace jit {

// The argument registers on their way into or out of compiled code.
struct ArgumentRegisters {
  uint64_t general[8];
  uint64_t floating[8];
};

// A result as both kinds of register hold it.
struct CallResult {
  uint64_t bits;
  uint64_t threw;  // then `bits` is the compressed exception
};

// The length of a call instruction, such as the one with which invalidation overwrites the jump after a call.
constexpr uintptr_t kCallBytes = 5;

// It finds its arguments in `registers`, at kFirstSlowArgument and kSecondSlowArgument.
using SlowPathHandler = void (*)(vm::Thread& thread, vm::SavedRegisters& registers);

// What the stubs call.
struct RuntimeEntries {
  // `stack` is the arguments that found no register.
  CallResult (*interpret)(vm::Thread& thread, vm::Method& method, ArgumentRegisters& registers, const uint64_t* stack);
  const void* throwMissingInterface;  // a runtime function that takes the receiver
  SlowPathHandler slowPaths[static_cast<size_t>(SlowPath::kCount)];
};

struct Stubs {
  struct Entry {
    ArgumentRegisters registers;
    const void* code;
    vm::Method* method;
    const uint64_t* stack;
    uint64_t stackCount;
    uint64_t floatResult;
  };

  const void* interpret;  // the first in the code cache; also where a failed stack check goes
  CallResult (*enter)(vm::Thread* thread, Entry* entry);
  // Code for `enter`, which takes a number of bytes and a pointer. It makes that much room for frames, and calls the
  // slow path Thaw with the pointer, as the newest of those frames would.
  const void* thaw;
  const void* callRuntime;       // the function is in eax
  const void* missingInterface;  // laid out like a vm::Method, whose code calls throwMissingInterface
  const void* profileClass;      // the class in eax, the TypeProfile pushed
  // The source, the target (both less the array header) and more than 32 bytes are pushed.
  const void* copyBytes;
  const void* slowPaths[static_cast<size_t>(SlowPath::kCount)];

  [[nodiscard]] const void* operator[](SlowPath path) const { return slowPaths[static_cast<size_t>(path)]; }
};

// Compiled code uses AVX2, BMI2, FMA and their contemporaries.
bool isProcessorSupported();
// The code cache must be reserved. Returns the code that it has written.
std::span<const uint8_t> generateStubs(const RuntimeEntries& entries);
const Stubs& stubs();
// Overwrites the instructions at `returnAddress`, which follow a call, with a call of the deoptimiser.
void patchToDeoptimize(uint8_t* returnAddress);

}  // namespace jit
