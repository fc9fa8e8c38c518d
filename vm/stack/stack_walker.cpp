// The interpreter's records form one stack. Each boundary among them, and the thread itself, may point to a run of
// compiled frames that is newer than the records below it.
#include "vm/stack/stack_walker.h"

#include "vm/stack/compiled_frame.h"
#include "vm/stack/interpreted_frame.h"

namespace vm {
namespace {

Walk walkRun(uintptr_t exitSp, ActivationVisitor visit, Detail detail) {
  for (CompiledFrame frame(exitSp); frame; frame = frame.caller()) {
    if (frame.visitScopes(visit, detail) == Walk::Stop) return Walk::Stop;
  }
  return Walk::Continue;
}

void visitRootsOfRun(uintptr_t exitSp, gc::SlotVisitor& visitor) {
  for (CompiledFrame frame(exitSp); frame; frame = frame.caller()) frame.visitRoots(visitor);
}

}  // namespace

void walkStack(Thread& thread, ActivationVisitor visit, Detail detail) {
  uintptr_t exitSp = thread.stack.exitSp;
  for (const Frame* frame = thread.stack.frame;; ++frame) {
    if (exitSp != 0 && walkRun(exitSp, visit, detail) == Walk::Stop) return;
    if (frame == thread.stack.oldestFrame) return;
    exitSp = frame->method == nullptr ? frame->exitSp : 0;
    if (frame->method != nullptr && visitInterpretedFrame(thread, *frame, visit, detail) == Walk::Stop) return;
  }
}

void visitStackRoots(Thread& thread, gc::SlotVisitor& visitor) {
  if (thread.stack.exitSp != 0) visitRootsOfRun(thread.stack.exitSp, visitor);
  const Slot* end = nullptr;
  for (Frame* frame = thread.stack.frame; frame != thread.stack.oldestFrame; end = frame++->slots) {
    if (frame->method != nullptr)
      visitInterpretedRoots(*frame, end, visitor);
    else if (frame->exitSp != 0)
      visitRootsOfRun(frame->exitSp, visitor);
  }
}

}  // namespace vm
