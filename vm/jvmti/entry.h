// Turns an ordinary function into a JVMTI function that an agent can call:
//
//   jvmtiError getMaxLocals(Call&, Method&, jint& count)    serves as    GetMaxLocals(jvmtiEnv*, jmethodID, jint*)
//
// The wrapper checks the environment, the phase and the capability, and then checks and converts each argument.
// The type of a parameter says what is checked, and which error a bad argument gets:
//
//   Class&, Method&, Field&    a live id, whose class stays loaded    INVALID_CLASS, INVALID_METHODID, INVALID_FIELDID
//   Handle<Object>             a reference to an object               INVALID_OBJECT
//   ObjectOrNull               the same, or null                      INVALID_OBJECT
//   NamedThread                a java.lang.Thread, alive or not       INVALID_THREAD
//   ThreadOrCurrent            the same, or null for the caller       INVALID_THREAD
//   T&, std::string_view       a pointer that is not null             NULL_POINTER
//   NotNull<T>                 the same, for an array or a function   NULL_POINTER
//   the C type itself          nothing
//
// A function whose first parameter is Call& runs inside the VM, on an attached thread. One that takes Environment&
// instead runs as the agent's own code does: on any thread, during Agent_OnLoad, and while the world is stopped. It
// must not touch the heap, and so can take none of the first five kinds.
#pragma once

#include <optional>
#include <vector>

#include "vm/calls/work_scope.h"
#include "vm/jvmti/identifiers.h"
#include "vm/jvmti/registry.h"
#include "vm/jvmti/results.h"
#include "vm/model/global_roots.h"

namespace vm::jvmti {

struct ObjectOrNull : Handle<Object> {};
struct NamedThread : Handle<Object> {};
struct ThreadOrCurrent : Handle<Object> {};

template <typename Pointer>
struct NotNull {
  Pointer pointer;
};

// One call of a JVMTI function. The thread is Running and in a HandleScope. An exception that was pending is set aside
// meanwhile, and any that the function leaves is dropped.
class Call {
 public:
  Call(Environment& environment, Thread& caller);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // These give JNI local references to the agent. They reach no safepoint, and work while the world is stopped. The
  // reference is written to `place` only as the call ends, because until then the HandleScope would free it.
  void giveLocal(jobject& place, Ref<Object> object);
  void giveLocal(jclass& place, const Class& type) { giveLocal(reinterpret_cast<jobject&>(place), type.mirror()); }
  void giveLocals(jint& count, jobject*& array, std::span<Object* const> objects);
  void giveLocals(jint& count, jclass*& array, std::span<const Class* const> types);

  // Ends the call, and returns `error`, or OUT_OF_MEMORY if the thread has no room for the local references.
  jvmtiError finish(jvmtiError error);

  Environment& env;
  Thread& thread;

