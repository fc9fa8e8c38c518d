// Choosing between a snapshot and a cold boot.
#pragma once

#include "vm/launcher/options.h"

namespace vm::launcher {

// Restores the snapshot beside the executable, or else the one in the user's cache. If neither is any good, it has a
// new one made there for later runs. Gives the reason if this run must boot cold.
Problem restoreFromSnapshot(const Options& options, const options::Values& values);

// Where -Xshare:dump writes by default.
std::string installedSnapshotPath();

}  // namespace vm::launcher
