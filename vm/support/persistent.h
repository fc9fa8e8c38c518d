// Marks the global variables that belong to the start-up snapshot.
#pragma once

// The snapshot saves and restores such a variable byte for byte. The variable may therefore point only into metadata,
// the Java heap or the executable, which have the same addresses in every run.
#define VM_PERSISTENT [[gnu::section("vm_persistent")]] constinit
