// Which events the environments want. An environment wants an event on a thread if it has set a callback for the event,
// and has enabled the event for that thread or for all. None of the queries reaches a safepoint.
#pragma once

#include "hooks/hooks.h"
#include "hooks/listen_if.h"
#include "vm/jvmti/registry.h"

namespace vm::jvmti {

// The first two are one load each. They ask about any environment.
bool isWanted(jvmtiEvent event);  // on at least one thread
bool isWantedOnAllThreads(jvmtiEvent event);
bool isWantedOn(jvmtiEvent event, ThreadId thread);

// Whether the event is to be sent to this environment now, which also depends on the phase.
bool isDue(const Environment& env, jvmtiEvent event, ThreadId thread);

// Call this from a Reaction.
using hooks::listenIf;

// Keeps the listener for as long as some environment wants the JVMTI event into which it turns the VM's.
template <typename Event, void (*Listener)(Event&), jvmtiEvent Number>
void forward(Registry& registry) {
  registry.onEventsChanged(bitOf(Number), [](Thread* /*thread*/) { listenIf<Event, Listener>(isWanted(Number)); });
}

// The rest serves the parts that manage environments, extensions and the end of a thread.
void setCallback(Environment& env, jvmtiEvent event, void* callback, const ChangeScope& change);
void dropEventsOf(Environment& env, const ChangeScope& change);
// Drops all that is kept for the thread which `thread` is running, as that ends.
void forgetCurrentThread(Thread& thread);

}  // namespace vm::jvmti
