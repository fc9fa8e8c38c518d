// The runtime's part of java.lang.ref. The collector clears references and chains them into a pending list. The JDK's
// Reference Handler thread then takes that list and enqueues each reference.
#pragma once

#include "gc/client.h"
#include "vm/model/thread.h"

namespace vm {

gc::ReferenceLayout referenceLayout();
int64_t softReferenceClock();
// The head of the pending list, which the Reference Handler has not taken yet.
Object*& clearedReferences();
// Called at the end of each pause. It advances the soft reference clock, and wakes the Reference Handler if it has
// work.
void finishReferenceProcessing();

Result<> registerFinalizer(Thread& thread, Handle<Object> object);

}  // namespace vm
