// The events on which JVMTI is built. Unlike those of hooks/, each is fired where its thread may reach a safepoint, so
// a listener may call an agent, which may run Java code. They carry handles, and so traces and vitrine/agent.h lack
// them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "hooks/hooks.h"
#include "vm/classfile/bytes.h"
#include "vm/model/thread.h"

namespace vm {
struct Loader;
}

namespace vm::tool_events {

template <typename Event>
bool isHooked() {
  return hooks::Hooks::isHooked<Event>();
}

template <typename Event>
Event fire(Event event) {
  return hooks::Hooks::fire(event);
}

// The boot has got far enough for JNI to work, and later far enough for classes outside java.base to load.
struct BaseClassesReady {
  Thread& thread;
};
struct ModulesReady {
  Thread& thread;
};
// The program has ended, and its shutdown hooks have run.
struct VmDying {
  Thread& thread;
};

// What agents have made of one class file.
struct Transformation {
  std::optional<std::vector<uint8_t>> result;
  // The file as it was before a change that a retransformation must be able to undo, if there was such a change.
  std::optional<std::vector<uint8_t>> retransformationInput;
};

// Not fired for a hidden class.
struct ClassFileLoading {
  Thread& thread;
  Loader& loader;
  const char* name;  // null if only the file says
  Handle<Object> protectionDomain;
  Bytes bytes;
  Transformation& transformation;
};
// A class that an agent has changed is complete, but no other thread can find it yet.
struct TransformedClassMade {
  Thread& thread;
  Class& type;
  Transformation& transformation;
};
struct ClassDefined {
  Thread& thread;
  Class& type;
};
struct ClassPrepared {
  Thread& thread;
  Class& type;
};

struct NativeBinding {
  Thread& thread;
  Method& method;
  void* function;  // a listener may change it
};

struct PlatformThreadStarting {
  Thread& thread;
};
struct PlatformThreadEnding {
  Thread& thread;
};

// A virtual thread tries to leave its carrier in order to wait for a monitor, and later runs again. The JDK's own code
// reports every other mount and unmount.
struct UnmountingForMonitor {
  Thread& thread;
};
struct MountedAfterMonitor {
  Thread& thread;
};

struct MonitorEntering {
  Thread& thread;
  Handle<Object> object;
};
struct MonitorEntered {
  Thread& thread;
  Handle<Object> object;
};
struct MonitorWaiting {
  Thread& thread;
  Handle<Object> object;
  int64_t millis;
};
struct MonitorWaited {
  Thread& thread;
  Handle<Object> object;
  bool hasTimedOut;
};

// The thread is about to get an OutOfMemoryError.
struct ResourceExhausted {
  Thread& thread;
  std::string_view message;
};

}  // namespace vm::tool_events
