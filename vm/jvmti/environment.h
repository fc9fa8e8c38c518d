// A JVMTI environment is one agent's connection to the VM. Each call of GetEnv makes a new one, with its own
// capabilities, callbacks and enabled events. An environment is never freed, so it can be used without a lock.
#pragma once

#include <atomic>
#include <unordered_map>

#include "port/sync.h"
#include "vm/jvmti/specification.h"
#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm::jvmti {

// Thread.tid. State is kept by this id, because a virtual thread has no Thread, and its object moves.
using ThreadId = int64_t;
constexpr ThreadId kNoThread = 0;
ThreadId idOfThread(Ref<Object> javaThread);

// Guards the small tables of JVMTI. Take no other lock under it.
inline constinit port::Mutex tablesLock{port::LockRank::ToolTables};

struct Environment : jvmtiEnv {
  jint version = 0;  // that the agent asked for
  std::atomic<Environment*> next = nullptr;
  std::atomic<bool> isDisposed = false;
  std::atomic<const void*> localStorage = nullptr;

  std::atomic<CapabilitySet> capabilities = 0;
  // The specification fixes this when ClassFileLoadHook is first enabled, from the capabilities at that time.
  std::atomic<bool> isRetransformationIncapable = false;
  bool hasEnabledClassFileHook = false;

  std::atomic<void*> callbacks[kEventCount] = {};
  std::atomic<EventSet> eventsOfAllThreads = 0;
  std::unordered_map<ThreadId, EventSet> eventsOfThread VM_GUARDED_BY(tablesLock);
  std::atomic<EventSet> eventsOfSomeThread = 0;  // the union of eventsOfThread

  [[nodiscard]] bool has(Capability capability) const { return (bitOf(capability) & ~capabilities) == 0; }
  [[nodiscard]] void* callbackOf(jvmtiEvent event) const { return callbacks[event - kFirstEvent]; }
  // The start phase begins earlier for an environment that has Capability::EarlyVmStart.
  [[nodiscard]] Phase phase() const;
};

// Serves JNI's GetEnv.
jint makeEnvironment(void** result, jint version);
jint runningVersion();
// Null unless the agent has passed an environment that is still in use.
Environment* environmentOf(jvmtiEnv* env);
// In the order of their creation, without those that are disposed. The visitor may do anything.
void forEachEnvironment(FunctionRef<void(Environment&)> visit);
bool anyEnvironmentHas(Capability capability);

// The steps of the VM's life. The specification's start phase begins at EarlyStart or at Start.
enum class Stage : uint8_t { OnLoad, Primordial, EarlyStart, Start, Live, Dead };
Stage currentStage();
void enterStage(Stage stage);

// The calling thread, if it may enter the VM. It is null during Agent_OnLoad, on a thread that is not attached, and in
// the callbacks that run while the world is stopped.
Thread* callerOrNull();

// Serialises changes to capabilities and enabled events, together with what the parts do in answer. The caller is
// Running inside the scope. It may stop the world, but must not run Java code. It is not suspended meanwhile, since the
// agent that suspends it would then wait for ever to make a change of its own.
class ChangeScope {
 public:
  ChangeScope();
  ~ChangeScope();
  ChangeScope(const ChangeScope&) = delete;
  ChangeScope& operator=(const ChangeScope&) = delete;

  [[nodiscard]] Thread* thread() const { return thread_; }  // as callerOrNull gave it

 private:
  Thread* thread_;
};

}  // namespace vm::jvmti
