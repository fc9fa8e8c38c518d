// References that belong to no thread or class: the VM's own, and JNI's global and weak global references.
#pragma once

#include "vm/runtime/object.h"

namespace gc {
class SlotVisitor;
}

namespace vm {

// The caller must be Running. A weak one becomes null when its object dies.
Handle<Object> newGlobalHandle(Ref<Object> object);
Handle<Object> newWeakHandle(Ref<Object> object);
void deleteGlobalHandle(Handle<Object> handle);  // of either kind

// Whether the address is a slot of that kind that is in use.
bool isGlobalHandle(Object* const* slot);
bool isWeakHandle(Object* const* slot);

void visitGlobalHandles(gc::SlotVisitor& visitor);
void visitWeakHandles(gc::SlotVisitor& visitor);

}  // namespace vm
