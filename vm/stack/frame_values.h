// The locals and the operand stack of a Java frame, in one form for interpreted and compiled frames.
#pragma once

#include <vector>

#include "vm/classfile/descriptor.h"
#include "vm/model/slot.h"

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

}  // namespace vm
