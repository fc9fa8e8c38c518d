// -Xshare: chooses between restoring a snapshot and a cold boot, which runs all of the JDK's initialisation.
#pragma once

#include "vm/launcher/java_home.h"
#include "vm/launcher/options.h"

namespace vm::launcher {

// Restores the snapshot of an installed JAVA_HOME, the snapshot beside the executable, or else the snapshot in the
// user's cache. If no file is usable, it starts a background process that puts a new snapshot in the cache for later
// runs. Returns the reason if this run must boot cold.
Problem restoreFromSnapshot(const Options& options, const options::Values& values);

// Where -Xshare:dump writes by default: beside the executable for its own JDK, and for any other JDK or a wide
// alignment of objects in the user's cache folder, which this creates.
OrProblem<std::string> defaultSnapshotPath(const ChosenJdk& jdk, size_t alignment);

}  // namespace vm::launcher
