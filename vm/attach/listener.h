// The attach mechanism, through which a tool reaches a running VM.
//
// A tool looks for the socket /tmp/.java_pidPID. If there is none, it creates the file .attach_pidPID and sends
// SIGQUIT, and the VM then opens the socket. So a VM that nobody attaches to has no socket and no thread for it.
#pragma once

#include "options/values.h"
#include "vm/model/thread.h"

namespace vm::attach {

// Call this before the JDK boots.
void configure(const options::Values& values);
[[nodiscard]] bool isEnabled();
// Opens the socket if an option asks for that. Call it once the JDK has booted, and before the signal dispatcher
// starts.
void startIfAsked(Thread& thread, const options::Values& values);

// The signal dispatcher calls this at SIGQUIT. Returns false if the signal did not come from a tool that is attaching.
bool answerTool(Thread& thread);

}  // namespace vm::attach
