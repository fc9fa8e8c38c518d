// The locals and the operand stack of a Java frame, in one form for interpreted and compiled frames.
#pragma once

#include <vector>

#include "vm/classfile/descriptor.h"
#include "vm/model/slot.h"

namespace vm {

struct FrameValue {
  // The type is Int for an int or float, Long for the first slot of a long or double, or Reference. It is Void if the
  // slot holds nothing, as when compiled code has dropped a dead value. An eliminated object reads as null.
  Type type;
  Slot slot;
};

struct FrameValues {
  std::vector<FrameValue> locals;
  std::vector<FrameValue> stack;  // without the arguments of the call that is under way
};

}  // namespace vm
