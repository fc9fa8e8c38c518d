// The JNI functions for classes, references, exceptions, monitors, registering natives, reflection and direct buffers.
#include "port/file.h"
#include "vm/classes/definition.h"
#include "vm/classes/loading.h"
#include "vm/classes/member_lookup.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/jni/entry.h"
#include "vm/jni/native_call.h"
#include "vm/jni/native_linking.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/linking/resolution.h"
#include "vm/model/class_versions.h"
#include "vm/model/global_roots.h"
#include "vm/model/unframed_locks.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"
#include "vm/stack/frame_cursor.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm::jni {
namespace {

jint getVersion(Thread& /*thread*/) { return runningRelease.newestJniVersion; }

bool isVirtualThread(Thread& /*thread*/, Handle<Object> object) {
  return known::VirtualThread::klass.isInstance(object);
}

Result<Class*> define(Thread& thread, const char* name, Handle<Object> loader, const jbyte* bytes, jsize length) {
  if (length < 0) return raise(thread, errors::kClassFormat, "Negative class file length {}", length);
  return defineClass(thread, {.loader = &loaderOf(loader),
                              .name = name == nullptr ? KeptSymbol() : KeptSymbol(name),
                              .bytes = Bytes(reinterpret_cast<const uint8_t*>(bytes), length),
                              .source = "JNI"});
}

// The loader that FindClass uses. It is normally the loader of the native method's class. In JNI_OnLoad it is the
// loader of the class that loads the library, and with no Java frame it is the system class loader.
Result<Loader*> contextLoader(Thread& thread) {
  const FrameCursor newest(thread);
  if (!newest && !process.hasBooted) return &bootLoader();  // an agent is calling, and there is no other loader yet
  if (!newest) return &loaderOf(TRY(known::ClassLoader::getSystemClassLoader.call<Ref<Object>>(thread)));
  Class* caller = newest.method().holder;
  if (known::NativeLibraries::klass.is(*caller)) {
    if (Ref<Object> from = TRY(known::NativeLibraries::getFromClass.call<Ref<Object>>(thread))) caller = &classOf(from);
  }
  return caller->loader.get();
}

Result<Class*> find(Thread& thread, const char* text) {
  if (text == nullptr) return raise(thread, errors::kNoClassDefFound, "No class name given");
  std::string_view name = text;
  if (name.starts_with('L') && name.ends_with(';')) name = classNameOf(name);  // other VMs accept it
  TRY(checkClassNameLength(thread, name, errors::kNoClassDefFound));
  if (!isValidClassName(name)) return raiseMessage(thread, errors::kNoClassDefFound, name);
  Loader* loader = TRY(contextLoader(thread));
  Class* type = TRY(loadClass(thread, *loader, KeptSymbol(name)));
  TRY(initializeClass(thread, *type));
  return type;
}

Class* superclassOf(Thread& /*thread*/, Class& type) { return type.isInterface() ? nullptr : type.superclass.get(); }
bool isAssignable(Thread& /*thread*/, Class& from, Class& to) { return &from == &to || from.isSubtypeOf(to); }
Class* objectClass(Thread& /*thread*/, Handle<Object> object) { return object ? &object->type() : nullptr; }
bool isInstance(Thread& /*thread*/, Handle<Object> object, Class& type) {
  return !object || object->type().isSubtypeOf(type);
}

Result<Ref<Object>> moduleOf(Thread& thread, Handle<Object> type) {
  if (!type) return raiseMessage(thread, errors::kNullPointer, "class is null");
  if (&type->type() != coreClasses.classClass) return raiseMessage(thread, errors::kIllegalArgument, "Invalid class");
  return known::Class::module.get(type);
}

Result<Method*> fromReflectedMethod(Thread& thread, Handle<Object> reflected) {
  Method& method = methodOfReflected(reflected);
  TRY(initializeClass(thread, *method.holder));
  return &method;
}

Result<Field*> fromReflectedField(Thread& thread, Handle<Object> reflected) {
  Field& field = fieldOfReflected(reflected);
  TRY(initializeClass(thread, *field.holder));
  return &field;
}

Result<Ref<Object>> toReflectedMethod(Thread& thread, Class& /*type*/, Method& method, jboolean /*isStatic*/) {
  return reflectMethod(thread, method);
}

Result<Ref<Object>> toReflectedField(Thread& thread, Class& /*type*/, Field& field, jboolean /*isStatic*/) {
  return reflectField(thread, field);
}

jint throwObject(Thread& thread, Handle<Object> exception) {
  throwAnew(thread, exception);
  return JNI_OK;
}

// This accepts an abstract class, because some libraries throw VirtualMachineError itself.
Result<Ref<Object>> constructThrowable(Thread& thread, Class& type, const char* message) {
  if (!type.isSubtypeOf(*coreClasses.throwable))
    return raise(thread, errors::kIllegalArgument, "{} is no Throwable", type.externalName());
  TRY(initializeClass(thread, type));
  const char* descriptor = message == nullptr ? "()V" : "(Ljava/lang/String;)V";
  Method* constructor = type.declaredMethod(intern("<init>"), intern(descriptor));
  if (constructor == nullptr) {
    return raise(thread, errors::kNoSuchMethod, "{}: method 'void <init>({})' not found", type.externalName(),
                 sourceParameterList(descriptor));
  }
  Handle<Object> exception = thread.hold(TRY(newObject(thread, type)));
  Ref<Object> text = message == nullptr ? nullptr : TRY(newString(thread, message));
  TRY(call(thread, *constructor, exception, text));
  return exception.get();
}

jint throwNew(Thread& thread, Class& type, const char* message) {
  if (isChecking && !type.isSubtypeOf(*coreClasses.throwable))
    failCheck(thread, type.externalName() + " is no Throwable");
  Ref<Object> exception = constructThrowable(thread, type, message).value();
  if (!exception) return JNI_ERR;
  throwAnew(thread, exception);
  return JNI_OK;
}

Ref<Object> pendingException(Thread& thread) {
  thread.jni.state->uncheckedCall = nullptr;  // native code has now checked for an exception
  return Ref<Object>(thread.pendingException);
}

bool hasException(Thread& thread) { return static_cast<bool>(pendingException(thread)); }

void clearException(Thread& thread) {
  if (hasException(thread)) thread.takeException();
}

void describeException(Thread& thread) {
  if (!hasException(thread)) return;
  HandleScope scope(thread);
  Handle<Object> exception = scope.hold(thread.takeException());
  port::writeError(fmt::format("Exception in thread \"{}\" ", threadName(thread)));
  if (known::Throwable::printStackTrace.callVirtual(thread, exception).failed()) {
    thread.takeException();
    port::writeError(describeThrowable(exception) + "\n");
  }
}

void fatalError(Thread& thread, const char* message) { failInNative(thread, message == nullptr ? "" : message); }

jint checkCapacity(Thread& thread, jint capacity) {
  if (capacity < 0) return JNI_ERR;
  return checkRoomForLocals(thread, capacity).failed() ? JNI_ENOMEM : JNI_OK;
}

jint ensureCapacity(Thread& thread, jint capacity) {
  jint status = checkCapacity(thread, capacity);
  if (status == JNI_OK && isChecking) allowLocals(thread, capacity);
  return status;
}

jint pushFrame(Thread& thread, jint capacity) {
  if (jint status = checkCapacity(thread, capacity); status != JNI_OK) return status;
  pushLocalFrame(thread);
  if (isChecking) allowLocals(thread, capacity);
  return JNI_OK;
}

Ref<Object> popFrame(Thread& thread, Handle<Object> result) {
  Ref<Object> survivor = result;
  if (newestLocalFrame(thread).isPushed) {
    popLocalFrame(thread);
  } else if (isChecking) {
    warn(thread, "PopLocalFrame has no matching PushLocalFrame");
  }
  return survivor;
}

Ref<Object> copyReference(Thread& /*thread*/, Handle<Object> object) { return object; }
bool isSame(Thread& /*thread*/, Handle<Object> first, Handle<Object> second) { return first.get() == second.get(); }

template <auto NewHandle>
jobject newGlobal(Thread& /*thread*/, Handle<Object> object) {
  return object ? referenceTo(NewHandle(object)) : nullptr;
}

jobjectRefType kindOf(Thread& thread, jobject reference) {
  if (reference == nullptr) return JNIInvalidRefType;
  if (isLocal(thread, reference)) return JNILocalRefType;
  if (isGlobalHandle(handleOf(reference).slot())) return JNIGlobalRefType;
  return isWeakHandle(handleOf(reference).slot()) ? JNIWeakGlobalRefType : JNIInvalidRefType;
}

template <jobjectRefType Kind>
void deleteReference(Thread& thread, jobject reference) {
  if (reference == nullptr) return;
  if (isChecking && kindOf(thread, reference) != Kind) failCheck(thread, "the reference is of another kind");
  if (Kind == JNILocalRefType) {
    deleteLocal(thread, reference);
  } else if (!isLocal(thread, reference)) {
    deleteGlobalHandle(handleOf(reference));
  }
}

jint registerNatives(Thread& thread, Class& type, const JNINativeMethod* methods, jint count) {
  for (const JNINativeMethod& entry : std::span(methods, std::max(count, 0))) {
    Method* method = lookUpMethod(type, KeptSymbol(entry.name), KeptSymbol(entry.signature));
    Method* native = method == nullptr || method->access.isNative() ? method : nativeWrappedBy(*method);
    if (native == nullptr) {
      raise(thread, errors::kNoSuchMethod, "Method '{}.{}{}' {}", type.externalName(), entry.name, entry.signature,
            method == nullptr ? "name or signature does not match" : "is not declared as native");
      return JNI_ERR;
    }
    bindJniFunction(thread, native->current(), entry.fnPtr);
  }
  return JNI_OK;
}

jint unregisterNatives(Thread& /*thread*/, Class& type) {
  for (Method* method : declaredMethodsOf(type)) publish(method->current().jni.function, nullptr);
  return JNI_OK;
}

jint lock(Thread& thread, Handle<Object> object) {
  if (object) {
    enterUnframed(thread, object, UnframedLocks::kByJni);
  } else {
    raiseNullPointer(thread);
  }
  return object ? JNI_OK : JNI_ERR;
}

// As on HotSpot, MonitorExit can also release a lock that monitorenter took.
jint unlock(Thread& thread, Handle<Object> object) {
  Result<> result = object ? exitMonitor(thread, object) : raiseNullPointer(thread);
  if (result.failed()) return JNI_ERR;
  UnframedLocks::of(thread).forget(object, UnframedLocks::kByJni);
  return JNI_OK;
}

jint getJavaVm(Thread& /*thread*/, JavaVM** vm) {
  *vm = javaVm();
  return JNI_OK;
}

bool isDirect(Handle<Object> buffer) { return buffer && known::DirectBuffer::klass.isInstance(buffer); }
void* addressOf(Thread& /*thread*/, Handle<Object> buffer) {
  return isDirect(buffer) ? reinterpret_cast<void*>(known::Buffer::address.get(buffer)) : nullptr;
}
jlong capacityOf(Thread& /*thread*/, Handle<Object> buffer) {
  return isDirect(buffer) ? known::Buffer::capacity.get(buffer) : -1;
}

}  // namespace

