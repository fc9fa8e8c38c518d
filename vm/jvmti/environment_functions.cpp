// The functions that concern an environment itself: its version, phase, storage and memory, and its disposal.
#include "port/memory.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/events.h"

namespace vm::jvmti {
namespace {

jvmtiError allocate(Environment& /*env*/, jlong bytes, unsigned char*& block) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  block = bytes == 0 ? nullptr : static_cast<unsigned char*>(port::allocate(bytes, port::MemoryCategory::Tools));
  return block == nullptr && bytes != 0 ? JVMTI_ERROR_OUT_OF_MEMORY : JVMTI_ERROR_NONE;
}

jvmtiError deallocate(Environment& /*env*/, unsigned char* block) {
  freeResult(block);
  return JVMTI_ERROR_NONE;
}

jvmtiError getPhase(Environment& env, jvmtiPhase& phase) {
  constexpr jvmtiPhase kPhases[] = {JVMTI_PHASE_ONLOAD, JVMTI_PHASE_PRIMORDIAL, JVMTI_PHASE_START, JVMTI_PHASE_LIVE,
                                    JVMTI_PHASE_DEAD};
  phase = kPhases[static_cast<size_t>(env.phase())];
  return JVMTI_ERROR_NONE;
}

jvmtiError getVersionNumber(Environment& /*env*/, jint& version) {
  version = runningVersion();
  return JVMTI_ERROR_NONE;
}

jvmtiError getLocalStorage(Environment& env, void*& data) {
  data = const_cast<void*>(env.localStorage.load());
  return JVMTI_ERROR_NONE;
}

jvmtiError setLocalStorage(Environment& env, const void* data) {
  env.localStorage = data;
  return JVMTI_ERROR_NONE;
}

jvmtiError getLocationFormat(Environment& /*env*/, jvmtiJlocationFormat& format) {
  format = JVMTI_JLOCATION_JVMBCI;
  return JVMTI_ERROR_NONE;
}

jvmtiError dispose(Environment& env) {
  const ChangeScope change;
  if (env.isDisposed.exchange(true)) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  env.capabilities = 0;
  dropEventsOf(env, change);
  for (auto forget : registry().onDisposed) forget(env, change.thread());
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addEnvironmentFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, Allocate, allocate, kAnyPhase);
  JVMTI_ENTRY(registry, Deallocate, deallocate, kAnyPhase);
  JVMTI_ENTRY(registry, GetPhase, getPhase, kAnyPhase);
  JVMTI_ENTRY(registry, GetVersionNumber, getVersionNumber, kAnyPhase);
  JVMTI_ENTRY(registry, GetEnvironmentLocalStorage, getLocalStorage, kAnyPhase);
  JVMTI_ENTRY(registry, SetEnvironmentLocalStorage, setLocalStorage, kAnyPhase);
  JVMTI_ENTRY(registry, GetJLocationFormat, getLocationFormat, kAnyPhase);
  JVMTI_ENTRY(registry, DisposeEnvironment, dispose, kAnyPhase);
}

}  // namespace vm::jvmti
