// Takes one sample for the profiler: what a thread was doing when a signal interrupted it.
#pragma once

#include <cstdint>
#include <span>

#include "port/address_map.h"

namespace port {
class SignalContext;
}

namespace vm {
struct Method;
struct Thread;
}  // namespace vm

namespace vm::profiler {

enum class Work : uint8_t { Optimized, Quick, Interpreted, Native, Runtime, Collector, Compiler, Other };
constexpr size_t kWorkCount = static_cast<size_t>(Work::Other) + 1;

// The low address of a Method. A signal can catch a frame half written, so a key may be garbage: compare it, but never
// dereference it.
using MethodKey = uint32_t;
constexpr MethodKey kNoMethod = 1;
constexpr MethodKey kLostFrames = 2;  // stands for callers that were beyond kMostFrames or could not be found

struct SampledFrame {
  MethodKey method;
  uint32_t position;  // a bci, or the low address of an Instruction
  bool isCompiled;
  bool isInlined;
};

// The bci for a frame's position, once its method is known to be real. -1 if the position is not in that method.
int bciAt(const Method& method, uint32_t position);

struct Sample {
  static constexpr size_t kMostFrames = 1024;

  Work work = Work::Other;
  size_t depth = 0;
  SampledFrame frames[kMostFrames + 1];  // newest first
};

// Call this from a signal handler on `thread` itself, whose native stack is `stack`. It takes no lock and allocates
// nothing.
void takeSample(const Thread& thread, port::AddressRange stack, port::SignalContext& context, Sample& sample);

}  // namespace vm::profiler
