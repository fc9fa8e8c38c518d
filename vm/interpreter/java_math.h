// Java's arithmetic where it differs from C++'s.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace vm {

// NaN gives 0, and the result saturates.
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
