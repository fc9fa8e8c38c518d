// The constants of the JVMTI specification, in the forms that the VM uses. The VM may be built with the jvmti.h of any
// release and run on any other, so this file declares what the releases after 17 have added.
#pragma once

#include <jvmti.h>

#include <cstdint>

namespace vm::jvmti {

// In the order of the bits of jvmtiCapabilities. Each name is the specification's, without "can" or "can generate".
enum class Capability : uint8_t {
  TagObjects,
  FieldModificationEvents,
  FieldAccessEvents,
  GetBytecodes,
  GetSyntheticAttribute,
  GetOwnedMonitorInfo,
  GetCurrentContendedMonitor,
  GetMonitorInfo,
  PopFrame,
  RedefineClasses,
  SignalThread,
  GetSourceFileName,
  GetLineNumbers,
  GetSourceDebugExtension,
  AccessLocalVariables,
  MaintainOriginalMethodOrder,
  SingleStepEvents,
  ExceptionEvents,
  FramePopEvents,
  BreakpointEvents,
  Suspend,
  RedefineAnyClass,
  GetCurrentThreadCpuTime,
  GetThreadCpuTime,
  MethodEntryEvents,
  MethodExitEvents,
  AllClassHookEvents,
  CompiledMethodLoadEvents,
  MonitorEvents,
  VmObjectAllocEvents,
  NativeMethodBindEvents,
  GarbageCollectionEvents,
  ObjectFreeEvents,
  ForceEarlyReturn,
  GetOwnedMonitorStackDepthInfo,
  GetConstantPool,
  SetNativeMethodPrefix,
  RetransformClasses,
  RetransformAnyClass,
  ResourceExhaustionHeapEvents,
  ResourceExhaustionThreadsEvents,
  EarlyVmStart,
  EarlyClassHookEvents,
  SampledObjectAllocEvents,
  SupportVirtualThreads,
  None,  // for a function or event that needs no capability
};

using CapabilitySet = uint64_t;  // has the layout of the first half of a jvmtiCapabilities
constexpr CapabilitySet bitOf(Capability capability) {
  return capability == Capability::None ? 0 : CapabilitySet{1} << static_cast<int>(capability);
}

enum class Phase : uint8_t { OnLoad, Primordial, Start, Live, Dead };

using PhaseSet = uint8_t;
constexpr PhaseSet bitOf(Phase phase) { return 1 << static_cast<int>(phase); }
constexpr PhaseSet kOnLoad = bitOf(Phase::OnLoad);
constexpr PhaseSet kLive = bitOf(Phase::Live);
constexpr PhaseSet kOnLoadOrLive = kOnLoad | kLive;
constexpr PhaseSet kStartOrLive = bitOf(Phase::Start) | kLive;
constexpr PhaseSet kPrimordialToLive = bitOf(Phase::Primordial) | kStartOrLive;
constexpr PhaseSet kAnyPhase = kOnLoad | kPrimordialToLive | bitOf(Phase::Dead);

// The first three are extension events. Agents ask for their numbers, which are the same as on HotSpot.
constexpr auto kVirtualThreadUnmount = static_cast<jvmtiEvent>(47);
constexpr auto kVirtualThreadMount = static_cast<jvmtiEvent>(48);
constexpr auto kClassUnload = static_cast<jvmtiEvent>(49);
constexpr auto kVirtualThreadStart = static_cast<jvmtiEvent>(87);
constexpr auto kVirtualThreadEnd = static_cast<jvmtiEvent>(88);
constexpr int kFirstEvent = kVirtualThreadUnmount;
constexpr int kEventCount = kVirtualThreadEnd - kFirstEvent + 1;

using EventSet = uint64_t;
constexpr EventSet bitOf(jvmtiEvent event) { return EventSet{1} << (event - kFirstEvent); }

constexpr auto kUnsupportedOperation = static_cast<jvmtiError>(73);

// The function table. The functions that 17 lacks fill slots that it reserves.
struct Functions : jvmtiInterface_1_ {
  auto& clearAllFramePops() { return slot<jvmtiError(jvmtiEnv*, jthread)>(67); }
  auto& suspendAllVirtualThreads() { return slot<jvmtiError(jvmtiEnv*, jint, const jthread*)>(118); }
  auto& resumeAllVirtualThreads() { return slot<jvmtiError(jvmtiEnv*, jint, const jthread*)>(119); }

  // The specification numbers the functions from 1.
  template <typename Signature>
  Signature*& slot(int number) {
    return reinterpret_cast<Signature**>(this)[number - 1];
  }
};

}  // namespace vm::jvmti

// Returns from the enclosing function if the expression is an error.
#define JVMTI_TRY(...)                                                                   \
  do {                                                                                   \
    if (const jvmtiError tried = (__VA_ARGS__); tried != JVMTI_ERROR_NONE) return tried; \
  } while (false)
