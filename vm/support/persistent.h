#pragma once

// Marks a global that a snapshot saves and restores. It may point only into metadata, the heap or the executable.
#define VM_PERSISTENT [[gnu::section("vm_persistent")]] constinit