 private:
  std::optional<WorkScope> scope_;
  std::optional<HandleList> givenObjects_;
  std::vector<std::pair<jobject*, Handle<Object>>> given_;
};

// The error that stands for the exception which Java code has left pending.
jvmtiError errorForException(const Thread& thread);
inline jvmtiError errorOf(const Thread& thread, Result<> result) {
  return result.failed() ? errorForException(thread) : JVMTI_ERROR_NONE;
}

struct Rules {
  PhaseSet phases;
  Capability capability = Capability::None;
};

namespace entry {

jvmtiError admit(const Environment* env, Rules rules);

template <typename T>
constexpr bool kIsNotNull = false;
template <typename T>
constexpr bool kIsNotNull<NotNull<T>> = true;

template <typename To, typename From>
jvmtiError check(From value) {
  auto unless = [](bool isGood, jvmtiError error) { return isGood ? JVMTI_ERROR_NONE : error; };
  if constexpr (std::is_same_v<To, Class&>)
    return unless(classOf(value) != nullptr, JVMTI_ERROR_INVALID_CLASS);
  else if constexpr (std::is_same_v<To, Method&>)
    return unless(methodOf(value) != nullptr, JVMTI_ERROR_INVALID_METHODID);
  else if constexpr (std::is_same_v<To, Field&>)
    return unless(fieldOf(value) != nullptr, JVMTI_ERROR_INVALID_FIELDID);
  else if constexpr (std::is_same_v<To, Handle<Object>>)
    return unless(!!objectOf(value), JVMTI_ERROR_INVALID_OBJECT);
  else if constexpr (std::is_same_v<To, ObjectOrNull>)
    return unless(value == nullptr || objectOf(value), JVMTI_ERROR_INVALID_OBJECT);
  else if constexpr (std::is_same_v<To, NamedThread>)
    return unless(!!threadObjectOf(value), JVMTI_ERROR_INVALID_THREAD);
  else if constexpr (std::is_same_v<To, ThreadOrCurrent>)
    return unless(value == nullptr ? Thread::current().currentThread != nullptr : !!threadObjectOf(value),
                  JVMTI_ERROR_INVALID_THREAD);
  else if constexpr (std::is_reference_v<To> || std::is_same_v<To, std::string_view> || kIsNotNull<To>)
    return unless(value != nullptr, JVMTI_ERROR_NULL_POINTER);
  else
    return JVMTI_ERROR_NONE;
}

// The object gets a handle of its own, because the agent's reference may be weak.
Handle<Object> holdArgument(jobject reference);
Handle<Object> holdThreadOrCurrent(jthread reference);
void keepLoaded(const Class& type);

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<To, Class&>) {
    keepLoaded(*classOf(value));
    return *classOf(value);
  } else if constexpr (std::is_same_v<To, Method&>) {
    Method& body = *methodOf(value);
    keepLoaded(body.version());
    return body;
  } else if constexpr (std::is_same_v<To, Field&>) {
    Field& field = *reinterpret_cast<Field*>(value);
    keepLoaded(*field.holder);
    return field;
  } else if constexpr (std::is_same_v<To, ThreadOrCurrent>) {
    return {holdThreadOrCurrent(value)};
  } else if constexpr (std::is_base_of_v<Handle<Object>, To>) {
    return {holdArgument(value)};
  } else if constexpr (std::is_reference_v<To>) {
    return *value;
  } else {
    return To{value};
  }
}

template <typename Context, typename... Parameters, typename... Args>
jvmtiError checkAndRun(jvmtiError (*work)(Context&, Parameters...), Context& context, Args... args) {
  jvmtiError error = JVMTI_ERROR_NONE;
  static_cast<void>((((error = check<Parameters>(args)) == JVMTI_ERROR_NONE) && ...));
  return error != JVMTI_ERROR_NONE ? error : work(context, convert<Parameters>(args)...);
}

// Neither of these is inlined, so that all the functions of one signature share their code.
template <typename... Parameters, typename... Args>
[[gnu::noinline]] jvmtiError run(jvmtiError (*work)(Environment&, Parameters...), Rules rules, jvmtiEnv* given,
                                 Args... args) {
  Environment* env = environmentOf(given);
  JVMTI_TRY(admit(env, rules));
  return checkAndRun(work, *env, args...);
}

template <typename... Parameters, typename... Args>
[[gnu::noinline]] jvmtiError run(jvmtiError (*work)(Call&, Parameters...), Rules rules, jvmtiEnv* given, Args... args) {
  Environment* env = environmentOf(given);
  JVMTI_TRY(admit(env, rules));
  Thread* thread = callerOrNull();
  if (thread == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  Call call(*env, *thread);
  return call.finish(checkAndRun(work, call, args...));
}

}  // namespace entry

template <auto Work, PhaseSet Phases, Capability Needed = Capability::None, typename... Args>
void setEntry(jvmtiError (*&slot)(jvmtiEnv*, Args...)) {
  slot = [](jvmtiEnv* env, Args... args) { return entry::run(Work, {Phases, Needed}, env, args...); };
}

}  // namespace vm::jvmti

// The arguments after the name are the function that does the work, its phases and, optionally, its capability. For a
// function that 17 lacks, the name is a call, such as clearAllFramePops().
#define JVMTI_ENTRY(registry, name, ...) setEntry<__VA_ARGS__>((registry).functions.name)
