// A booted VM in a file: the metadata, the heap and the VM_PERSISTENT globals, each to be put back at its address.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "port/image_file.h"
#include "port/problem.h"
#include "vm/model/thread.h"
#include "vm/runtime/process.h"

namespace vm {

// After prepareJdkForSnapshot. The VM cannot run Java code afterwards.
Problem saveSnapshot(Thread& thread, const std::string& javaHome, const std::string& path);

struct RestoreOutcome {
  Problem problem;  // if there is one, nothing has changed
  bool isFileAtFault = false;
};

// When the heap exists, but no thread or metadata yet. resumeJdk then takes the place of bootJdk.
RestoreOutcome restoreSnapshot(const std::string& javaHome, std::span<const Property> properties,
                               const OrProblem<port::ImageFile>& file, const std::string& path);

}  // namespace vm
