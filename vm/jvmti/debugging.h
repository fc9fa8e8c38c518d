// What the debugging parts of JVMTI share. probes/interests.h explains how the VM serves them.
#pragma once

#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/thread_view.h"
#include "vm/probes/probe_events.h"
#include "vm/runtime/code_changes.h"

namespace vm::jvmti {

// Offers a capability that makes the VM debuggable, which can be decided only before any Java code runs.
void offerForDebugging(Registry& registry, Capability capability);

// For a function that works only on the calling thread or on one that is suspended. Gives THREAD_NOT_ALIVE too.
jvmtiError checkIsHeld(const Call& call, Handle<Object> javaThread);

// Calls a callback whose arguments are the JNIEnv, the thread, the method, and then `more`.
template <typename Callback, typename... More>
void callAt(const Delivery& to, const ProbePlace& place, More... more) {
  to.call<Callback>(to.jni, to.currentThread(), idOfBody(*place.body), more...);
}

// Events place a native method at 0.
inline jlocation locationOf(const ProbePlace& place) { return place.body->bciInClassFile(place.bci); }

}  // namespace vm::jvmti
