// Classes, fields and methods of the JDK that the VM uses, found by name on first use. Declare one where it is needed:
//   constinit KnownField<int32_t> priority{"java/lang/Thread", "priority"};
// A name that this JDK lacks ends the process with a message.
#pragma once

#include <type_traits>

#include "vm/calls/calls.h"
#include "vm/support/atomics.h"

namespace vm {

class KnownClass {
 public:
  explicit constexpr KnownClass(const char* name) : name_(name) {}

  Result<Class*> load(Thread& thread);
  Result<Class*> initialize(Thread& thread);
  Result<Ref<Object>> allocate(Thread& thread);  // initialises the class, and runs no constructor
  Class* ifLoaded();
  bool isInstance(Ref<Object> object);  // never loads the class

 private:
  const char* name_;
  Class* type_ = nullptr;
};

uint32_t findFieldOffset(const char* className, const char* fieldName);

// T is a primitive, a Ref, or a pointer to metadata that is kept in a long. The class must be loaded by the first use.
// For a static field, the holder is the mirror.
template <typename T = Ref<Object>>
class KnownField {
 public:
  constexpr KnownField(const char* className, const char* name) : className_(className), name_(name) {}

  uint32_t offset() {
    if (offset_ == 0) [[unlikely]]
      offset_ = findFieldOffset(className_, name_);
    return offset_;
  }

  T get(Ref<Object> holder) {
    if constexpr (std::is_class_v<T>)
      return fromSlot<T>(toSlot(holder->loadReference(offset())));
    else
      return acquire(holder->at<T>(offset()));
  }

  void set(Ref<Object> holder, T value) {
    if constexpr (std::is_class_v<T>)
      holder->storeReference(offset(), value);
    else
      publish(holder->at<T>(offset()), value);
  }

 private:
  const char* className_;
  const char* name_;
  uint32_t offset_ = 0;
};

// Pass references as Handles, never as Refs: the first call loads and initialises the class.
class KnownMethod {
 public:
  constexpr KnownMethod(const char* className, const char* name, const char* descriptor)
      : holder_(className), name_(name), descriptor_(descriptor) {}

  Result<Method*> resolve(Thread& thread);

  // A static method, or with no dispatch.
  template <typename R = void, typename... Args>
  Result<R> call(Thread& thread, const Args&... args) {
    static_assert((!kIsRef<Args> && ...));
    return vm::call<R>(thread, *TRY(resolve(thread)), args...);
  }

  template <typename R = void, typename... Args>
  Result<R> callVirtual(Thread& thread, Handle<Object> receiver, const Args&... args) {
    static_assert((!kIsRef<Args> && ...));
    Method* method = TRY(resolve(thread));
    return vm::call<R>(thread, *selectMethod(receiver->type(), *method), receiver, args...);
  }

  // For a constructor: allocates, and calls it.
  template <typename... Args>
  Result<Ref<Object>> construct(Thread& thread, const Args&... args) {
    HandleScope scope(thread);
    Handle<Object> object = scope.hold(TRY(holder_.allocate(thread)));
    TRY(call(thread, object, args...));
    return object.get();
  }

 private:
  template <typename T>
  static constexpr bool kIsRef = std::is_same_v<T, Ref<Object>> || std::is_same_v<T, Ref<Array>>;

  KnownClass holder_;
  const char* name_;
  const char* descriptor_;
  Method* method_ = nullptr;
};

}  // namespace vm
