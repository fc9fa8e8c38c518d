// Which vector instructions compiled code may use. The compiler reads this, and so does the Vector API.
#pragma once

#include <algorithm>
#include <cstdint>

namespace vm {

struct VectorSettings {
  static constexpr int32_t kAvx512 = 3;  // as -XX:UseAVX counts
  static constexpr int32_t kMostBytes = 64;

  static int32_t levelOfProcessor();

  int32_t level = levelOfProcessor();
  int32_t mostBytes = kMostBytes;

  [[nodiscard]] bool usesAvx512() const { return level >= kAvx512; }
  // The size of the widest vector, or 0 if the options rule vectors out.
  [[nodiscard]] int32_t vectorBytes() const;
};

}  // namespace vm
