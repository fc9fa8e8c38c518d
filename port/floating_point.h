// The processor's floating-point mode, which each thread keeps in the register MXCSR. Java needs the default mode:
// round to nearest, keep subnormal numbers, and trap on nothing. Libraries for audio, graphics and fast arithmetic
// change it.
#pragma once

#include <cstdint>

namespace port {

inline constexpr uint32_t kDefaultFloatingPoint = 0x1f80;

[[nodiscard]] inline bool isDefaultFloatingPoint(uint32_t mode = __builtin_ia32_stmxcsr()) {
  constexpr uint32_t kStatusBits = 0x3f;  // these only record what has happened
  return (mode & ~kStatusBits) == kDefaultFloatingPoint;
}

inline void useDefaultFloatingPoint() { __builtin_ia32_ldmxcsr(kDefaultFloatingPoint); }

// Uses the default mode until the scope ends, and then gives the caller its own back.
class DefaultFloatingPointScope {
 public:
  DefaultFloatingPointScope() {
    if (!isDefaultFloatingPoint(callersMode_)) [[unlikely]]
      useDefaultFloatingPoint();
  }
  ~DefaultFloatingPointScope() {
    if (!isDefaultFloatingPoint(callersMode_)) [[unlikely]]
      __builtin_ia32_ldmxcsr(callersMode_);
  }
  DefaultFloatingPointScope(const DefaultFloatingPointScope&) = delete;
  DefaultFloatingPointScope& operator=(const DefaultFloatingPointScope&) = delete;

 private:
  uint32_t callersMode_ = __builtin_ia32_stmxcsr();
};

}  // namespace port
