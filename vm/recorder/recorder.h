// Flight Recorder: the VM's side of the JDK's module jdk.jfr. docs/flight-recorder.md has an overview.
#pragma once

#include "options/values.h"
#include "port/problem.h"
#include "vm/model/thread.h"

namespace vm::recorder {

// Call this before the log starts and any class is loaded. The values must last as long as the process.
void install(const options::Values& values);
// Starts the recordings of -XX:StartFlightRecording, once the JDK has booted.
Problem startRequestedRecordings(Thread& thread, const options::Values& values);

}  // namespace vm::recorder
