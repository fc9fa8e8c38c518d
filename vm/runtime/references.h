// java.lang.ref: what the collector must know of it, and the hand-over of cleared references.
#pragma once

#include "gc/client.h"
#include "vm/model/thread.h"

namespace vm {

gc::ReferenceLayout referenceLayout();
int64_t softReferenceClock();
// The chain that the reference handler has not taken yet.
Object*& clearedReferences();
// At the end of each pause.
void announceClearedReferences();

Result<> registerFinalizer(Thread& thread, Handle<Object> object);

}  // namespace vm
