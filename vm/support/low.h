// Pointers to metadata, code and VM data, all of which lie below 2 GB, and the means to share them between threads.
#pragma once

#include <cstdint>
#include <type_traits>

namespace vm {

template <typename T>
uint32_t lowAddress(T* pointer) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}

template <typename T>
T* fromLowAddress(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address});
}

// A pointer in 32 bits.
template <typename T>
struct Low {
  uint32_t address = 0;

  Low() = default;
  Low(T* pointer) : address(lowAddress(pointer)) {}
  [[nodiscard]] T* get() const { return fromLowAddress<T>(address); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }
};

// Metadata is plain structs, so fields that are read without a lock go through these in place of std::atomic.
template <typename T>
T acquire(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_ACQUIRE);
  return value;
}

template <typename T>
void publish(T& field, std::type_identity_t<T> value) {
  __atomic_store(&field, &value, __ATOMIC_RELEASE);
}

template <typename T>
bool compareAndSet(T& field, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return __atomic_compare_exchange(&field, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

}  // namespace vm
