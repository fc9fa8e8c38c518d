#include "jit/runtime/native_stub_cache.h"

#include "jit/runtime/entry_points.h"
#include "jit/x64/native_stubs.h"
#include "port/memory.h"
#include "vm/jni/native_call.h"

namespace jit {
namespace {

CallResult finishCall(vm::Thread& thread, uint64_t bits) {
  const vm::Slot result = vm::finishStubCall(thread, bits);
  return toCompiledResult(thread, thread.stack.frame->method->returnType, result);
}

constexpr NativeCallEntries kEntries{vm::lockForStubCall, finishCall};

// Returns null if the cache is full.
uint8_t* place(const char* name, const std::vector<uint8_t>& code) VM_REQUIRES(codeLock) {
  uint8_t* stub = vm::code_cache::placeStub(code.size());
  if (stub == nullptr) return nullptr;
  std::ranges::copy(code, stub);
  vm::code_cache::addStub({name, {stub, code.size()}});
  return stub;
}

}  // namespace

// A stub is cheap to make, so the first call from compiled code asks for it. A native method has no other use for its
// countdown, which here keeps it from asking at every call while the cache is full.
void NativeStubCache::install(vm::Method& method) {
  constexpr int32_t kCallsBetweenAttempts = 100'000;
  if (method.compiledEntry != stubs().interpret || !vm::mayUseStub(method) || --method.callCountdown >= 0) return;
  method.callCountdown = kCallsBetweenAttempts;
  const port::MemoryScope memory(port::MemoryCategory::Compiler);
  const vm::NativeSignature& signature = *method.jni.signature;
  const port::LockGuard guard(codeLock);
  const void*& stub = callStubs_[signature.key()];
  if (stub == nullptr) stub = place("native call stub", generateCallStub(signature, kEntries));
  if (stub != nullptr) vm::publish(method.compiledEntry, stub);
}

void* NativeStubCache::makeUpcall(vm::UpcallHandler handler, void* data) {
  const port::LockGuard guard(codeLock);
  if (upcallEntry_ == nullptr) upcallEntry_ = place("upcall entry", generateUpcallEntry());
  if (upcallEntry_ == nullptr) return nullptr;
  const std::vector<uint8_t> code = generateUpcallStub(upcallEntry_, handler, data);
  if (freeUpcalls_.empty()) return place("upcall stub", code);
  uint8_t* stub = freeUpcalls_.back();
  freeUpcalls_.pop_back();
  std::ranges::copy(code, stub);
  return stub;
}

void NativeStubCache::freeUpcall(void* stub) {
  const port::LockGuard guard(codeLock);
  freeUpcalls_.push_back(static_cast<uint8_t*>(stub));
}

}  // namespace jit
