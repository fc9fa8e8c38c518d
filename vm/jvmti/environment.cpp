#include "vm/jvmti/environment.h"

#include "port/memory.h"
#include "vm/jvmti/registry.h"
#include "vm/known/known.h"

namespace vm::jvmti {
namespace {

constinit std::atomic<Environment*> firstEnvironment = nullptr;
constinit std::atomic<Stage> stage = Stage::OnLoad;
constinit port::Mutex changeLock{port::LockRank::ToolChanges};

// JVMTI had the versions 1.0 to 1.2. From 9 on, it has taken the number of the JDK's release.
bool isSupportedVersion(jint version) {
  const int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  const int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  if (major == 1) return minor <= 2;
  return major >= 9 && minor == 0 && (version & ~JVMTI_VERSION_MASK_MICRO) <= runningVersion();
}

}  // namespace

ThreadId idOfThread(Ref<Object> javaThread) { return known::Thread::tid.get(javaThread); }

Phase Environment::phase() const {
  switch (currentStage()) {
    case Stage::OnLoad:
      return Phase::OnLoad;
    case Stage::Primordial:
      return Phase::Primordial;
    case Stage::EarlyStart:
      return has(Capability::EarlyVmStart) ? Phase::Start : Phase::Primordial;
    case Stage::Start:
      return Phase::Start;
    case Stage::Live:
      return Phase::Live;
    default:
      return Phase::Dead;
  }
}

jint runningVersion() { return JVMTI_VERSION_INTERFACE_JVMTI | runningRelease.number << JVMTI_VERSION_SHIFT_MAJOR; }

jint makeEnvironment(void** result, jint version) {
  if (!isSupportedVersion(version)) return JNI_EVERSION;
  if (stage != Stage::OnLoad && (stage != Stage::Live || Thread::currentOrNull() == nullptr)) return JNI_EDETACHED;
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  auto* made = new Environment;
  made->functions = &registry().functions;
  made->version = version;
  const port::LockGuard guard(tablesLock);
  std::atomic<Environment*>* end = &firstEnvironment;
  while (*end != nullptr) end = &end->load()->next;
  *end = made;
  *result = static_cast<jvmtiEnv*>(made);
  return JNI_OK;
}

Environment* environmentOf(jvmtiEnv* env) {
  Environment* found = firstEnvironment;
  while (found != nullptr && found != env) found = found->next;
  return found == nullptr || found->isDisposed ? nullptr : found;
}

void forEachEnvironment(FunctionRef<void(Environment&)> visit) {
  for (Environment* env = firstEnvironment; env != nullptr; env = env->next) {
    if (!env->isDisposed) visit(*env);
  }
}

bool anyEnvironmentHas(Capability capability) {
  bool isHeld = false;
  forEachEnvironment([&](const Environment& env) { isHeld |= env.has(capability); });
  return isHeld;
}

Stage currentStage() { return stage; }

void enterStage(Stage next) { stage = next; }

Thread* callerOrNull() {
  Thread* thread = Thread::currentOrNull();
  const bool mayEnter = thread != nullptr && thread->safepoint.state == ThreadState::Safe &&
                        (thread->identity.internalName == nullptr || thread->tools.isAgentThread);
  return mayEnter ? thread : nullptr;
}

ChangeScope::ChangeScope() VM_THREAD_SAFETY(no_thread_safety_analysis) : thread_(callerOrNull()) {
  if (thread_ == nullptr) {
    changeLock.lock();
    return;
  }
  thread_->becomeRunning();  // a thread that is suspended already blocks here
  ++thread_->tools.suspensionDeferrals;
  const SafeRegion waiting(*thread_);
  changeLock.lock();
}

ChangeScope::~ChangeScope() VM_THREAD_SAFETY(no_thread_safety_analysis) {
  changeLock.unlock();
  if (thread_ == nullptr) return;
  --thread_->tools.suspensionDeferrals;
  thread_->becomeSafe();
}

}  // namespace vm::jvmti
