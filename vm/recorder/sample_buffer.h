// Carries samples from signal handlers to an ordinary thread, without a lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "vm/profiler/sample.h"

namespace vm::recorder {

struct SampleHeader {
  static constexpr size_t kMostNameChars = 64;

  int64_t ticks;
  // A virtual thread may be gone when its sample is read, so the sample itself describes it. 0 for a platform thread.
  int64_t virtualId;
  char16_t virtualName[kMostNameChars];
  int32_t nameLength;  // of the whole name, which may be longer
  int32_t osId;
  uint16_t depth;
  bool isTruncated;
  bool isSafe;  // the thread was in native code, or blocking in the VM

  [[nodiscard]] std::u16string_view name() const { return {virtualName, std::min<size_t>(nameLength, kMostNameChars)}; }
};

struct StoredSample {
  const SampleHeader* header;
  std::span<const profiler::SampledFrame> frames;
};

// Handlers fill one half of the buffer while the other is being read.
class SampleBuffer {
 public:
  SampleBuffer();

  // For a signal handler on `thread`. If the half is full, the sample counts as lost.
  void add(const Thread& thread, port::SignalContext& context);
  // Only one thread at a time may call this. The result is good until the next call.
  std::vector<StoredSample> take();

 private:
  // Enough for a second of some 5,000 samples at the default depth. Only the part that is used takes memory.
  static constexpr size_t kHalfBytes = size_t{4} << 20;

  struct Half {
    std::atomic<size_t> used = 0;
    std::atomic<int> writers = 0;
    alignas(SampleHeader) char bytes[kHalfBytes];

    char* allocate(size_t count);
  };

  Half halves_[2];
  std::atomic<Half*> filling_ = halves_;
};

}  // namespace vm::recorder
