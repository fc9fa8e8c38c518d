// The one way to look at a thread's Java frames, whether interpreted, compiled, inlined or native.
#pragma once

#include <span>

#include "vm/classes/members.h"
#include "vm/runtime/object.h"
#include "vm/support/function_ref.h"

namespace gc {
class SlotVisitor;
}

namespace vm {

struct Activation {
  Method* method;
  int bci;  // 0 in a native method, or one that has not begun
  bool isCompiled;
  std::span<Object* const> monitors;  // outermost first; only with Detail::Monitors, and only during the visit
  std::span<Object* const> locals;    // the references among them, likewise with Detail::Locals
};

enum class Walk : uint8_t { Continue, Stop };
enum class Detail : uint8_t { Position, Monitors, Locals };

using ActivationVisitor = FunctionRef<Walk(const Activation&)>;

// Newest first. `thread` is the current one, or the world is stopped. The visitor must not reach a safepoint.
void walkStack(Thread& thread, ActivationVisitor visit, Detail detail = Detail::Position);

void visitStackRoots(Thread& thread, gc::SlotVisitor& visitor);

}  // namespace vm
