#include "vm/runtime/code_changes.h"

#include <algorithm>

#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/upcalls/compiler.h"

namespace vm {

void changeCode(Thread& thread, FunctionRef<void()> change, FunctionRef<bool(const CompiledMethod&)> isOutdated) {
  if (theVm.compiler != nullptr) return theVm.compiler->changeCode(thread, change, isOutdated);
  const StoppedWorld stopped(thread);
  change();
}

void changeBodies(Thread& thread, FunctionRef<void()> change, FunctionRef<bool(const Method&)> isChanged) {
  changeCode(thread, change, [&](const CompiledMethod& code) {
    return std::ranges::any_of(code.bodies, [&](const Method* body) { return isChanged(*body); });
  });
}

void OutdatedCode::add(const FrameCursor& frame) {
  if (!frame.isCompiled()) return;
  const CompiledMethod& code = frame.physical().compiled().code();
  if (!code.isInvalid && !has(code)) code_.push_back(&code);
}

void OutdatedCode::addAll(FrameCursor newest) {
  for (; newest; newest.next()) add(newest);
}

bool OutdatedCode::has(const CompiledMethod& code) const { return std::ranges::find(code_, &code) != code_.end(); }

void OutdatedCode::invalidate(Thread& thread) const {
  if (code_.empty()) return;
  changeCode(
      thread, [] {}, [&](const CompiledMethod& code) { return has(code); });
}

}  // namespace vm
