#include "vm/recorder/stack_traces.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <utility>

#include "port/sync.h"
#include "vm/model/class.h"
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

// Most traces are new, but most of their frames have been seen before. The recorder runs so seldom that nothing of it
// is in the processor's caches, so it keeps each frame's encoding where one memory access finds it.
struct alignas(64) KnownFrame {
  TraceFrame frame;
  ConstantRef method;
  uint8_t length;
  char encoding[31];  // two keys and two ints take at most 28 bytes
};

constexpr int kFrameCacheBits = 13;
constinit port::Mutex framesLock{port::LockRank::RecorderData};
constinit KnownFrame* knownFrames VM_GUARDED_BY(framesLock) = nullptr;

KnownFrame& slotOf(const TraceFrame& frame) VM_REQUIRES(framesLock) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  if (knownFrames == nullptr) knownFrames = new KnownFrame[size_t{1} << kFrameCacheBits]();
  const uint32_t mixed = (lowAddress(frame.body) * 4 + static_cast<uint32_t>(frame.kind)) * 3 + frame.bci * 7;
  return knownFrames[mixed * kGoldenRatio >> (sizeof(mixed) * CHAR_BIT - kFrameCacheBits)];
}

// The last kind is that of native methods.
const std::vector<ConstantRef>& frameKinds() {
  static const auto& kinds = *new std::vector<ConstantRef>([] {
    std::vector<ConstantRef> made;
    for (const char* name : {"Interpreted", "JIT compiled", "Inlined", "Native"})
      made.push_back(internText(layoutOf("jdk.types.FrameType"), name));
    return made;
  }());
  return kinds;
}

KnownFrame encodeFrame(const TraceFrame& frame) {
  static const Layout& layout = layoutOf("jdk.types.StackFrame");
  const Method& body = *frame.body;
  const bool hasBytecode = frame.bci < body.codeLength;
  KnownFrame known{frame, describe(body)};
  const Record record = encodeFields(
      layout, {{"method", known.method},
               {"lineNumber", static_cast<uint32_t>(hasBytecode ? body.lineNumber(frame.bci) : -1)},
               {"bytecodeIndex", hasBytecode ? body.bciInClassFile(frame.bci) : 0},
               {"type", body.access.isNative() ? frameKinds().back() : frameKinds()[static_cast<size_t>(frame.kind)]}});
  known.length = record.bytes.copy(known.encoding, sizeof(known.encoding));
  return known;
}

void encodeFrames(Record& out, std::span<const TraceFrame> frames) {
  out.uses.reserve(frames.size() + frameKinds().size());
  out.uses.insert(out.uses.end(), frameKinds().begin(), frameKinds().end());
  const port::LockGuard guard(framesLock);
  for (const TraceFrame& frame : frames) __builtin_prefetch(&slotOf(frame));
  for (const TraceFrame& frame : frames) {
    if (slotOf(frame).frame != frame) {
      KnownFrame encoded = [&]() VM_REQUIRES(framesLock) {
        const port::UnlockGuard unlocked(framesLock);
        return encodeFrame(frame);
      }();
      slotOf(frame) = std::move(encoded);
    }
    const KnownFrame& known = slotOf(frame);
    out.bytes.append(known.encoding, known.length);
    out.uses.push_back(known.method);
  }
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
    encodeFrames(value, frames);
    return makeConstant(layout, std::move(value));
  });
}

void forgetFrames() {
  const port::LockGuard guard(framesLock);
  delete[] std::exchange(knownFrames, nullptr);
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
