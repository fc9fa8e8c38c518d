// The JVM_* entry points that the JDK's native libraries call from their own C code. Unused trailing parameters are
// left out, which the calling convention allows.
#include <cstdarg>
#include <cstdio>

#include "gc/heap.h"
#include "port/file.h"
#include "port/library.h"
#include "port/signals.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/classes/definition.h"
#include "vm/classes/loading.h"
#include "vm/classes/package_access.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/jdk/threads/signals.h"
#include "vm/jni/entry.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm::jni {
namespace {

KeptSymbol symbolOrNull(const char* name) { return name == nullptr ? KeptSymbol() : KeptSymbol(name); }

Bytes bytesOf(const jbyte* bytes, jsize length) {
  return {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
}

Result<Class*> defineWithSource(Thread& thread, const char* name, Handle<Object> loader, const jbyte* bytes,
                                jsize length, Handle<Object> domain, const char* source) {
  const KeptSymbol symbol = symbolOrNull(name);
  return defineClass(thread, {&loaderOf(loader), symbol, bytesOf(bytes, length), domain,
                              source == nullptr ? "__JVM_DefineClass__" : source});
}

Result<Class*> defineForLookup(Thread& thread, Class& lookup, const char* name, const jbyte* bytes, jsize length,
                               Handle<Object> domain, jboolean initialize, jint flags, Handle<Object> classData) {
  // The bits of `flags`, as MethodHandleNatives.Constants defines them.
  constexpr jint kNestmate = 1;
  constexpr jint kHidden = 2;
  constexpr jint kStrong = 4;
  const KeptSymbol symbol = symbolOrNull(name);
  std::string source = lookup.externalName();
  Class* type = TRY(defineClass(
      thread, {lookup.loader, symbol, bytesOf(bytes, length), domain, source.c_str(), (flags & kHidden) != 0,
               (flags & (kHidden | kStrong)) == kHidden, (flags & kNestmate) != 0 ? &lookup : nullptr, classData}));
  TRY(initialize ? initializeClass(thread, *type) : linkClass(thread, *type));
  return type;
}

// Implements Class.forName.
Result<Class*> findForCaller(Thread& thread, const char* name, jboolean initialize, Handle<Object> loader,
                             Handle<Object> caller) {
  TRY(checkClassNameLength(thread, name, errors::kClassNotFound));
  const KeptSymbol symbol(name);
  Class* type = TRY(findClass(thread, loaderOf(loader), symbol));
  if (caller && classOf(caller).loader->host == &loaderOf(loader)) {
    TRY(giveClass(thread, classOf(caller), *type));
  } else if (caller) {
    TRY(checkPackageAccess(thread, loaderOf(loader), thread.hold(protectionDomainOf(caller)), *type));
  }
  if (initialize) TRY(initializeClass(thread, *type));
  return type;
}

Result<Class*> findInBootLoader(Thread& thread, const char* name) {
  if (name == nullptr || std::string_view(name).size() > Symbol::kMaxLength) return nullptr;
  return findBootClass(thread, KeptSymbol(name));
}

Result<Class*> findPrimitive(Thread& thread, const char* name) {
  for (Type type : kPrimitiveTypes) {
    if (keywordOf(type) == name) return &primitiveClass(type);
  }
  return raiseMessage(thread, errors::kClassNotFound, name);
}

// `code` is an operand of the newarray instruction (JVMS 6.5).
Type typeOfCode(int code) {
  constexpr int kBooleanCode = 4;  // T_BOOLEAN, the lowest code
  return static_cast<Type>("ZCFDBSIJ"[code - kBooleanCode]);
}

Result<jvalue> getPrimitiveElement(Thread& thread, Handle<Object> array, jint index, jint code) {
  return valueOf(thread, typeOfCode(code), TRY(getWidenedElement(thread, array, index, typeOfCode(code))));
}

Result<> setPrimitiveElement(Thread& thread, Handle<Object> array, jint index, jvalue value, unsigned char code) {
  return setWidenedElement(thread, array, index, typeOfCode(code), slotOf(typeOfCode(code), value));
}

Result<> raiseUnsatisfiedLink(Thread& thread, const char* path, const char* cause) {
  return raise(thread, errors::kUnsatisfiedLink, "{}: {}", path, cause);
}

Result<> raiseUnsupported(Thread& thread, const char* feature) {
  return raise(thread, errors::kUnsupportedOperation, "{} is not supported by this VM", feature);
}

Result<Ref<Object>> addAgentProperties(Thread& thread, Handle<Object> properties) {
  std::string arguments;
  for (const std::string& argument : process.vmArguments) arguments += (arguments.empty() ? "" : " ") + argument;
  for (const Property& property : {Property{"sun.java.command", process.command}, Property{"sun.jvm.args", arguments},
                                   Property{"sun.jvm.flags", ""}}) {
    Handle<Object> name = thread.hold(TRY(newString(thread, property.name)));
    Handle<Object> value = thread.hold(TRY(newString(thread, property.value)));
    TRY(known::Properties::setProperty.callVirtual(thread, properties, name, value));
  }
  return properties.get();
}

}  // namespace

extern "C" {

jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length,
                                 jobject domain, const char* source) {
  return enter<jclass, defineWithSource>(env, __func__, name, loader, bytes, length, domain, source);
}

jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name, const jbyte* bytes, jsize length,
                             jobject domain, jboolean initialize, jint flags, jobject classData) {
  return enter<jclass, defineForLookup>(env, __func__, lookup, name, bytes, length, domain, initialize, flags,
                                        classData);
}

jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initialize, jobject loader, jobject caller) {
  return enter<jclass, findForCaller>(env, __func__, name, initialize, loader, caller);
}

jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return enter<jclass, findInBootLoader>(env, __func__, name);
}

jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return enter<jclass, findPrimitive>(env, __func__, name);
}

jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jint code) {
  return enter<jvalue, getPrimitiveElement>(env, __func__, array, index, code);
}

void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jvalue value, unsigned char code) {
  enter<void, setPrimitiveElement>(env, __func__, array, index, value, code);
}

void* JVM_LoadLibrary(const char* path, jboolean throwsOnFailure) {
  const OrProblem<port::LibraryHandle> library = port::openLibrary(path);
  if (!library.failed()) return *library;
  if (throwsOnFailure) {
    enter<void, raiseUnsatisfiedLink>(environmentOf(Thread::current()), __func__, path,
                                      library.problem().text().c_str());
  }
  return nullptr;
}

// libjimage needs it for a compressed image.
void* JVM_LoadZipLibrary() { return JVM_LoadLibrary((process.jdkHome + "/lib/libzip.so").c_str(), JNI_FALSE); }

void JVM_UnloadLibrary(void* library) { port::closeLibrary(library); }
void* JVM_FindLibraryEntry(void* library, const char* name) { return port::findSymbol(library, name); }
jboolean JVM_IsSupportedJNIVersion(jint version) { return isSupportedVersion(version); }

jint JVM_FindSignal(const char* name) { return port::signalNumber(name); }
intptr_t JVM_RegisterSignal(jint signal, intptr_t action) {
  return static_cast<intptr_t>(setSignalAction(signal, static_cast<SignalAction>(action)));
}
jboolean JVM_RaiseSignal(jint signal) {
  port::raiseSignal(signal);
  return JNI_TRUE;
}

void* JVM_RawMonitorCreate() { return new port::Mutex(port::LockRank::RawMonitor); }
void JVM_RawMonitorDestroy(port::Mutex* mutex) { delete mutex; }
void JVM_RawMonitorExit(port::Mutex* mutex) VM_RELEASES(mutex) { mutex->unlock(); }
jint JVM_RawMonitorEnter(port::Mutex* mutex) VM_ACQUIRES(mutex) {
  mutex->lock();
  return JNI_OK;
}

