// Keeps the stubs through which compiled code calls C functions, and C functions call Java.
//
// A call stub finds the function and the class in the Method that it is given, so all methods of one signature share
// it. It therefore outlives class unloading and RegisterNatives, and is never freed. An upcall stub is a few bytes,
// which are used again once its arena has closed.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "jit/runtime/installed_code.h"
#include "vm/code/native_signature.h"

namespace jit {

class NativeStubCache {
 public:
  // Points Method::compiledEntry to the stub for the method's signature, if it may have one. Reaches no safepoint.
  void install(vm::Method& method);

  void* makeUpcall(vm::UpcallHandler handler, void* data);  // null if the code cache is full
  void freeUpcall(void* stub);

 private:
  std::unordered_map<std::string, const void*> callStubs_ VM_GUARDED_BY(codeLock);  // by NativeSignature::key
  const void* upcallEntry_ VM_GUARDED_BY(codeLock) = nullptr;
  std::vector<uint8_t*> freeUpcalls_ VM_GUARDED_BY(codeLock);
};

}  // namespace jit
