// Readies the VM's side of the recorder, when a program first asks for jdk.jfr.FlightRecorder.
#pragma once

#include "vm/model/thread.h"

namespace vm::recorder {

// Throws IllegalStateException if the recorder is disabled, or cannot work with this JDK.
Result<> createRecorder(Thread& thread);
Result<> requireSchema(Thread& thread);

}  // namespace vm::recorder
