// Pointers to metadata, code and VM data, all of which lie below 2 GB.
#pragma once

#include <cstdint>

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

}  // namespace vm
