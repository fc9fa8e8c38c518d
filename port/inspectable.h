// Globals that a reader of a core file starts from. The blob gives their types; this gives their addresses.
#pragma once

namespace port {

// The name is inline, since core files leave out read-only data.
struct InspectableGlobal {
  char name[24];
  const volatile void* address;
};

}  // namespace port

// At namespace scope, after the variable.
#define VM_INSPECTABLE(variable)                                                                       \
  [[gnu::used, gnu::section("vm_inspectable")]] constinit ::port::InspectableGlobal variable##Record { \
#variable, &(variable)                                                                             \
  }
