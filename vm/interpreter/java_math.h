// Java's arithmetic, in the cases where it differs from that of C++.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace vm {

// Converts as f2i and d2l do: NaN gives 0, and a value out of range saturates. In C++ both are undefined behaviour.
template <typename To, typename From>
To truncateToInteger(From value) {
  constexpr To kMin = std::numeric_limits<To>::min();
  if (std::fabs(value) < -static_cast<From>(kMin)) [[likely]]
    return static_cast<To>(value);
  if (std::isnan(value)) return 0;
  return value < 0 ? kMin : std::numeric_limits<To>::max();
}

template <typename T>
int32_t compareValues(T left, T right, int32_t ifUnordered) {
  if (left < right) return -1;
  if (left > right) return 1;
  return left == right ? 0 : ifUnordered;
}

}  // namespace vm
