// The options that only some releases of the JDK have.
#pragma once

#include "vm/launcher/options.h"

namespace vm::launcher {

// Refuses an option that the `java` of the running release does not know. The command line is parsed before the JDK is
// chosen, so the parser accepts the options of every release.
Problem checkOptionsSuitRelease(const Options& options);

}  // namespace vm::launcher
