// The constants that describe stack traces. The rules of descriptions.h hold here too.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "vm/model/thread.h"
#include "vm/recorder/constants.h"

namespace vm::recorder {

// NOLINTNEXTLINE(performance-enum-size): a TraceFrame must have no padding, because its bytes identify it
enum class FrameKind : uint32_t { Interpreted, Compiled, Inlined };

struct TraceFrame {
  const Method* body;
  int32_t bci;
  FrameKind kind;

  bool operator==(const TraceFrame&) const = default;
};

inline FrameKind frameKindOf(bool isCompiled, bool isInlined) {
  return isInlined ? FrameKind::Inlined : isCompiled ? FrameKind::Compiled : FrameKind::Interpreted;
}

// `frames` has the newest first. Null if it is empty.
ConstantRef describeTrace(std::span<const TraceFrame> frames, bool isTruncated);

// Empties the cache of frames. Call it when methods have been freed.
void forgetFrames();

// A filter names the frames to leave out of a trace.
struct FramePattern {
  std::string className;   // with slashes; empty for any class
  std::string methodName;  // empty for any method

  bool operator==(const FramePattern&) const = default;
};
constexpr int64_t kNoFilter = -1;
// Returns the filter's number, or kNoFilter if there are too many. Equal filters get the same number.
int64_t addStackFilter(std::vector<FramePattern> patterns);

// The frames of the platform or virtual thread that is calling, without the newest `skipped`.
ConstantRef describeOwnStack(const Thread& thread, int skipped = 0, int64_t filter = kNoFilter);

}  // namespace vm::recorder
