// Reads and writes a field or array element whose type is known only at run time.
#pragma once

#include "vm/classfile/descriptor.h"
#include "vm/model/object.h"
#include "vm/model/slot.h"

namespace vm {

// `holder` is the mirror for a static field.
Slot loadValue(Ref<Object> holder, size_t offset, Type type);
void storeValue(Ref<Object> holder, size_t offset, Type type, Slot value);

}  // namespace vm
