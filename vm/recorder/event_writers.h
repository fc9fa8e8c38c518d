// The VM's half of the JDK's EventWriter, with which Java code encodes its events straight into a ThreadBuffer.
//
// Each platform thread has one writer, which the virtual threads that it carries share. Nothing that a writer calls can
// unmount a virtual thread, so an event begins and ends on the same carrier.
#pragma once

#include <cstdint>

#include "vm/model/thread.h"
#include "vm/recorder/constants.h"

namespace vm::recorder {

// The JDK calls this as each event begins, and newWriter if the result is null. It reaches no safepoint.
Object* currentWriter();
Result<Ref<Object>> newWriter(Thread& thread);

// Returns the key of a constant for the event that the calling thread is writing.
int64_t keyForEvent(ConstantRef constant);
// The writer has `used` bytes of an event, and no room for `wanted` more.
void makeRoom(Thread& thread, Handle<Object> writer, int32_t used, int32_t wanted);
// Returns its argument, which tells the JDK that the event need not be written again.
int64_t commitUpTo(int64_t address);

}  // namespace vm::recorder
