// The JVM_* entry points that duplicate a native method which the VM binds itself. Java code calls the binding
// directly, but the JDK's libraries import these symbols, so they must exist. Each entry point forwards to the binding.
#include "vm/classes/loading.h"
#include "vm/jni/entry.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"

namespace vm::jni {
namespace {

struct Argument {
  Argument(jobject object) : type(Type::Reference), value{.l = object} {}
  Argument(jboolean flag) : type(Type::Boolean), value{.z = flag} {}
  Argument(jint number) : type(Type::Int), value{.i = number} {}
  Argument(jlong number) : type(Type::Long), value{.j = number} {}

  Type type;
  jvalue value;
};

// Calls the method of that name that the VM implements. The linear search is acceptable because Java code does not take
// this path.
Result<Slot> callBound(Thread& thread, const char* className, const char* name,
                       std::initializer_list<Argument> arguments, Type& resultType) {
  WorkScope scope(thread);
  Class* type = TRY(loadClass(thread, bootLoader(), intern(className)));
  TRY(initializeClass(thread, *type));
  std::vector<Slot> slots;
  for (const Argument& argument : arguments)
    slots.insert(slots.end(), slotsOf(argument.type), slotOf(argument.type, argument.value));
  for (Method& method : type->methods) {
    if (method.native == nullptr || !method.name->is(name) || method.argumentSlots != slots.size()) continue;
    resultType = method.returnType;
    return callWithSlots(thread, method, slots.data());
  }
  return raise(thread, errors::kUnsatisfiedLink, "the VM does not bind {}.{}", dotted(className), name);
}

// Converts to whatever the entry point returns.
struct Forwarded {
  template <typename T>
  operator T() const {
    return *reinterpret_cast<const T*>(&value);
  }
  jvalue value;
};

[[gnu::noinline, gnu::cold]] Forwarded forward(const char* className, const char* name,
                                               std::initializer_list<Argument> arguments = {}) {
  Transition transition(environmentOf(Thread::current()), name, {});
  Type type = Type::Void;
  Slot result = callBound(transition.thread(), className, name, arguments, type).value();
  return {valueOf(transition.thread(), type, result)};
}

constexpr jobject kUnusedReceiver = nullptr;
constexpr auto kAccessController = "java/security/AccessController";
constexpr auto kArray = "java/lang/reflect/Array";
constexpr auto kBootLoader = "jdk/internal/loader/BootLoader";
constexpr auto kClass = "java/lang/Class";
constexpr auto kElement = "java/lang/StackTraceElement";
constexpr auto kLoader = "java/lang/ClassLoader";
constexpr auto kModule = "java/lang/Module";
constexpr auto kPool = "jdk/internal/reflect/ConstantPool";
constexpr auto kReference = "java/lang/ref/Reference";
constexpr auto kReflection = "jdk/internal/reflect/Reflection";
constexpr auto kRuntime = "java/lang/Runtime";
constexpr auto kSystem = "java/lang/System";
constexpr auto kThread = "java/lang/Thread";
constexpr auto kVirtual = "java/lang/VirtualThread";
constexpr auto kVm = "jdk/internal/misc/VM";
constexpr auto kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";

using Env = JNIEnv*;
using Obj = jobject;

}  // namespace

#define OF_OBJECT(R, name, className, method) \
  R JVM_##name(Env, Obj object) { return forward(className, method, {object}); }
#define OF_NOTHING(R, name, className, method) \
  R JVM_##name() { return forward(className, method); }
#define OF_RUNTIME(R, name, method) \
  R JVM_##name() { return forward(kRuntime, method, {kUnusedReceiver}); }
#define OF_POOL(R, name)                                          \
  R JVM_ConstantPoolGet##name(Env, Obj self, Obj pool, jint at) { \
    return forward(kPool, "get" #name "0", {self, pool, at});     \
  }

// A table, one entry to a line. Unused trailing parameters are left out, which the calling convention allows.
// clang-format off
extern "C" {

OF_OBJECT(Obj, GetClassAnnotations, kClass, "getRawAnnotations")
OF_OBJECT(Obj, GetClassConstantPool, kClass, "getConstantPool")
OF_OBJECT(jint, GetClassFileVersion, kClass, "getClassFileVersion0")
OF_OBJECT(Obj, GetClassInterfaces, kClass, "getInterfaces0")
OF_OBJECT(jint, GetClassModifiers, kClass, "getModifiers")
OF_OBJECT(Obj, GetClassSignature, kClass, "getGenericSignature0")
OF_OBJECT(Obj, GetClassSigners, kClass, "getSigners")
OF_OBJECT(Obj, GetClassTypeAnnotations, kClass, "getRawTypeAnnotations")
OF_OBJECT(Obj, GetDeclaredClasses, kClass, "getDeclaredClasses0")
OF_OBJECT(Obj, GetDeclaringClass, kClass, "getDeclaringClass0")
OF_OBJECT(Obj, GetEnclosingMethodInfo, kClass, "getEnclosingMethod0")
OF_OBJECT(Obj, GetNestHost, kClass, "getNestHost0")
OF_OBJECT(Obj, GetNestMembers, kClass, "getNestMembers0")
OF_OBJECT(Obj, GetPermittedSubclasses, kClass, "getPermittedSubclasses0")
OF_OBJECT(Obj, GetProtectionDomain, kClass, "getProtectionDomain0")
OF_OBJECT(Obj, GetRecordComponents, kClass, "getRecordComponents0")
OF_OBJECT(Obj, GetSimpleBinaryName, kClass, "getSimpleBinaryName0")
OF_OBJECT(Obj, InitClassName, kClass, "initClassName")
OF_OBJECT(jboolean, IsArrayClass, kClass, "isArray")
OF_OBJECT(jboolean, IsHiddenClass, kClass, "isHidden")
OF_OBJECT(jboolean, IsPrimitiveClass, kClass, "isPrimitive")
OF_OBJECT(jboolean, IsRecord, kClass, "isRecord0")
Obj JVM_GetClassDeclaredConstructors(Env, Obj c, jboolean p) {
  return forward(kClass, "getDeclaredConstructors0", {c, p});
}
Obj JVM_GetClassDeclaredFields(Env, Obj c, jboolean p) { return forward(kClass, "getDeclaredFields0", {c, p}); }
Obj JVM_GetClassDeclaredMethods(Env, Obj c, jboolean p) { return forward(kClass, "getDeclaredMethods0", {c, p}); }
void JVM_SetClassSigners(Env, Obj type, Obj signers) { forward(kClass, "setSigners", {type, signers}); }
jboolean JVM_DesiredAssertionStatus(Env, Obj, Obj type) { return forward(kClass, "desiredAssertionStatus0", {type}); }

OF_NOTHING(Obj, AssertionStatusDirectives, kLoader, "retrieveDirectives")
OF_NOTHING(Obj, GetSystemPackages, kBootLoader, "getSystemPackageNames")
OF_OBJECT(Obj, GetSystemPackage, kBootLoader, "getSystemPackageLocation")
Obj JVM_FindLoadedClass(Env, Obj loader, Obj name) { return forward(kLoader, "findLoadedClass0", {loader, name}); }
void JVM_SetBootLoaderUnnamedModule(Env, Obj module) { forward(kBootLoader, "setBootLoaderUnnamedModule0", {module}); }

void JVM_AddModuleExports(Env, Obj from, Obj name, Obj to) { forward(kModule, "addExports0", {from, name, to}); }
void JVM_AddModuleExportsToAll(Env, Obj from, Obj name) { forward(kModule, "addExportsToAll0", {from, name}); }
void JVM_AddModuleExportsToAllUnnamed(Env, Obj from, Obj n) { forward(kModule, "addExportsToAllUnnamed0", {from, n}); }
void JVM_AddReadsModule(Env, Obj from, Obj to) { forward(kModule, "addReads0", {from, to}); }
void JVM_DefineModule(Env, Obj module, jboolean isOpen, Obj version, Obj location, Obj packages) {
  forward(kModule, "defineModule0", {module, isOpen, version, location, packages});
}

OF_NOTHING(Obj, GetCallerClass, kReflection, "getCallerClass")
OF_OBJECT(jint, GetClassAccessFlags, kReflection, "getClassAccessFlags")
OF_OBJECT(Obj, GetFieldTypeAnnotations, "java/lang/reflect/Field", "getTypeAnnotationBytes0")
OF_OBJECT(Obj, GetMethodParameters, "java/lang/reflect/Executable", "getParameters0")
OF_OBJECT(Obj, GetMethodTypeAnnotations, "java/lang/reflect/Executable", "getTypeAnnotationBytes0")
jboolean JVM_AreNestMates(Env, Obj first, Obj second) { return forward(kReflection, "areNestMates", {first, second}); }
Obj JVM_InvokeMethod(Env, Obj method, Obj receiver, Obj arguments) {
  return forward("jdk/internal/reflect/NativeMethodAccessorImpl", "invoke0", {method, receiver, arguments});
}
Obj JVM_NewInstanceFromConstructor(Env, Obj constructor, Obj arguments) {
  return forward("jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0", {constructor, arguments});
}

OF_OBJECT(jint, GetArrayLength, kArray, "getLength")
Obj JVM_GetArrayElement(Env, Obj array, jint index) { return forward(kArray, "get", {array, index}); }
void JVM_SetArrayElement(Env, Obj array, jint index, Obj value) { forward(kArray, "set", {array, index, value}); }
Obj JVM_NewArray(Env, Obj component, jint length) { return forward(kArray, "newArray", {component, length}); }
Obj JVM_NewMultiArray(Env, Obj element, Obj lengths) { return forward(kArray, "multiNewArray", {element, lengths}); }

jint JVM_ConstantPoolGetSize(Env, Obj self, Obj pool) { return forward(kPool, "getSize0", {self, pool}); }
OF_POOL(Obj, ClassAt)
OF_POOL(Obj, ClassAtIfLoaded)
OF_POOL(jint, ClassRefIndexAt)
OF_POOL(jdouble, DoubleAt)
OF_POOL(Obj, FieldAt)
OF_POOL(Obj, FieldAtIfLoaded)
OF_POOL(jfloat, FloatAt)
OF_POOL(jint, IntAt)
OF_POOL(jlong, LongAt)
OF_POOL(Obj, MemberRefInfoAt)
OF_POOL(Obj, MethodAt)
OF_POOL(Obj, MethodAtIfLoaded)
OF_POOL(jint, NameAndTypeRefIndexAt)
OF_POOL(Obj, NameAndTypeRefInfoAt)
OF_POOL(Obj, StringAt)
OF_POOL(jbyte, TagAt)
OF_POOL(Obj, UTF8At)

OF_NOTHING(Obj, GetInheritedAccessControlContext, kAccessController, "getInheritedAccessControlContext")
OF_NOTHING(Obj, GetStackAccessControlContext, kAccessController, "getStackAccessControlContext")
OF_NOTHING(Obj, LatestUserDefinedLoader, kVm, "latestUserDefinedLoader0")
OF_OBJECT(Obj, GetExtendedNPEMessage, "java/lang/NullPointerException", "getExtendedNPEMessage")
Obj JVM_GetClassContext() { return forward("java/lang/SecurityManager", "getClassContext", {kUnusedReceiver}); }
void JVM_FillInStackTrace(Env, Obj thrown) { forward("java/lang/Throwable", "fillInStackTrace", {thrown, 0}); }
void JVM_InitStackTraceElement(Env, Obj to, Obj frame) { forward(kElement, "initStackTraceElement", {to, frame}); }
void JVM_InitStackTraceElementArray(Env, Obj to, Obj from) { forward(kElement, "initStackTraceElements", {to, from}); }
void JVM_ExpandStackFrameInfo(Env, Obj frame) { forward("java/lang/StackFrameInfo", "expandStackFrameInfo", {frame}); }
void JVM_SetStackWalkContinuation(Env, Obj walker, jlong anchor, Obj frames, Obj continuation) {
  forward(kWalker, "setContinuation", {walker, anchor, frames, continuation});
}
Obj JVM_CallStackWalk(Env, Obj walker, jlong mode, jint skip, jint count, jint start, Obj frames) {
  return forward(kWalker, "callStackWalk", {walker, mode, skip, count, start, frames});
}
jint JVM_MoreStackWalk(Env, Obj walker, jlong mode, jlong anchor, jint count, jint start, Obj frames) {
  return forward(kWalker, "fetchStackFrames", {walker, mode, anchor, count, start, frames});
}

OF_NOTHING(Obj, CurrentThread, kThread, "currentThread")
OF_NOTHING(Obj, GetAllThreads, kThread, "getThreads")
Obj JVM_DumpThreads(Env, Obj, Obj threads) { return forward(kThread, "dumpThreads", {threads}); }
jboolean JVM_HoldsLock(Env, Obj, Obj object) { return forward(kThread, "holdsLock", {object}); }
void JVM_Interrupt(Env, Obj thread) { forward(kThread, "interrupt0", {thread}); }
void JVM_ResumeThread(Env, Obj thread) { forward(kThread, "resume0", {thread}); }
void JVM_SetNativeThreadName(Env, Obj thread, Obj name) { forward(kThread, "setNativeName", {thread, name}); }
void JVM_SetThreadPriority(Env, Obj thread, jint priority) { forward(kThread, "setPriority0", {thread, priority}); }
void JVM_Sleep(Env, Obj, jlong millis) { forward(kThread, "sleep", {millis}); }
void JVM_StartThread(Env, Obj thread) { forward(kThread, "start0", {thread}); }
void JVM_StopThread(Env, Obj thread, Obj thrown) { forward(kThread, "stop0", {thread, thrown}); }
void JVM_SuspendThread(Env, Obj thread) { forward(kThread, "suspend0", {thread}); }
void JVM_Yield() { forward(kThread, "yield"); }
OF_NOTHING(Obj, CurrentCarrierThread, kThread, "currentCarrierThread")
OF_NOTHING(Obj, FindScopedValueBindings, kThread, "findScopedValueBindings")
OF_NOTHING(jlong, GetNextThreadIdOffset, kThread, "getNextThreadIdOffset")
OF_NOTHING(Obj, ScopedValueCache, kThread, "scopedValueCache")
OF_OBJECT(Obj, GetStackTrace, kThread, "getStackTrace0")
void JVM_EnsureMaterializedForStackWalk_func() {}
void JVM_SetCurrentThread(Env, Obj carrier, Obj current) { forward(kThread, "setCurrentThread", {carrier, current}); }
void JVM_SetScopedValueCache(Env, Obj, Obj cache) { forward(kThread, "setScopedValueCache", {cache}); }
void JVM_SleepNanos(Env, Obj, jlong nanos) { forward(kThread, "sleepNanos0", {nanos}); }

OF_OBJECT(Obj, CreateThreadSnapshot, "jdk/internal/vm/ThreadSnapshot", "create")
OF_NOTHING(Obj, TakeVirtualThreadListToUnblock, kVirtual, "takeVirtualThreadListToUnblock")
void JVM_VirtualThreadStart(Env, Obj thread) { forward(kVirtual, "notifyJvmtiStart", {thread}); }
void JVM_VirtualThreadEnd(Env, Obj thread) { forward(kVirtual, "notifyJvmtiEnd", {thread}); }
void JVM_VirtualThreadMount(Env, Obj thread, jboolean hide) { forward(kVirtual, "notifyJvmtiMount", {thread, hide}); }
void JVM_VirtualThreadUnmount(Env, Obj self, jboolean hide) { forward(kVirtual, "notifyJvmtiUnmount", {self, hide}); }
void JVM_VirtualThreadHideFrames(Env, Obj t, jboolean hide) { forward(kVirtual, "notifyJvmtiHideFrames", {t, hide}); }
void JVM_VirtualThreadDisableSuspend(Env, Obj, jboolean on) { forward(kVirtual, "notifyJvmtiDisableSuspend", {on}); }
void JVM_VirtualThreadPinnedEvent(Env, Obj, Obj operation) { forward(kVirtual, "postPinnedEvent", {operation}); }

OF_NOTHING(Obj, GetAndClearReferencePendingList, kReference, "getAndClearReferencePendingList")
OF_NOTHING(jboolean, HasReferencePendingList, kReference, "hasReferencePendingList")
void JVM_WaitForReferencePendingList() { forward(kReference, "waitForReferencePendingList"); }
void JVM_ReferenceClear(Env, Obj reference) { forward(kReference, "clear0", {reference}); }
jboolean JVM_ReferenceRefersTo(Env, Obj reference, Obj to) { return forward(kReference, "refersTo0", {reference, to}); }
jboolean JVM_PhantomReferenceRefersTo(Env, Obj reference, Obj to) {
  return forward("java/lang/ref/PhantomReference", "refersTo0", {reference, to});
}

OF_RUNTIME(jint, ActiveProcessorCount, "availableProcessors")
OF_RUNTIME(jlong, FreeMemory, "freeMemory")
OF_RUNTIME(jlong, MaxMemory, "maxMemory")
OF_RUNTIME(jlong, TotalMemory, "totalMemory")
OF_NOTHING(Obj, GetProperties, "jdk/internal/util/SystemProps$Raw", "vmProperties")
OF_NOTHING(Obj, GetVmArguments, kVm, "getRuntimeArguments")
OF_OBJECT(jint, IHashCode, kSystem, "identityHashCode")
OF_OBJECT(Obj, InternString, "java/lang/String", "intern")
void JVM_GC() { forward(kRuntime, "gc", {kUnusedReceiver}); }
void JVM_BeforeHalt() { forward("java/lang/Shutdown", "beforeHalt"); }
void JVM_Halt(jint status) { forward("java/lang/Shutdown", "halt0", {status}); }
jlong JVM_GetNanoTimeAdjustment(Env, Obj, jlong seconds) { return forward(kVm, "getNanoTimeAdjustment", {seconds}); }
void JVM_ArrayCopy(Env, Obj, Obj source, jint from, Obj target, jint to, jint count) {
  forward(kSystem, "arraycopy", {source, from, target, to, count});
}

}
// clang-format on

}  // namespace vm::jni
