// The steps of an ordinary walk are inline in the header. The guarded steps here serve an InterruptedStack.
#include "vm/stack/physical_cursor.h"

#include <utility>

#include "vm/stack/interpreted_frame.h"
#include "vm/stack/stack_guard.h"

namespace vm {

bool PhysicalCursor::enterRunGuarded(uintptr_t exitSp) {
  if (guard_->isIntactRun(exitSp)) return standOnGuarded(exitSp);
  place_ = Place::Lost;
  return true;
}

bool PhysicalCursor::stepToCompiledCallerGuarded() {
  if (!std::exchange(areCallersLost_, false)) return standOnGuarded(compiled_.callerExitSp());
  place_ = Place::Lost;
  return true;
}

bool PhysicalCursor::standOnGuarded(uintptr_t exitSp) {
  guardedPc_ = guard_->wordAt(exitSp);
  return standOn(CompiledFrame(exitSp, StackGuard::installedCodeAt(guardedPc_)));
}

void PhysicalCursor::visitRoots(gc::SlotVisitor& visitor) const {
  if (isCompiled()) {
    compiled_.visitRoots(visitor);
  } else {
    visitInterpretedRoots(*thread_, *record_, visitor);
  }
}

}  // namespace vm
