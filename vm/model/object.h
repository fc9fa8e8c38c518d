// Java objects as the runtime sees them, and the types through which C++ refers to them.
//
// The collector moves objects, so a raw address goes stale at any safepoint. A Ref is such an address, for use between
// safepoints. A Handle or a Root goes through a slot that the collector updates, and so stays valid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "gc/access.h"
#include "gc/object.h"
#include "port/check.h"

namespace vm {

struct Class;

#ifdef VM_ASSERTIONS
extern uint64_t collectionCount;
#endif

// A reference, possibly null, that is valid until the next safepoint. Any function that takes a Thread& may reach one.
// In the assertions build, using a Ref after a collection ends the process.
template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  explicit Ref(T* object) : object_(object) {}
  template <typename U>
  requires std::is_base_of_v<T, U> Ref(Ref<U> other) : object_(other.get()) {}

  [[nodiscard]] T* get() const {
#ifdef VM_ASSERTIONS
    if (object_ != nullptr && madeAt_ != collectionCount) port::fatal("a Ref was kept across a collection");
#endif
    return object_;
  }
  T* operator->() const { return get(); }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref& other) const { return get() == other.get(); }

  template <typename U>
  [[nodiscard]] Ref<U> as() const {
    return Ref<U>(static_cast<U*>(get()));
  }

 private:
  T* object_ = nullptr;
#ifdef VM_ASSERTIONS
  uint64_t madeAt_ = collectionCount;
#endif
};

struct Object : gc::Object {
  [[nodiscard]] Class& type() const { return *reinterpret_cast<Class*>(uintptr_t{shapeAddress}); }

  // These are the functions of gc/access.h, for the runtime's types.
  [[nodiscard]] Ref<Object> loadReference(size_t offset) { return refTo(gc::HeapAccess::load(this, offset)); }
  [[nodiscard]] Ref<Object> loadAnyReference(size_t offset) { return refTo(gc::HeapAccess::loadAnySlot(this, offset)); }
  [[nodiscard]] Ref<Object> peekReference(size_t offset) { return refTo(gc::HeapAccess::peek(this, offset)); }
  void storeReference(size_t offset, Ref<Object> value) { gc::HeapAccess::store(this, offset, value.get()); }

 private:
  static Ref<Object> refTo(gc::Object* object) { return Ref<Object>(static_cast<Object*>(object)); }
};

struct Array : Object {
  static constexpr size_t kElementsOffset = gc::Array::kElementsOffset;

  int32_t length;

  template <gc::PlainData T>
  [[nodiscard]] std::span<T> elements() {
    return {&at<T>(kElementsOffset), static_cast<size_t>(length)};
  }

  // For arrays of references. Neither checks the index or the type.
  [[nodiscard]] Ref<Object> load(size_t index) { return loadReference(referenceOffset(index)); }
  void store(size_t index, Ref<Object> value) { storeReference(referenceOffset(index), value); }

  static constexpr size_t referenceOffset(size_t index) { return kElementsOffset + index * sizeof(gc::CompressedRef); }
};

// A reference that survives collections: the address of a slot that the collector updates. It may be null.
// A JNI local or global reference is such an address too.
template <typename T>
class Handle {
 public:
  Handle() = default;
  Handle(std::nullptr_t) {}
  explicit Handle(Object** slot) : slot_(slot) {}
  template <typename U>
  requires std::is_base_of_v<T, U> Handle(Handle<U> other) : slot_(other.slot()) {}

  [[nodiscard]] Ref<T> get() const { return Ref<T>(operator->()); }
  template <typename U>
  requires std::is_base_of_v<U, T>
  operator Ref<U>() const { return get(); }
  T* operator->() const { return slot_ == nullptr ? nullptr : static_cast<T*>(*slot_); }
  explicit operator bool() const { return operator->() != nullptr; }
  void set(Ref<T> value) const { *slot_ = value.get(); }
  [[nodiscard]] Object** slot() const { return slot_; }

  template <typename U>
  [[nodiscard]] Handle<U> as() const {
    return Handle<U>(slot_);
  }

 private:
  Object** slot_ = nullptr;
};

// A reference held by metadata, in a slot that its Loader gives out.
struct Root : gc::CompressedRef {
  [[nodiscard]] Ref<Object> load() const { return Ref<Object>(static_cast<Object*>(get())); }
  void store(Ref<Object> value) { __atomic_store_n(&bits, of(value.get()).bits, __ATOMIC_RELEASE); }
};

}  // namespace vm
