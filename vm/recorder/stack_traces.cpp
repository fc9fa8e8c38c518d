#include "vm/recorder/stack_traces.h"

#include <algorithm>
#include <atomic>

#include "vm/recorder/descriptions.h"
#include "vm/recorder/encoding.h"
#include "vm/recorder/limits.h"
#include "vm/stack/frame_cursor.h"

namespace vm::recorder {
namespace {

using Filter = std::vector<FramePattern>;

// A slot is filled once, and its filter is never freed, so that a walk needs no lock.
constexpr int64_t kMostFilters = 1024;
constinit std::atomic<const Filter*> filters[kMostFilters] = {};

bool isFilteredOut(const Filter* filter, const Method& method) {
  return filter != nullptr && std::ranges::any_of(*filter, [&](const FramePattern& pattern) {
           return (pattern.className.empty() || method.holder->name->is(pattern.className)) &&
                  (pattern.methodName.empty() || method.name->is(pattern.methodName));
         });
}

void encodeFrame(Record& out, const TraceFrame& frame) {
  constexpr const char* kKindNames[] = {"Interpreted", "JIT compiled", "Inlined"};
  static const Layout& layout = layoutOf("jdk.types.StackFrame");
  const Method& body = *frame.body;
  const bool hasBytecode = frame.bci < body.codeLength;
  encodeFields(out, layout,
               {{"method", describe(body)},
                {"lineNumber", hasBytecode ? body.lineNumber(frame.bci) : -1},
                {"bytecodeIndex", hasBytecode ? body.bciInClassFile(frame.bci) : 0},
                {"type", body.access.isNative() ? "Native" : kKindNames[static_cast<size_t>(frame.kind)]}});
}

}  // namespace

ConstantRef describeTrace(std::span<const TraceFrame> frames, bool isTruncated) {
  if (frames.empty()) return nullptr;
  static const Layout& layout = layoutOf("jdk.types.StackTrace");
  // A truncated trace must differ from a whole one of the same frames, so its identity lacks the last byte. That byte
  // is the top of a FrameKind, and always zero.
  std::string_view identity = bytesOf(frames.data(), frames.size());
  identity.remove_suffix(isTruncated ? 1 : 0);
  return findOrMake(layout, identity, [&] {
    Record value;
    putNumber(value.bytes, isTruncated ? 1 : 0);
    putNumber(value.bytes, frames.size());
    for (const TraceFrame& frame : frames) encodeFrame(value, frame);
    return makeConstant(layout, std::move(value));
  });
}

int64_t addStackFilter(std::vector<FramePattern> patterns) {
  auto added = std::make_unique<const Filter>(std::move(patterns));
  for (int64_t number = 0; number < kMostFilters; ++number) {
    const Filter* occupant = nullptr;
    if (filters[number].compare_exchange_strong(occupant, added.get()))
      return static_cast<void>(added.release()), number;
    if (*occupant == *added) return number;
  }
  return kNoFilter;
}

ConstantRef describeOwnStack(const Thread& thread, int skipped, int64_t filter) {
  const Filter* patterns = filter >= 0 && filter < kMostFilters ? filters[filter].load() : nullptr;
  const size_t depth = limits.stackDepth;
  std::vector<TraceFrame> frames;
  frames.reserve(depth);
  FrameCursor frame(thread, StackOwner::CurrentThread);
  for (; frame && skipped > 0; --skipped) frame.next();
  for (; frame && frames.size() < depth; frame.next()) {
    if (isFilteredOut(patterns, frame.method())) continue;
    frames.push_back({&frame.method(), frame.bci(), frameKindOf(frame.isCompiled(), frame.isInlined())});
  }
  return describeTrace(frames, static_cast<bool>(frame));
}

}  // namespace vm::recorder
