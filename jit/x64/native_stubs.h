// Generates the stubs between compiled code and C functions, for both JNI and the foreign function API. The code may be
// copied to any address.
#pragma once

#include <vector>

#include "jit/x64/stubs.h"
#include "vm/code/native_signature.h"

namespace jit {

// What a call stub leaves to the runtime. For both, the native method's record is the newest.
struct NativeCallEntries {
  void (*lock)(vm::Thread& thread);  // takes the lock of a synchronized method
  // Ends a call that needs more than the stub does itself. `bits` is the result as the C function returned it.
  CallResult (*finish)(vm::Thread& thread, uint64_t bits);
};

// Code that serves as Method::compiledEntry for the native methods of this signature.
std::vector<uint8_t> generateCallStub(const vm::NativeSignature& signature, const NativeCallEntries& entries);

// The code that all upcall stubs share.
std::vector<uint8_t> generateUpcallEntry();
// A C function that goes through `entry` to the handler. Its size is always the same.
std::vector<uint8_t> generateUpcallStub(const void* entry, vm::UpcallHandler handler, void* data);

}  // namespace jit
