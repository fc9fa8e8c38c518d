// JNI's invocation interface: the JavaVM, and threads that native code attaches.
#include "port/signals.h"
#include "port/thread_exit.h"
#include "vm/calls/work_scope.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/jdk/threads/shutdown.h"
#include "vm/jni/environment.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/strings.h"
#include "vm/threads/teardown.h"

namespace vm::jni {
namespace {

// These bits of GetEnv's version argument say which interface the caller wants.
constexpr jint kInterfaceMask = 0x7000'0000;
constexpr jint kJvmtiInterface = 0x3000'0000;

jint (*makeToolEnvironment)(void** env, jint version) = nullptr;

Result<std::string> nextThreadName(Thread& thread) {
  if (known::Thread::genThreadName.exists())
    return toModifiedUtf8(TRY(known::Thread::genThreadName.call<Ref<Object>>(thread)));
  return "Thread-" + std::to_string(TRY(known::Thread::nextThreadNum.call<int32_t>(thread)));
}

jint getEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (isVmDestroyed()) return JNI_EDETACHED;
  if ((version & kInterfaceMask) == kJvmtiInterface) return makeToolEnvironment(env, version);
  Thread* thread = Thread::currentOrNull();
  // An internal thread, such as a thread that an agent has bound, has no java.lang.Thread and so counts as detached.
  // The exception is the thread that calls agents' callbacks for deferred events.
  if (thread == nullptr || (thread->identity.internalName != nullptr && !thread->tools.isAgentThread))
    return JNI_EDETACHED;
  if (!isSupportedVersion(version)) return JNI_EVERSION;
  *env = environmentOf(*thread);
  return JNI_OK;
}

template <bool IsDaemon>
jint attach(JavaVM* vm, void** env, void* untypedArguments) {
  if (isVmDestroyed()) return JNI_ERR;
  if (Thread::currentOrNull() != nullptr) return getEnv(vm, env, JNI_VERSION_10);
  Thread* thread = newThread(theVm.settings.stackBytes);
  if (thread == nullptr) return JNI_ENOMEM;
  adoptThread(*thread);
  JNIEnv* environment = environmentOf(*thread);
  thread->jni.state->wasAttached = true;

  JavaVMAttachArgs arguments{};
  const auto* given = static_cast<JavaVMAttachArgs*>(untypedArguments);
  if (given != nullptr && isSupportedVersion(given->version)) arguments = *given;
  std::string name = arguments.name != nullptr ? arguments.name : nextThreadName(*thread).value();
  if (thread->hasException() || attachJavaThread(*thread, handleOf(arguments.group), name, IsDaemon).failed()) {
    thread->takeException();
    deleteThread(*thread);
    return JNI_ERR;
  }
  thread->becomeSafe();
  *env = environment;
  return JNI_OK;
}

bool isInJavaCall(const Thread& thread) {
  return thread.jni.state == nullptr || !thread.jni.state->wasAttached ||
         thread.stack.frame != thread.stack.oldestFrame;
}

jint detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr || isVmDestroyed()) return JNI_OK;
  // JNI forbids a thread to detach while it has Java frames.
  if (isInJavaCall(*thread)) return JNI_ERR;
  // Detaching runs Java code. A library often detaches a thread as it exits, when its signal stack may have gone.
  port::ensureSignalStack();
  thread->becomeRunning();
  endJavaThread(*thread);
  deleteThread(*thread);
  return JNI_OK;
}

jint destroy(JavaVM* vm) {
  constexpr jint kFirstToRefuseJavaFrames = 19 << 16;
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  const bool wasAttached = Thread::currentOrNull() != nullptr;
  void* env = nullptr;
  if (attach<false>(vm, &env, &arguments) != JNI_OK) return JNI_ERR;
  Thread& thread = Thread::current();
  if (isSupportedVersion(kFirstToRefuseJavaFrames) && isInJavaCall(thread)) return JNI_ERR;
  {
    const RunningRegion running(thread);
    const WorkScope scope(thread);
    if (destroyVm(thread)) return JNI_OK;
  }
  if (!wasAttached) detach(vm);
  return JNI_ERR;
}

}  // namespace

Thread* attachUntilThreadEnds() {
  static const port::ThreadExitAction kDetach([](void* /*env*/) { detach(nullptr); });
  void* env = nullptr;
  if (attach<true>(nullptr, &env, nullptr) != JNI_OK) return nullptr;
  kDetach.scheduleForThisThread(env);
  return &Thread::current();
}

void serveToolInterface(jint (*makeEnvironment)(void**, jint)) { makeToolEnvironment = makeEnvironment; }

JavaVM* javaVm() {
  static const JNIInvokeInterface_ kTable = {.DestroyJavaVM = destroy,
                                             .AttachCurrentThread = attach<false>,
                                             .DetachCurrentThread = detach,
                                             .GetEnv = getEnv,
                                             .AttachCurrentThreadAsDaemon = attach<true>};
  static JavaVM vm{&kTable};
  return &vm;
}

}  // namespace vm::jni

// JNI 1.1 had another form of these arguments. Its callers are told of the first version that has today's form.
jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  jint& version = static_cast<JavaVMInitArgs*>(arguments)->version;
  if (version != JNI_VERSION_1_1) return vm::jni::isSupportedVersion(version) ? JNI_OK : JNI_ERR;
  version = JNI_VERSION_1_2;
  return JNI_ERR;
}

jint JNI_CreateJavaVM(JavaVM** /*vm*/, void** /*env*/, void* /*arguments*/) {
  return vm::isVmDestroyed() ? JNI_ERR : JNI_EEXIST;
}

jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const jsize alive = vm::isVmDestroyed() ? 0 : 1;
  if (capacity > 0 && alive > 0) *vms = vm::jni::javaVm();
  if (count != nullptr) *count = alive;
  return JNI_OK;
}
