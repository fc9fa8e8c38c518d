// Handles signals from outside the process. A signal handler cannot run Java code, so it only counts the signal and
// wakes a daemon thread. The daemon passes each signal to the JDK's Java handlers, except for SIGQUIT, which it answers
// with a thread dump.
#pragma once

#include <cstdint>

#include "vm/model/thread.h"

namespace vm {

// The numbers are those that jdk.internal.misc.Signal uses. Any other number is the address of a native handler.
enum class SignalAction : intptr_t { Refused = -1, Default = 0, Ignore = 1, Dispatch = 2 };

// Returns the previous action, or Refused if the action for this signal cannot be changed. The caller holds the Java
// lock of Signal.handle.
SignalAction setSignalAction(int signal, SignalAction action);

// From now on SIGQUIT does not end the process, unless -Xrs is set. A tool may send it at any time, so call this early.
void catchQuitSignal();

// A process starts with the signals blocked that its parent had blocked. Call this before starting any thread.
void unblockInheritedSignals();

// Call this after the JDK has booted. Signals that arrived earlier are then dispatched. `takeQuit` is offered each
// SIGQUIT first, and returns whether the signal was meant for it.
void startSignalDispatcher(Thread& thread, bool (*takeQuit)(Thread&));

// Fires QuitRequested, and prints a thread dump.
void answerQuitSignal(Thread& thread);

}  // namespace vm
