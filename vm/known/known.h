// Typed constants for the classes, fields and methods of the JDK that the VM uses: one for each row of
// tables/members.def, such as known::Thread::klass and known::Thread::priority. Each is found by name on its first use.
// If this JDK lacks the class or member, using its constant ends the process with a message. Only the tests `exists`,
// `is`, `isInstance` and `ifLoaded` are safe then.
#pragma once

#include <type_traits>

#include "vm/calls/calls.h"
#include "vm/known/tables/members.h"
#include "vm/support/atomics.h"

namespace vm {

struct Module;

class KnownClass {
 public:
  explicit constexpr KnownClass(ClassId id) : id_(id) {}

  [[nodiscard]] const char* name() const { return rowOf(id_).name.data(); }
  [[nodiscard]] bool exists() const { return rowOf(id_).releases.hasRunning(); }  // in the running release
  Result<Class*> load(Thread& thread) const;
  Result<Class*> initialize(Thread& thread) const;
  Result<Ref<Object>> allocate(Thread& thread) const;  // initialises the class, and runs no constructor
  [[nodiscard]] Class* ifLoaded() const;
  [[nodiscard]] bool isInstance(Ref<Object> object) const;  // never loads the class
  // This compares names, so it also works on a class that is still being defined.
  [[nodiscard]] bool is(const Class& type) const {
    return rowOf(id_).hasName(type.name->text()) && isOfBootLoader(type);
  }

  bool operator==(const KnownClass&) const = default;

 private:
  static bool isOfBootLoader(const Class& type);
  [[nodiscard]] Class*& resolved() const { return classes[static_cast<size_t>(id_)]; }

  static inline constinit Class* classes[kRowCount<ClassId>] = {};
  ClassId id_;
};

// The part of a KnownField that does not depend on its type. The field's class must be loaded before the first use.
class UntypedKnownField {
 public:
  explicit constexpr UntypedKnownField(FieldId id) : id_(id) {}

  [[nodiscard]] KnownClass holder() const { return KnownClass(rowOf(id_).holder); }
  [[nodiscard]] bool exists() const { return rowOf(id_).releases.hasRunning(); }
  [[nodiscard]] const Field& resolve() const;
  [[nodiscard]] bool is(const Field& field) const;

  [[nodiscard]] uint32_t offset() const {
    uint32_t& offset = offsets[static_cast<size_t>(id_)];
    // Zero means "not yet resolved". No field has that offset, because the object's header is there.
    if (offset == 0) [[unlikely]]
      offset = findOffset(id_);
    return offset;
  }

 protected:
  [[nodiscard]] constexpr FieldId id() const { return id_; }

 private:
  static uint32_t findOffset(FieldId id);

  static inline constinit uint32_t offsets[kRowCount<FieldId>] = {};
  FieldId id_;
};

// T is a primitive type, a Ref, or a pointer to metadata that the Java field keeps in a long. To access a static field,
// pass the class's mirror as `holder`.
template <typename T = Ref<Object>>
class KnownField : public UntypedKnownField {
 public:
  using UntypedKnownField::UntypedKnownField;

  [[nodiscard]] T get(Ref<Object> holder) const {
    if constexpr (std::is_class_v<T>)
      return fromSlot<T>(toSlot(holder->loadReference(offset())));
    else
      return acquire(holder->at<T>(offset()));
  }

  void set(Ref<Object> holder, T value) const {
    if constexpr (std::is_class_v<T>)
      holder->storeReference(offset(), value);
    else
      publish(holder->at<T>(offset()), value);
  }

  [[nodiscard]] T getStatic() const { return get(holder().ifLoaded()->mirror()); }
  void setStatic(T value) const { set(holder().ifLoaded()->mirror(), value); }

  // Views the field as another pointer type, for a long that may hold several kinds of pointer.
  template <typename Other>
  requires std::is_pointer_v<T> && std::is_pointer_v<Other>
  [[nodiscard]] constexpr KnownField<Other> as() const { return KnownField<Other>(id()); }
};

// Pass references as Handles, never as Refs. The first call loads and initialises the class, which may collect.
class KnownMethod {
 public:
  explicit constexpr KnownMethod(MethodId id) : id_(id) {}

  [[nodiscard]] const char* name() const { return rowOf(id_).name.data(); }
  [[nodiscard]] const char* descriptor() const { return rowOf(id_).descriptor.data(); }
  [[nodiscard]] KnownClass holder() const { return KnownClass(rowOf(id_).holder); }
  [[nodiscard]] bool exists() const { return rowOf(id_).releases.hasRunning(); }
  Result<Method*> resolve(Thread& thread) const;
  // Finds the method in a class that the caller has already loaded. This does not initialise the class.
  [[nodiscard]] Method& in(const Class& holder) const;
  [[nodiscard]] bool is(const Method& method) const { return method.name->is(rowOf(id_).name) && isFullMatch(method); }

  // Calls exactly this method, with no virtual dispatch.
  template <typename R = void, typename... Args>
  Result<R> call(Thread& thread, const Args&... args) const {
    static_assert((!kIsRef<Args> && ...));
    return vm::call<R>(thread, *TRY(resolve(thread)), args...);
  }

  template <typename R = void, typename... Args>
  Result<R> callVirtual(Thread& thread, Handle<Object> receiver, const Args&... args) const {
    static_assert((!kIsRef<Args> && ...));
    Method* method = TRY(resolve(thread));
    return vm::call<R>(thread, *selectMethod(receiver->type(), *method), receiver, args...);
  }

  // Allocates an object, and runs this method on it as its constructor.
  template <typename... Args>
  Result<Ref<Object>> construct(Thread& thread, const Args&... args) const {
    HandleScope scope(thread);
    Handle<Object> object = scope.hold(TRY(holder().allocate(thread)));
    TRY(call(thread, object, args...));
    return object.get();
  }

 private:
  template <typename T>
  static constexpr bool kIsRef = std::is_same_v<T, Ref<Object>> || std::is_same_v<T, Ref<Array>>;

  [[nodiscard]] bool isFullMatch(const Method& method) const;

  static inline constinit Method* methods[kRowCount<MethodId>] = {};
  MethodId id_;
};

namespace known {

// The table's names for the types of reference fields. In this namespace, Object means java.lang.Object's rows.
using ObjectRef = Ref<vm::Object>;
using ArrayRef = Ref<vm::Array>;

// clang-format off
#define JDK_CLASS(id, ...) namespace id { inline constexpr KnownClass klass{ClassId::id}; }
#define JDK_FIELD(holder, id, kind, name, descriptor, type, releases) \
  namespace holder { inline constexpr KnownField<type> id{FieldId::holder##_##id}; }
#define JDK_METHOD(holder, id, ...) namespace holder { inline constexpr KnownMethod id{MethodId::holder##_##id}; }
// clang-format on
#include "vm/known/tables/members.def"

}  // namespace known
}  // namespace vm
