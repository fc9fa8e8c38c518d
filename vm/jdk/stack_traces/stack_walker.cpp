// The native methods of StackWalker. The three releases ask for the same walk through different signatures, which are
// at the end of the file.
#include <algorithm>
#include <optional>

#include "vm/continuations/continuations.h"
#include "vm/continuations/stack_chunk.h"
#include "vm/jdk/invoke/member_names.h"
#include "vm/jdk/stack_traces/live_frame.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/jdk/stack_traces/stack_trace.h"
#include "vm/known/known.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

constexpr auto kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";

using Self = Handle<Object>;

// The state of one walk by a StackWalker. It lives in the C++ frame of callStackWalk, which calls back into Java and
// passes its address as the "anchor". The JDK hands the anchor to fetchStackFrames for each further batch of frames. A
// batch resumes where the last batch stopped, so a walk pays only for the frames that it asks for.
class BatchedWalk {
 public:
  // Walks the frames of `continuation` if there is one. Otherwise it walks the thread's, down to the entry of the
  // continuation that has `scope`, if there is one.
  BatchedWalk(Thread& thread, int64_t mode, int32_t skipped, Handle<Object> scope, Handle<Object> continuation)
      : mode_(mode), continuation_(thread.hold(continuation.get())), frame_(ownFrames(thread, scope)) {
    if (continuation) moveTo(continuation);
    while (frame_ && isWalkerClass(*frame_.method().holder)) frame_.next();
    for (; frame_ && skipped > 0; --skipped) frame_.next();
    skipHiddenFrames();
  }

  static BatchedWalk& at(int64_t anchor) { return *reinterpret_cast<BatchedWalk*>(anchor); }
  [[nodiscard]] int64_t anchor() const { return reinterpret_cast<int64_t>(this); }

  // The JDK keeps the continuation from running until the walk ends.
  void moveTo(Ref<Object> continuation) {
    continuation_.set(continuation);
    const StackChunk chunk(continuation);
    frozen_ = chunk.hasFrames() ? chunk.view() : nullptr;
    frame_ = frozen_ != nullptr ? FrameCursor(frozen_->thread()) : FrameCursor(PhysicalCursor::none(Thread::current()));
    skipHiddenFrames();
  }

