// Atomic access to plain fields. Metadata is made of plain structs, so a field that is read without a lock is accessed
// with these functions instead of being a std::atomic. (std::atomic_ref cannot read a const field before C++26.)
//
// A thread that reads a value with `acquire` also sees everything that the writer did before it called `publish`.
#pragma once

#include <type_traits>

namespace vm {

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
