// JVMTI is made of parts, one for each subject, which parts.def lists. A part enters its functions and capabilities in
// the registry, and says what it wants to be told. The registry is filled when the first environment is made, so a run
// without an agent pays nothing.
//
//   void addSourceFunctions(Registry& registry) {
//     registry.offer(Capability::GetSourceFileName);
//     JVMTI_ENTRY(registry, GetSourceFileName, getSourceFileName, kStartOrLive, Capability::GetSourceFileName);
//   }
#pragma once

#include <vector>

#include "vm/jvmti/environment.h"

namespace vm::jvmti {

// A Reaction runs in a ChangeScope, and gets its thread. That is null during Agent_OnLoad, when there is no heap yet
// and no class, and for a caller that is not attached.
using Reaction = void (*)(Thread* thread);

struct Offer {
  // The capability can be had only if some environment takes it during Agent_OnLoad.
  bool needsOnLoad = false;
  // Only one environment at a time may have it.
  bool isSolo = false;
  // Runs once, before the first environment gets it.
  Reaction onFirstAcquired = nullptr;
};

// The description of a function that the specification lacks, for GetExtensionFunctions.
struct ExtensionFunction {
  const char* id;
  const char* description;
  jvmtiExtensionFunction function;
  std::vector<jvmtiParamInfo> parameters;
  // The enum has no name of its own, so g++ and clang would describe a vector of it differently in the DDR blob.
  std::vector<std::underlying_type_t<jvmtiError>> errors;
};

inline jvmtiParamInfo parameter(const char* name, jvmtiParamKind kind, jvmtiParamTypes type) {
  return {const_cast<char*>(name), kind, type, JNI_FALSE};
}

// An agent calls it with variable arguments, which travel just as fixed ones do if they are integers or pointers.
template <typename... Args>
jvmtiExtensionFunction asExtension(jvmtiError (*function)(jvmtiEnv*, Args...)) {
  return reinterpret_cast<jvmtiExtensionFunction>(reinterpret_cast<void*>(function));
}

struct Registry {
  struct EventReaction {
    EventSet events;
    Reaction react;
  };

  Functions functions{};
  CapabilitySet offered = 0;
  Offer offers[static_cast<size_t>(Capability::None)];
  std::vector<ExtensionFunction> extensions;
  std::vector<EventReaction> eventReactions;
  // These run in a ChangeScope, once the environment has lost its events and capabilities.
  std::vector<void (*)(Environment& env, Thread* thread)> onDisposed;
  // These run on a platform or virtual thread after its last event, to drop what a part keeps for it.
  std::vector<void (*)(ThreadId id)> onThreadEnded;

  void offer(Capability capability, Offer terms = {}) {
    offered |= bitOf(capability);
    offers[static_cast<size_t>(capability)] = terms;
  }
  // `react` runs after each change to who wants any of these events, or on which threads. See events.h for the queries.
  void onEventsChanged(EventSet events, Reaction react) { eventReactions.push_back({events, react}); }
};

const Registry& registry();

#define JVMTI_PART(add) void add(Registry& registry);
#include "vm/jvmti/parts.def"

}  // namespace vm::jvmti
