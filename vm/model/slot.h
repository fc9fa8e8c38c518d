// The untyped 64-bit cell in which the interpreter and the runtime hold a Java value.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace vm {

struct Object;

// A Slot holds one local, operand, argument or result. A long or double fits in one slot, but leaves the next one
// unused so that the numbering matches the bytecode's. The upper half of an int or float is unspecified. A boolean,
// byte, char or short is held as an int, and a reference as a full, uncompressed address.
struct Slot {
  uint64_t bits;

  template <typename T>
  [[nodiscard]] static Slot of(T value) {
    if constexpr (std::is_pointer_v<T>)
      return {reinterpret_cast<uintptr_t>(value)};
    else if constexpr (std::is_same_v<T, float>)
      return {std::bit_cast<uint32_t>(value)};
    else if constexpr (sizeof(T) == 8)
      return {std::bit_cast<uint64_t>(value)};
    else
      return {static_cast<uint32_t>(static_cast<int32_t>(value))};
  }

  template <typename T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T>)
      return reinterpret_cast<T>(bits);
    else if constexpr (std::is_same_v<T, float>)
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    else if constexpr (sizeof(T) == 8)
      return std::bit_cast<T>(bits);
    else
      return static_cast<T>(static_cast<int32_t>(bits));
  }

  [[nodiscard]] Object* object() const { return as<Object*>(); }
};

}  // namespace vm
