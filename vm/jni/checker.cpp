#include "vm/jni/checker.h"

#include <algorithm>
#include <utility>

#include "options/option.h"
#include "port/address_map.h"
#include "port/file.h"
#include "port/system.h"
#include "vm/classes/loading.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jni/environment.h"
#include "vm/model/global_roots.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"

namespace vm::jni {
namespace {

VM_OPTION options::Option<bool> kChecksJni{
    options::Topic::Diagnosis,
    "-Xcheck:jni",
    "check every JNI call",
    {.hotspotName = "+CheckJNICalls", .notes = "See [JNI](compatibility.md#jni)"}};

std::string_view nameOf(Type type) { return type == Type::Reference ? "Object" : keywordOf(type); }

const Class& classOfNonNull(Thread& thread, jobject reference, std::string_view wanted) {
  checkReference(thread, reference);
  if (!handleOf(reference)) failCheck(thread, fmt::format("it needs {}, but got null", wanted));
  return handleOf(reference)->type();
}

// A jfieldID or jmethodID is a pointer to metadata, so any address outside that range is wrong.
void checkId(Thread& thread, const void* id, std::string_view kind) {
  if (port::kMetadataRange.contains(reinterpret_cast<uintptr_t>(id))) return;
  failCheck(thread, fmt::format("{} is not a {} ID", id, kind));
}

size_t liveLocals(Thread& thread) {
  const JniThreadState::LocalFrame& frame = newestLocalFrame(thread);
  const auto deleted = static_cast<ptrdiff_t>(thread.jni.state->freeLocals.size() - frame.firstFree);
  const auto made =
      static_cast<ptrdiff_t>(thread.handles.depthOf(thread.handles.top) - thread.handles.depthOf(frame.base));
  return std::max<ptrdiff_t>(made - deleted, 0);
}

}  // namespace

void configureChecking(const options::Values& values) { isChecking = values[kChecksJni]; }

void failInNative(Thread& thread, std::string_view message) {
  port::writeError(fmt::format("FATAL ERROR in native method: {}\n{}", message, formatOwnStack(thread)));
  port::abortProcess();
}

void failCheck(Thread& thread, std::string_view problem) {
  failInNative(thread, fmt::format("{}: {}", thread.jni.state->function, problem));
}

void warn(Thread& thread, std::string_view message) {
  port::writeError(fmt::format("WARNING in native method: {}\n{}", message, formatOwnStack(thread)));
}

void checkThread(JNIEnv* env, const char* function) {
  if (&threadOf(env) == Thread::currentOrNull()) return;
  port::writeError(fmt::format("FATAL ERROR in native method: {}: the JNIEnv belongs to another thread\n", function));
  port::abortProcess();
}

void checkState(Thread& thread, const char* function, Rules rules) {
  thread.jni.state->function = function;
  checkLocalCount(thread);
  const char* uncheckedCall = rules.allowsException ? nullptr : std::exchange(thread.jni.state->uncheckedCall, nullptr);
  if (uncheckedCall != nullptr && !thread.hasException()) {
    warn(thread, fmt::format("JNI call made without checking exceptions when required to from {}: {} came next",
                             uncheckedCall, function));
  }
  if (thread.hasException() && !rules.allowsException) {
    warn(thread, fmt::format("{} was called with an exception pending: {}", function,
                             describeThrowable(Ref<Object>(thread.pendingException))));
  }
  if (!thread.jni.state->pinnedArrays.empty() && !rules.allowsCriticalRegion) {
    warn(thread, fmt::format("{} was called inside a critical region", function));
  }
}

void allowLocals(Thread& thread, size_t count) {
  uint32_t& capacity = newestLocalFrame(thread).capacity;
  capacity = std::max<size_t>(capacity, liveLocals(thread) + count + JniThreadState::kSpareLocals);
}

// After a warning the capacity doubles, so that a loop that leaks references does not flood the log.
void checkLocalCount(Thread& thread) {
  const size_t live = liveLocals(thread);
  const size_t capacity = newestLocalFrame(thread).capacity;
  if (live <= capacity) return;
  warn(thread, fmt::format("JNI local refs: {}, exceeds capacity: {}", live, capacity));
  allowLocals(thread, live);
}

void checkReference(Thread& thread, jobject reference) {
  Object** slot = handleOf(reference).slot();
  if (slot == nullptr || isLocal(thread, reference) || isGlobalHandle(slot) || isWeakHandle(slot)) return;
  failCheck(thread, fmt::format("{} is not a live reference: it was deleted, or is a local of another call or thread",
                                static_cast<void*>(slot)));
}

void checkInstance(Thread& thread, jobject reference, const Class& wanted) {
  const Class& actual = classOfNonNull(thread, reference, "a " + wanted.externalName());
  if (actual.isSubtypeOf(wanted)) return;
  failCheck(thread, fmt::format("it needs a {}, but got a {}", wanted.externalName(), actual.externalName()));
}

void checkArray(Thread& thread, jarray array, Type element) {
  std::string wanted = element == Type::Void ? "an array" : fmt::format("an array of {}", nameOf(element));
  const Class& actual = classOfNonNull(thread, array, wanted);
  if (actual.isArray() && (element == Type::Void || element == actual.elementType())) return;
  failCheck(thread, fmt::format("it needs {}, but got a {}", wanted, sourceTypeName(actual.descriptor())));
}

void checkField(Thread& thread, const Field& field, Type type, bool isStatic, Ref<Object> holder) {
  auto fail = [&](std::string_view problem) {
    failCheck(thread, fmt::format("the field {}.{} {}", field.holder->externalName(), field.name->text(), problem));
  };
  if (field.access.isStatic() != isStatic) fail(isStatic ? "is not static" : "is static");
  if (field.type != type) fail("has type " + sourceTypeName(field.descriptor->text()));
  if (!holder) fail("was used on null");
  const Class& actual = isStatic ? classOf(holder) : holder->type();
  if (!actual.isSubtypeOf(*field.holder)) fail("does not belong to " + actual.externalName());
}

void checkCall(Thread& thread, const Method& method, Type result, bool isStatic, jobject receiver) {
  auto fail = [&](std::string_view problem) {
    failCheck(thread, fmt::format("{} {}", method.qualifiedName(), problem));
  };
  if (method.access.isStatic() != isStatic) fail(isStatic ? "is not static" : "is static");
  // Discarding a result is harmless.
  if (result != Type::Void && result != method.returnType) fail(fmt::format("does not return {}", nameOf(result)));
  if (receiver != nullptr && !isStatic) checkInstance(thread, receiver, *method.holder);
}

void checkArgument(Thread& thread, jclass type) { checkInstance(thread, type, *coreClasses.classClass); }
void checkArgument(Thread& thread, jstring string) { checkInstance(thread, string, *coreClasses.string); }
void checkArgument(Thread& thread, jthrowable throwable) { checkInstance(thread, throwable, *coreClasses.throwable); }
void checkArgument(Thread& thread, jfieldID field) { checkId(thread, field, "field"); }
void checkArgument(Thread& thread, jmethodID method) { checkId(thread, method, "method"); }

}  // namespace vm::jni
