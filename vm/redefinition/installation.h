// Makes prepared versions the newest of their classes.
#pragma once

#include <span>

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// Stops the world once for all of them.
void installVersions(Thread& thread, std::span<Class* const> versions);

}  // namespace vm
