// The JDK release that the VM runs on, and the ranges of releases that the rows of the tables belong to.
#pragma once

#include <cstdint>

namespace vm {

constexpr int kRunningRelease = 17;

// A range of releases that includes both its ends. A row whose range lacks the running release matches nothing.
struct Releases {
  static constexpr uint8_t kOpenEnd = UINT8_MAX;

  uint8_t first;
  uint8_t last = kOpenEnd;

  [[nodiscard]] constexpr bool has(int release) const { return first <= release && release <= last; }
  [[nodiscard]] constexpr bool hasRunning() const { return has(kRunningRelease); }
};

constexpr Releases kSince17{17};
constexpr Releases kOnly17{17, 17};

}  // namespace vm
