// The interpreter's records form one stack. Each boundary among them, and the thread itself, may point to a run of
// compiled frames that is newer than the records below it.
#include "vm/stack/stack_walker.h"

#include "vm/interpreter/frames.h"
#include "vm/model/vm.h"
#include "vm/upcalls/compiler.h"

namespace vm {

void walkStack(Thread& thread, ActivationVisitor visit, Detail detail) {
  uintptr_t exitSp = thread.exitSp;
  for (const Frame* frame = thread.frame;; ++frame) {
    if (exitSp != 0 && theVm.compiler->walkFrames(thread, exitSp, visit, detail) == Walk::Stop) return;
    if (frame == thread.oldestFrame) return;
    exitSp = frame->method == nullptr ? frame->exitSp : 0;
    if (frame->method != nullptr && visitInterpretedFrame(thread, *frame, visit, detail) == Walk::Stop) return;
  }
}

void visitStackRoots(Thread& thread, gc::SlotVisitor& visitor) {
  if (thread.exitSp != 0) theVm.compiler->visitFrameRoots(thread, thread.exitSp, visitor);
  const Slot* end = nullptr;
  for (Frame* frame = thread.frame; frame != thread.oldestFrame; end = frame++->slots) {
    if (frame->method != nullptr)
      visitInterpretedRoots(*frame, end, visitor);
    else if (frame->exitSp != 0)
      theVm.compiler->visitFrameRoots(thread, frame->exitSp, visitor);
  }
}

}  // namespace vm