  // A @CallerSensitive method may not call StackWalker.getCallerClass. Call this before the first batch.
  Result<> checkNotCallerSensitive(Thread& thread) const {
    if ((mode_ & kGetCallerClass) == 0 || !frame_ || !frame_.method().isCallerSensitive) return {};
    return raise(thread, errors::kUnsupportedOperation,
                 "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                 frame_.method().sourceSignature());
  }

  // Returns the index after the last element that it filled.
  Result<int32_t> fill(Thread& thread, Handle<Array> buffer, int32_t start, int32_t end) {
    int32_t index = start;
    for (; index < std::min(end, buffer->length) && frame_; ++index) {
      TRY(describeFrame(thread, buffer, index));
      frame_.next();
      skipHiddenFrames();
    }
    return index;
  }

 private:
  // The bits of `mode`, as StackStreamFactory defines them.
  static constexpr int64_t kClassesOnly = 0x2;
  static constexpr int64_t kGetCallerClass = 0x4;
  static constexpr int64_t kShowHiddenFrames = 0x20;
  static constexpr int64_t kLiveFrames = 0x100;

  static PhysicalCursor ownFrames(const Thread& thread, Handle<Object> scope) {
    const ContinuationEntry* entry = scope ? entryOfScope(thread, scope) : nullptr;
    return PhysicalCursor::newerThan(thread, entry != nullptr ? *entry->record : *thread.stack.oldestFrame);
  }

  static bool isWalkerClass(const Class& type) {
    return known::StackWalker::klass.is(type) || known::AbstractStackWalker::klass.is(type) ||
           (type.superclass != nullptr && known::AbstractStackWalker::klass.is(*type.superclass));
  }

  void skipHiddenFrames() {
    if (((mode_ & kShowHiddenFrames) != 0 || theVm.settings.showsHiddenFrames) && (mode_ & kGetCallerClass) == 0)
      return;
    while (frame_ && frame_.method().isHidden) frame_.next();
  }

  // A ClassFrameInfo names a class, or if it is a StackFrameInfo, a method.
  Result<> fillClassFrameInfo(Thread& thread, Handle<Object> info) const {
    Method& method = frame_.method();
    known::ClassFrameInfo::flags.set(info, known::ClassFrameInfo::flags.get(info) | frameFlagsOf(method));
    if ((mode_ & kClassesOnly) != 0) {
      known::ClassFrameInfo::classOrMemberName.set(info, method.holder->mirror());
      return {};
    }
    const Ref<Object> resolved = TRY(known::ResolvedMethodName::klass.allocate(thread));
    known::ResolvedMethodName::vmholder.set(resolved, method.holder->mirror());
    known::ResolvedMethodName::vmMethod.set(resolved, &method);
    known::ClassFrameInfo::classOrMemberName.set(info, resolved);
    return {};
  }

  Result<> describeFrame(Thread& thread, Handle<Array> buffer, int32_t index) const {
    HandleScope scope(thread);
    const Handle<Object> info = scope.hold(buffer->load(index));
    if (known::ClassFrameInfo::klass.exists()) {
      TRY(fillClassFrameInfo(thread, info));
    } else if ((mode_ & kClassesOnly) != 0) {
      buffer->store(index, frame_.method().holder->mirror());
    } else {
      initMemberName(known::StackFrameInfo::memberName.get(info), frame_.method());
    }
    if ((mode_ & kClassesOnly) != 0) return {};
    known::StackFrameInfo::bci.set(info, frame_.bci());
    known::StackFrameInfo::vmVersion.set(info, frame_.method().version().mirror());
    if ((mode_ & kLiveFrames) == 0) return {};
    if (frozen_ != nullptr) frozen_->refresh(StackChunk(continuation_).words(), StackChunk(continuation_).objects());
    return describeLiveFrame(thread, frame_, info);
  }

  int64_t mode_;
  Handle<Object> continuation_;
  std::unique_ptr<StackImageView> frozen_;  // the continuation's frames
  FrameCursor frame_;                       // the next frame to report
};

Method& methodOfFrame(Ref<Object> info) {
  if (known::StackFrameInfo::memberName.exists())
    return *known::MemberName::vmMethod.get(known::StackFrameInfo::memberName.get(info));
  return *known::ResolvedMethodName::vmMethod.get(known::ClassFrameInfo::classOrMemberName.get(info));
}

Result<> initElement(Thread& thread, Handle<Object> element, Handle<Object> info) {
  return fillStackTraceElement(thread, element, {&methodOfFrame(info), known::StackFrameInfo::bci.get(info)});
}

Result<> expandFrame(Thread& thread, Handle<Object> info) {
  const Method& method = methodOfFrame(info);
  const Ref<Object> name = TRY(internString(thread, method.name->text()));
  known::StackFrameInfo::name.set(info, name);
  if (known::StackFrameInfo::type.get(info)) return {};
  const Ref<Object> descriptor = TRY(newString(thread, method.descriptor->text()));
  known::StackFrameInfo::type.set(info, descriptor);
  return {};
}

void setContinuation(Thread& /*thread*/, Self /*walker*/, int64_t anchor, Handle<Array> /*buffer*/,
                     Handle<Object> continuation) {
  if (continuation) BatchedWalk::at(anchor).moveTo(continuation);
}

// Up to JDK 21, a batch is given by its number of frames, and the VM reports where it ended.

Result<Ref<Object>> walkByCount(Thread& thread, Self walker, int64_t mode, int32_t skipped, Handle<Object> scope,
                                Handle<Object> continuation, int32_t count, int32_t start, Handle<Array> buffer) {
  BatchedWalk walk(thread, mode, skipped, scope, continuation);
  TRY(walk.checkNotCallerSensitive(thread));
  const int32_t end = TRY(walk.fill(thread, buffer, start, start + count));
  return known::AbstractStackWalker::doStackWalk.call<Ref<Object>>(thread, walker, walk.anchor(), skipped, count, start,
                                                                   end);
}

Result<Ref<Object>> walkOwnStackByCount(Thread& thread, Self walker, int64_t mode, int32_t skipped, int32_t count,
                                        int32_t start, Handle<Array> buffer) {
  return walkByCount(thread, walker, mode, skipped, nullptr, nullptr, count, start, buffer);
}

Result<int32_t> fetchByCount(Thread& thread, Self /*walker*/, int64_t /*mode*/, int64_t anchor, int32_t count,
                             int32_t start, Handle<Array> buffer) {
  return BatchedWalk::at(anchor).fill(thread, buffer, start, start + count);
}

// From JDK 25, a batch is given by where it must end, and the VM reports its number of frames.

Result<Ref<Object>> walkByEnd(Thread& thread, Self walker, int32_t mode, int32_t skipped, Handle<Object> scope,
                              Handle<Object> continuation, int32_t limit, int32_t start, Handle<Array> buffer) {
  BatchedWalk walk(thread, mode, skipped, scope, continuation);
  const int32_t end = TRY(walk.fill(thread, buffer, start, limit));
  return known::AbstractStackWalker::doStackWalk.call<Ref<Object>>(thread, walker, walk.anchor(), skipped, end - start,
                                                                   start, end);
}

Result<int32_t> fetchByEnd(Thread& thread, Self /*walker*/, int32_t /*mode*/, int64_t anchor, int32_t /*lastCount*/,
                           int32_t limit, int32_t start, Handle<Array> buffer) {
  return TRY(BatchedWalk::at(anchor).fill(thread, buffer, start, limit)) - start;
}

}  // namespace

void bindStackWalkerNatives(NativeTable& natives) {
  natives.bind<walkOwnStackByCount>(kWalker, "callStackWalk", kOnly17);
  natives.bind<walkByCount>(kWalker, "callStackWalk", kOnly21);
  natives.bind<walkByEnd>(kWalker, "callStackWalk", kSince25);
  natives.bind<fetchByCount>(kWalker, "fetchStackFrames", kUntil21);
  natives.bind<fetchByEnd>(kWalker, "fetchStackFrames", kSince25);
  natives.bind<setContinuation>(kWalker, "setContinuation", kSince21);
  natives.bind<expandFrame>("java/lang/StackFrameInfo", "expandStackFrameInfo", kSince25);
  natives.bind<initElement>("java/lang/StackTraceElement", "initStackTraceElement");
}

}  // namespace vm
