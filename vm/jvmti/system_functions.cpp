// The functions that concern the process as a whole: properties, clocks, logs, the JNI function table and error names.
#include <algorithm>

#include "port/thread.h"
#include "port/time.h"
#include "vm/jni/environment.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/thread_view.h"
#include "vm/logging/logging.h"
#include "vm/runtime/process.h"
#include "vm/threads/thread_object.h"

namespace vm::jvmti {
namespace {

// These are the VM's own properties and those of the command line. System.getProperties has more, and may have changed.
// The list changes only during Agent_OnLoad, so it needs no lock.
jvmtiError getProperties(Environment& /*env*/, jint& count, char**& result) {
  std::vector<char*> names;
  for (const Property& property : process.properties) {
    if (process.property(property.name) == &property.value) names.push_back(copyString(property.name));
  }
  giveArray(count, result, names);
  return JVMTI_ERROR_NONE;
}

jvmtiError getProperty(Environment& /*env*/, std::string_view name, char*& result) {
  const std::string* value = process.property(name);
  if (value == nullptr) return JVMTI_ERROR_NOT_AVAILABLE;
  result = copyString(*value);
  return JVMTI_ERROR_NONE;
}

// A null value only asks whether the property could be set.
jvmtiError setProperty(Environment& /*env*/, std::string_view name, const char* value) {
  if (process.property(name) == nullptr || (isReservedProperty(name) && name != "java.vm.info"))
    return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) process.properties.push_back({std::string(name), value});
  return JVMTI_ERROR_NONE;
}

template <jvmtiTimerKind Kind>
jvmtiError getTimerInfo(Environment& /*env*/, jvmtiTimerInfo& info) {
  info = {.max_value = -1, .kind = Kind};  // all 64 bits are used
  return JVMTI_ERROR_NONE;
}

jvmtiError getTime(Environment& /*env*/, jlong& nanos) {
  nanos = port::monotonicNanos();
  return JVMTI_ERROR_NONE;
}

jvmtiError getCurrentCpuTime(Environment& /*env*/, jlong& nanos) {
  const Thread* thread = callerOrNull();
  if (thread != nullptr && thread->carriesVirtualThread()) return kUnsupportedOperation;
  nanos = port::threadCpuNanos(port::currentThreadId());
  return JVMTI_ERROR_NONE;
}

jvmtiError getCpuTime(Call& /*call*/, ThreadOrCurrent target, jlong& nanos) {
  if (isVirtualThread(target)) return kUnsupportedOperation;
  const bool isAlive = withThreadOf(target, [&](const Thread& runner) {
    nanos = runner.identity.osId == 0 ? 0 : port::threadCpuNanos(runner.identity.osId);
  });
  return isAlive ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

jvmtiError getProcessors(Environment& /*env*/, jint& count) {
  count = static_cast<jint>(process.currentProcessors());
  return JVMTI_ERROR_NONE;
}

// The VM has no log for JVMTI_VERBOSE_OTHER.
jvmtiError setVerbose(Environment& /*env*/, jvmtiVerboseFlag flag, jboolean isOn) {
  if (flag == JVMTI_VERBOSE_CLASS) logging::setVerbose(logging::Subject::Classes, isOn != JNI_FALSE);
  if (flag == JVMTI_VERBOSE_JNI) logging::setVerbose(logging::Subject::Natives, isOn != JNI_FALSE);
  if (flag == JVMTI_VERBOSE_GC) logging::setVerbose(logging::Subject::Collections, isOn != JNI_FALSE);
  const bool isKnown = flag == JVMTI_VERBOSE_CLASS || flag == JVMTI_VERBOSE_GC || flag == JVMTI_VERBOSE_JNI ||
                       flag == JVMTI_VERBOSE_OTHER;
  return isKnown ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

// An agent's table ends where that of the running release does.
std::span<void*> jniFunctions() {
  const size_t missing = !jni::isSupportedVersion(21 << 16) ? 2 : !jni::isSupportedVersion(24 << 16) ? 1 : 0;
  return {reinterpret_cast<void**>(&jni::functionTable()), sizeof(jni::FunctionTable) / sizeof(void*) - missing};
}

jvmtiError getJniFunctions(Call& /*call*/, jniNativeInterface*& table) {
  table = allocateArray<jni::FunctionTable>(1);
  std::ranges::copy(jniFunctions(), reinterpret_cast<void**>(table));
  return JVMTI_ERROR_NONE;
}

// Other threads may be calling through the table, so each pointer is replaced whole.
jvmtiError setJniFunctions(Call& /*call*/, const jniNativeInterface& table) {
  void* const* replacement = reinterpret_cast<void* const*>(&table);
  for (void*& function : jniFunctions()) publish(function, *replacement++);
  return JVMTI_ERROR_NONE;
}

jvmtiError getErrorName(Environment& /*env*/, jvmtiError error, char*& name) {
  constexpr std::pair<jvmtiError, const char*> kNames[] = {
      {kUnsupportedOperation, "JVMTI_ERROR_UNSUPPORTED_OPERATION"},
#define ERROR(name) {JVMTI_ERROR_##name, "JVMTI_ERROR_" #name},
#include "vm/jvmti/errors.def"
  };
  for (const auto& [known, text] : kNames) {
    if (known != error) continue;
    name = copyString(text);
    return JVMTI_ERROR_NONE;
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

}  // namespace

void addSystemFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, GetSystemProperties, getProperties, kOnLoadOrLive);
  JVMTI_ENTRY(registry, GetSystemProperty, getProperty, kOnLoad | kStartOrLive);
  JVMTI_ENTRY(registry, SetSystemProperty, setProperty, kOnLoad);

  constexpr Capability kOwnTime = Capability::GetCurrentThreadCpuTime;
  constexpr Capability kAnyTime = Capability::GetThreadCpuTime;
  registry.offer(kOwnTime);
  registry.offer(kAnyTime);
  JVMTI_ENTRY(registry, GetCurrentThreadCpuTimerInfo, getTimerInfo<JVMTI_TIMER_TOTAL_CPU>, kStartOrLive, kOwnTime);
  JVMTI_ENTRY(registry, GetCurrentThreadCpuTime, getCurrentCpuTime, kStartOrLive, kOwnTime);
  JVMTI_ENTRY(registry, GetThreadCpuTimerInfo, getTimerInfo<JVMTI_TIMER_TOTAL_CPU>, kLive, kAnyTime);
  JVMTI_ENTRY(registry, GetThreadCpuTime, getCpuTime, kLive, kAnyTime);
  JVMTI_ENTRY(registry, GetTimerInfo, getTimerInfo<JVMTI_TIMER_ELAPSED>, kAnyPhase);
  JVMTI_ENTRY(registry, GetTime, getTime, kAnyPhase);
  JVMTI_ENTRY(registry, GetAvailableProcessors, getProcessors, kAnyPhase);

  JVMTI_ENTRY(registry, SetVerboseFlag, setVerbose, kAnyPhase);
  JVMTI_ENTRY(registry, GetJNIFunctionTable, getJniFunctions, kStartOrLive);
  JVMTI_ENTRY(registry, SetJNIFunctionTable, setJniFunctions, kStartOrLive);
  JVMTI_ENTRY(registry, GetErrorName, getErrorName, kAnyPhase);
}

}  // namespace vm::jvmti
