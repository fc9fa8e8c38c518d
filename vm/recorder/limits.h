// The recorder's sizes. The JDK sets them as its classes start, and again for -XX:FlightRecorderOptions and
// JFR.configure.
#pragma once

#include <atomic>
#include <cstddef>

#include "options/option.h"

namespace vm::recorder {

struct Limits {
  static constexpr options::Range kStackDepths{1, 2048};
  static constexpr options::Range kMemorySizes{size_t{1} << 20, size_t{1} << 40};
  static constexpr options::Range kThreadBufferSizes{size_t{4} << 10, size_t{256} << 20};
  static constexpr options::Range kChunkSizes = kMemorySizes;

  std::atomic<size_t> stackDepth = kStackDepths.least;
  std::atomic<size_t> memoryBytes = kMemorySizes.least;  // for the events that are not on disk
  std::atomic<size_t> threadBufferBytes = kThreadBufferSizes.least;
  std::atomic<size_t> chunkBytes = kChunkSizes.least;  // a larger chunk is due to end
};

inline constinit Limits limits;

}  // namespace vm::recorder
