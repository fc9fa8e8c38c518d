// Turns an ordinary function of the runtime into a JNI function that native code can call:
//   Result<Ref<Object>> allocObject(Thread&, Class&)   serves as   jobject AllocObject(JNIEnv*, jclass)
// The wrapper enters the VM, converts the arguments, calls the function and converts the result. If the function fails,
// native code gets zero and a pending exception.
#pragma once

#include <algorithm>

#include "vm/calls/native_table.h"
#include "vm/calls/work_scope.h"
#include "vm/jni/checker.h"
#include "vm/jni/environment.h"
#include "vm/runtime/mirrors.h"

namespace vm::jni {

// Enters the VM from native code for the length of a scope. Native code runs in the Safe state, in which the collector
// may move objects, so the thread must become Running before it touches the heap.
class Transition {
 public:
  Transition(JNIEnv* env, const char* function, Rules rules) : thread_(threadOf(env)) {
    if (isChecking) [[unlikely]] {
      enterChecked(env, function, rules);
    } else {
      thread_.becomeRunning();
    }
  }
  ~Transition() { thread_.becomeSafe(); }
  Transition(const Transition&) = delete;
  Transition& operator=(const Transition&) = delete;

  [[nodiscard]] Thread& thread() const { return thread_; }

 private:
  [[gnu::noinline]] static void enterChecked(JNIEnv* env, const char* function, Rules rules) {
    checkThread(env, function);
    threadOf(env).becomeRunning();
    checkState(threadOf(env), function, rules);
  }

  Thread& thread_;
};

template <typename To, typename From>
To fromNative(From value) {
  if constexpr (std::is_same_v<To, Class&>) {
    return classOf(handleOf(value));
  } else if constexpr (std::is_reference_v<To>) {
    return *reinterpret_cast<std::remove_reference_t<To>*>(value);
  } else if constexpr (std::is_same_v<To, Handle<Object>> || std::is_same_v<To, Handle<Array>>) {
    return To(handleOf(value).slot());
  } else {
    return value;
  }
}

template <typename To, typename From>
To toNative(Thread& thread, From value) {
  if constexpr (std::is_same_v<From, Class*>) {
    return value == nullptr ? nullptr : static_cast<To>(newLocal(thread, value->mirror()));
  } else if constexpr (std::is_convertible_v<From, Ref<Object>>) {
    return static_cast<To>(newLocal(thread, value));
  } else if constexpr (std::is_pointer_v<From>) {
    return reinterpret_cast<To>(value);
  } else {
    return value;
  }
}

// The result becomes a local reference only after the WorkScope has ended, because the scope frees its handles.
template <typename R, typename Returned, typename... Parameters, typename... Args>
R callWork(Thread& thread, Rules rules, Returned (*work)(Thread&, Parameters...), Args... args) {
  auto run = [&] {
    if (rules.managesThreadState) return work(thread, fromNative<Parameters>(args)...);
    WorkScope scope(thread);
    return work(thread, fromNative<Parameters>(args)...);
  };
  if constexpr (std::is_void_v<R>) {
    static_cast<void>(run());
  } else if constexpr (std::is_same_v<Returned, typename binding::Unwrap<Returned>::Value>) {
    return toNative<R>(thread, run());
  } else {
    return toNative<R>(thread, run().value());
  }
}

template <typename R, auto Work, Rules TheRules = Rules{}, typename... Args>
R enter(JNIEnv* env, const char* function, Args... args) {
  Transition transition(env, function, TheRules);
  if (isChecking) [[unlikely]] {
    (checkArgument(transition.thread(), args), ...);
  }
  return callWork<R>(transition.thread(), TheRules, Work, args...);
}

// Lets a string literal be a template argument.
template <size_t N>
struct FunctionName {
  constexpr FunctionName(const char (&name)[N]) { std::copy_n(name, N, text); }
  char text[N];
};

template <FunctionName Name, auto Work, Rules TheRules = Rules{}, typename R, typename... Args>
void setEntry(R (*&slot)(JNIEnv*, Args...)) {
  slot = [](JNIEnv* env, Args... args) { return enter<R, Work, TheRules>(env, Name.text, args...); };
}

}  // namespace vm::jni

// The arguments after the name are the function that does the work and, optionally, its Rules.
#define JNI_ENTRY(table, name, ...) setEntry<#name, __VA_ARGS__>((table).name)
