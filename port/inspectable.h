// Marks the globals from which the inspector (ddr/inspect/) starts to read a core file. The structure blob describes
// their types, and the records made here give their addresses.
#pragma once

namespace port {

// The name is stored in the record and not pointed to, since core files leave out read-only data.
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