jlong JVM_NanoTime() { return port::monotonicNanos(); }
jlong JVM_CurrentTimeMillis() { return port::wallClockMillis(); }
jlong JVM_MaxObjectInspectionAge() {
  return (port::monotonicNanos() - theVm.heap->statistics().lastGlobalEndNanos) / port::kNanosPerMilli;
}
char* JVM_NativePath(char* path) { return path; }
jboolean JVM_SupportsCX8() { return JNI_TRUE; }
jboolean JVM_IsUseContainerSupport() { return port::honoursContainer(); }
jboolean JVM_IsContainerized() { return port::isInContainer(); }
jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
jboolean JVM_IsPreviewEnabled() { return theVm.settings.enablePreview; }
jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }
jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }
jboolean JVM_IsFinalizationEnabled() { return theVm.settings.runsFinalizers; }
jboolean JVM_PrintWarningAtDynamicAgentLoad() { return process.warnsOfDynamicAgents; }
void JVM_ReportFinalizationComplete() {}   // only for Flight Recorder's statistics
void JVM_RegisterContinuationMethods() {}  // they are bound already
jstring JVM_GetTemporaryDirectory(JNIEnv* env) { return env->NewStringUTF("/tmp"); }
jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  return enter<jobject, addAgentProperties>(env, __func__, properties);
}

// Class data sharing is optional. These are the answers of a VM that has no archive and writes none.
jboolean JVM_IsCDSDumpingEnabled() { return JNI_FALSE; }
jboolean JVM_IsDumpingClassList() { return JNI_FALSE; }
jboolean JVM_IsSharingEnabled() { return JNI_FALSE; }
jint JVM_GetCDSConfigStatus() { return 0; }
jboolean JVM_NeedsClassInitBarrierForCDS() { return JNI_FALSE; }
jlong JVM_GetRandomSeedForDumping() { return 0; }
jclass JVM_LookupLambdaProxyClassFromArchive() { return nullptr; }
void JVM_DefineArchivedModules() {}
void JVM_InitializeFromArchive() {}
void JVM_LogLambdaFormInvoker() {}
void JVM_RegisterLambdaProxyClassForArchiving() {}
void JVM_DumpClassListToFile(JNIEnv* env) { enter<void, raiseUnsupported>(env, __func__, "Class data sharing"); }
void JVM_DumpDynamicArchive(JNIEnv* env) { enter<void, raiseUnsupported>(env, __func__, "Class data sharing"); }

// Returns the table of functions that the JDK's management libraries call. The VM binds the supported management
// natives itself, so the libraries need only GetVersion, which they call as they load. Every other entry throws.
const void* JVM_GetManagement(jint version) {
  using Function = jlong (*)(JNIEnv*);
  constexpr size_t kGetVersion = 2;  // its index in the table
  constexpr size_t kTableEntries = 64;
  static const jint kVersion = version;
  static const auto kTable = [] {
    std::array<Function, kTableEntries> table;
    table.fill([](JNIEnv* env) -> jlong {
      enter<void, raiseUnsupported>(env, "JVM_GetManagement", "This management operation");
      return 0;
    });
    table[kGetVersion] = [](JNIEnv* /*env*/) -> jlong { return kVersion; };
    return table;
  }();
  return kTable.data();
}

// Unlike vsnprintf, this returns -1 if the text does not fit.
int jio_vsnprintf(char* buffer, size_t capacity, const char* format, va_list arguments) {
  int length = std::vsnprintf(buffer, capacity, format, arguments);
  return static_cast<size_t>(length) < capacity ? length : -1;
}

int jio_snprintf(char* buffer, size_t capacity, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vsnprintf(buffer, capacity, format, arguments);
  va_end(arguments);
  return length;
}

int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return port::printToStream(file, format, arguments);
}

int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

}  // extern "C"
}  // namespace vm::jni
