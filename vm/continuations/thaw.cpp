// The interpreter's records and slots go back in one piece. Each run of compiled frames, however, needs the stub and
// the C++ frames that would have been below it, to take its result. So thawing recurses from the oldest frame to the
// newest, one level for each boundary, and each level finishes a call when the levels above it have returned.
#include "vm/continuations/thaw.h"

#include <algorithm>

#include "vm/model/vm.h"
#include "vm/stack/interpreted_frame.h"
#include "vm/upcalls/compiler.h"
#include "vm/upcalls/interpreter_services.h"

namespace vm {
namespace {

class Thaw {
 public:
  Thaw(Thread& thread, StackImage image, Frame* newest, FunctionRef<Slot()> finishNewest)
      : thread_(thread), image_(image), newest_(newest), finishNewest_(finishNewest) {}

  // Runs all frames that are newer than the boundary record, and pops that record.
  Slot runAbove(Frame* boundary) {
    Frame* record = boundary;
    while (record != newest_ && (record - 1)->method != nullptr) --record;
    const Slot calleeResult = record == newest_ ? runNewest() : runFromBoundary(record - 1);
    thread_.stack.exitSp = 0;
    const Slot result = theVm.interpreter->continueAfterInstruction(thread_, calleeResult);
    thread_.stack.exitSp = boundary->exitSp;
    thread_.stack.frame = boundary + 1;
    return result;
  }

 private:
  // Runs the compiled frames that called in at the boundary, and all newer frames.
  Slot runFromBoundary(Frame* boundary) {
    if (boundary->exitSp == 0) return runAbove(boundary);
    const StackImage::Run& run = image_.runAt(boundary->exitSp);
    return theVm.compiler->resumeInCall(thread_, run.frames(), run.result, run.calleeResult, [&] {
      boundary->exitSp = std::exchange(thread_.stack.exitSp, 0);
      return runAbove(boundary);
    });
  }

  Slot runNewest() {
    thread_.stack.frame = newest_;
    if (image_.header().newestRun != 0) {
      const StackImage::Run& run = image_.runAt(image_.header().newestRun);
      if (run.hasRegisters)
        return theVm.compiler->resumeAfterLocking(thread_, run.frames(), run.result, *run.registers());
      return theVm.compiler->resumeInCall(thread_, run.frames(), run.result, run.calleeResult, finishNewest_);
    }
    const Slot result = finishNewest_();
    if (newest_->ip == nullptr) ++thread_.stack.frame;  // a native method has returned
    return result;
  }

  Thread& thread_;
  StackImage image_;
  Frame* newest_;
  FunctionRef<Slot()> finishNewest_;
};

}  // namespace

bool hasRoomToThaw(const Thread& thread, const Frame& base, uintptr_t sp, const StackImage::Header& image,
                   size_t spareBytes) {
  const size_t freeBytes = reinterpret_cast<const char*>(&base) - reinterpret_cast<const char*>(firstFreeSlot(base));
  return image.interpreterBytes + kRoomToDeoptimize + spareBytes <= freeBytes &&
         thread.stack.nativeLimit + image.nativeBytes + spareBytes <= sp;
}

void thaw(Thread& thread, StackImage image, FunctionRef<Slot()> finishNewest) {
  Frame* base = thread.stack.frame;
  Slot* slots = firstFreeSlot(*base);
  Frame* newest = base - image.records().size();
  std::ranges::copy(image.slots(), slots);
  std::ranges::transform(image.records(), newest, [&](Frame record) {
    record.slots = slots + reinterpret_cast<uintptr_t>(record.slots);
    return record;
  });
  Thaw(thread, image, newest, finishNewest).runAbove(base - 1);
}

}  // namespace vm
