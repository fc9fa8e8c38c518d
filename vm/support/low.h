// 32-bit pointers. Metadata, compiled code and the VM's executable all lie below 2 GB (port/address_map.h), so the
// upper half of a pointer to any of them is zero and need not be stored.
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

// A pointer to something below 2 GB. It converts to and from T*, and cannot point to the stack or to malloc's memory.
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
