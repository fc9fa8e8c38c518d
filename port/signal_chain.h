// Signal chaining, by which a library can handle the same signals as the VM. The VM's handler runs first, and passes on
// a signal that it has no use for. Private to port/.
//
// A handler that was there before the VM's is simply kept. One that comes later would replace the VM's, unless the
// JDK's libjsig.so is preloaded. That library takes over `sigaction`: it learns which signals are the VM's, and only
// stores the handlers that others give for them.
#pragma once

namespace port {

// Calls `install`, which sets the VM's handlers. Call this only once, because libjsig.so keeps only the last set.
void installChainedHandlers(void (*install)());
// `install` calls this before it sets the handler of each signal.
void keepEarlierHandler(int signal);

// Takes the arguments of a signal handler. False if no library has a handler for the signal.
bool callChainedHandler(int signal, void* info, void* machine);

// Sets SIG_DFL in a way that libjsig.so cannot intercept.
void forceDefaultSignalAction(int signal);

}  // namespace port