void addCoreFunctions(FunctionTable& table) {
  JNI_ENTRY(table, GetVersion, getVersion);
  JNI_ENTRY(table, GetJavaVM, getJavaVm);
  JNI_ENTRY(table, IsVirtualThread, isVirtualThread);

  JNI_ENTRY(table, DefineClass, define);
  JNI_ENTRY(table, FindClass, find);
  JNI_ENTRY(table, GetSuperclass, superclassOf);
  JNI_ENTRY(table, IsAssignableFrom, isAssignable);
  JNI_ENTRY(table, GetObjectClass, objectClass);
  JNI_ENTRY(table, IsInstanceOf, isInstance);
  JNI_ENTRY(table, GetModule, moduleOf);
  JNI_ENTRY(table, AllocObject, instantiate);
  JNI_ENTRY(table, RegisterNatives, registerNatives);
  JNI_ENTRY(table, UnregisterNatives, unregisterNatives);

  JNI_ENTRY(table, FromReflectedMethod, fromReflectedMethod);
  JNI_ENTRY(table, FromReflectedField, fromReflectedField);
  JNI_ENTRY(table, ToReflectedMethod, toReflectedMethod);
  JNI_ENTRY(table, ToReflectedField, toReflectedField);

  JNI_ENTRY(table, Throw, throwObject);
  JNI_ENTRY(table, ThrowNew, throwNew);
  JNI_ENTRY(table, ExceptionOccurred, pendingException, kBookkeeping);
  JNI_ENTRY(table, ExceptionCheck, hasException, kCritical);
  JNI_ENTRY(table, ExceptionClear, clearException, kBookkeeping);
  JNI_ENTRY(table, ExceptionDescribe, describeException, kBookkeeping);
  JNI_ENTRY(table, FatalError, fatalError, kCritical);

  JNI_ENTRY(table, EnsureLocalCapacity, ensureCapacity);
  JNI_ENTRY(table, PushLocalFrame, pushFrame, kBookkeeping);
  JNI_ENTRY(table, PopLocalFrame, popFrame, kBookkeeping);
  JNI_ENTRY(table, NewLocalRef, copyReference);
  JNI_ENTRY(table, NewGlobalRef, newGlobal<newGlobalHandle>);
  JNI_ENTRY(table, NewWeakGlobalRef, newGlobal<newWeakHandle>);
  JNI_ENTRY(table, DeleteLocalRef, deleteReference<JNILocalRefType>, kBookkeeping);
  JNI_ENTRY(table, DeleteGlobalRef, deleteReference<JNIGlobalRefType>, kBookkeeping);
  JNI_ENTRY(table, DeleteWeakGlobalRef, deleteReference<JNIWeakGlobalRefType>, kBookkeeping);
  JNI_ENTRY(table, IsSameObject, isSame, kBookkeeping);
  JNI_ENTRY(table, GetObjectRefType, kindOf, kBookkeeping);

  JNI_ENTRY(table, MonitorEnter, lock);
  JNI_ENTRY(table, MonitorExit, unlock, kCleanUp);

  JNI_ENTRY(table, NewDirectByteBuffer, newDirectBuffer);
  JNI_ENTRY(table, GetDirectBufferAddress, addressOf);
  JNI_ENTRY(table, GetDirectBufferCapacity, capacityOf);
}

}  // namespace vm::jni
