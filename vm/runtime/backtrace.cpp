// Throwable.backtrace holds an Object[]. Its first element is a long[] of CodePositions. The other elements are the
// mirrors of the unloadable classes in the trace, which keep those classes and their Methods alive. Throwables that are
// made with the same stack may share one backtrace.
#include "vm/runtime/backtrace.h"

#include <algorithm>
#include <vector>

#include "vm/known/known.h"
#include "vm/model/core_classes.h"
#include "vm/model/loader.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/stack_memo.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

constexpr int kReservedDepth = 32;
// Set in the first position's bci when the exception arose in a hidden frame above it.
constexpr int32_t kBelowHiddenFrame = 1 << 30;

// Lists the frames, newest first. It omits the throwable's own fillInStackTrace calls, then its constructors, and all
// hidden frames.
std::vector<CodePosition> capture(Thread& thread, const Class& throwable, size_t limit) {
  static const PermanentSymbol fillIn = intern(known::Throwable::fillInStackTrace.name());
  std::vector<CodePosition> positions;
  if (!theVm.settings.recordsStackTraces) return positions;
  positions.reserve(kReservedDepth);
  enum class Skipping : uint8_t { FillIn, Constructors, Nothing } skipping = Skipping::FillIn;
  int32_t hiddenMark = 0;
  for (FrameCursor frame(thread, StackOwner::CurrentThread); frame; frame.next()) {
    Method& method = frame.method();
    if (skipping != Skipping::Nothing) {
      bool isOwn = throwable.isSubtypeOf(*method.holder);
      if (isOwn && skipping == Skipping::FillIn && method.name == fillIn) continue;
      skipping = isOwn && method.isConstructor() ? Skipping::Constructors : Skipping::Nothing;
      if (skipping == Skipping::Constructors) continue;
    }
    if (method.isHidden && !theVm.settings.showsHiddenFrames)
      hiddenMark = kBelowHiddenFrame;
    else
      positions.push_back({&method, positions.empty() ? frame.bci() | hiddenMark : frame.bci()});
    if (positions.size() >= limit) break;
  }
  return positions;
}

bool canBeUnloaded(CodePosition position) { return !position.method->version().loader->isPermanent; }

// Allocates the arrays of a backtrace, which record() then fills in.
Result<> attachBacktrace(Thread& thread, Handle<Object> throwable, size_t depth, size_t mirrors) {
  HandleScope scope(thread);
  Handle<Array> positions = scope.hold(TRY(newPrimitiveArray(thread, Type::Long, static_cast<int32_t>(depth))));
  Ref<Array> backtrace = TRY(newArray(thread, *coreClasses.objectArray, static_cast<int32_t>(1 + mirrors)));
  backtrace->store(0, positions);
  known::Throwable::backtrace.set(throwable, backtrace);
  return {};
}

std::span<CodePosition> positionsIn(Ref<Array> backtrace) {
  return backtrace->load(0).as<Array>()->elements<CodePosition>();
}

std::span<CodePosition> positionsOf(Ref<Object> throwable) {
  return positionsIn(known::Throwable::backtrace.get(throwable));
}

void record(Ref<Object> throwable, const std::vector<CodePosition>& positions) {
  std::copy(positions.begin(), positions.end(), positionsOf(throwable).begin());
  size_t next = 1;
  for (CodePosition position : positions) {
    if (canBeUnloaded(position))
      known::Throwable::backtrace.get(throwable)->store(next++, position.method->version().mirror());
  }
  known::Throwable::depth.set(throwable, static_cast<int32_t>(positions.size()));
}

// Returns false if the heap is full.
bool store(Thread& thread, Handle<Object> throwable, const std::vector<CodePosition>& positions) {
  known::Throwable::depth.set(throwable, 0);
  size_t mirrors = std::count_if(positions.begin(), positions.end(), canBeUnloaded);
  if (attachBacktrace(thread, throwable, positions.size(), mirrors).failed()) {
    thread.takeException();
    return false;
  }
  record(throwable, positions);
  return true;
}

}  // namespace

void fillInBacktrace(Thread& thread, Handle<Object> throwable) {
  const StackMemo memo(thread, &throwable->type());
  if (const Ref<Array> shared = memo.find().as<Array>()) {
    known::Throwable::backtrace.set(throwable, shared);
    known::Throwable::depth.set(throwable, static_cast<int32_t>(positionsIn(shared).size()));
  } else if (store(thread, throwable, capture(thread, throwable->type(), theVm.settings.maxTraceFrames()))) {
    memo.remember(known::Throwable::backtrace.get(throwable));
  }
}

void refillBacktraceIn(Thread& thread, Handle<Object> throwable, Method& native) {
  if (!theVm.settings.recordsStackTraces) return;
  std::vector<CodePosition> positions = capture(thread, throwable->type(), theVm.settings.maxTraceFrames());
  if (!positions.empty()) positions[0].bci &= ~kBelowHiddenFrame;
  positions.insert(positions.begin(), {&native, 0});
  positions.resize(std::min(positions.size(), theVm.settings.maxTraceFrames()));
  store(thread, throwable, positions);
}

Result<> reserveBacktrace(Thread& thread, Handle<Object> throwable) {
  return attachBacktrace(thread, throwable, kReservedDepth, kReservedDepth);
}

void fillInReservedBacktrace(Thread& thread, Ref<Object> throwable) {
  record(throwable, capture(thread, throwable->type(), kReservedDepth));
}

int32_t backtraceDepth(Ref<Object> throwable) { return known::Throwable::depth.get(throwable); }

CodePosition backtracePosition(Ref<Array> backtrace, int32_t index) {
  const CodePosition position = positionsIn(backtrace)[index];
  return {position.method, position.bci & ~kBelowHiddenFrame};
}

bool aroseInHiddenFrame(Ref<Object> throwable) { return (positionsOf(throwable)[0].bci & kBelowHiddenFrame) != 0; }

}  // namespace vm
