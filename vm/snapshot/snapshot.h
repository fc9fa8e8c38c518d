// Saves a booted VM in a file, and restores it. A snapshot holds the metadata, the heap and the VM_PERSISTENT globals.
// Each is restored at the address that it had, so no pointer needs relocating.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "port/image_file.h"
#include "port/problem.h"
#include "vm/model/thread.h"
#include "vm/runtime/process.h"

namespace vm {

// Call this after prepareJdkForSnapshot. The VM cannot run Java code afterwards.
Problem saveSnapshot(Thread& thread, const std::string& javaHome, const std::string& path);

struct RestoreOutcome {
  Problem problem;             // if there is a problem, the VM's state has not been changed
  bool isFileAtFault = false;  // the file is missing or unusable, so a new snapshot could help
};

// Call this after the heap has been created, but before any thread or metadata exists. resumeJdk then takes the place
// of bootJdk.
RestoreOutcome restoreSnapshot(const std::string& javaHome, std::span<const Property> properties,
                               const OrProblem<port::ImageFile>& file, const std::string& path);

}  // namespace vm
