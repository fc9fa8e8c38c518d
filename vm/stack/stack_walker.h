// The one way to look at a thread's Java frames, whether interpreted, compiled, inlined or native.
#pragma once

#include <span>
#include <vector>

#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/support/function_ref.h"

namespace gc {
class SlotVisitor;
}

namespace vm {

struct FrameValue {
  // Int for an int or float, Long for the first slot of a long or double, Reference, or Void if the slot holds nothing:
  // compiled code drops the values that it is done with. An object that it has eliminated reads as null.
  Type type;
  Slot slot;
};

struct FrameValues {
  std::vector<FrameValue> locals;
  std::vector<FrameValue> stack;  // without the arguments of the call that is under way
};

// The monitors and values are good only during the visit.
struct Activation {
  Method* method;
  int bci;  // 0 in a native method, or one that has not begun
  bool isCompiled;
  std::span<Object* const> monitors;  // outermost first
  const FrameValues* values;          // null unless asked for, and in a method that is native or has not begun
};

enum class Walk : uint8_t { Continue, Stop };

enum class Detail : uint8_t {
  Position,
  Monitors,
  LocalReferences,  // other locals may be left out
  Everything,       // analyses the bytecode of each interpreted frame, which is slow
};

using ActivationVisitor = FunctionRef<Walk(const Activation&)>;

// Newest first. `thread` is the current one, or the world is stopped. The visitor must not reach a safepoint.
void walkStack(Thread& thread, ActivationVisitor visit, Detail detail = Detail::Position);

void visitStackRoots(Thread& thread, gc::SlotVisitor& visitor);

}  // namespace vm
