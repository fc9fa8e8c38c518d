// Chooses the JDK whose class library the VM runs, and the java.home that programs see. See docs/install.md.
#pragma once

#include "vm/launcher/options.h"

namespace vm::launcher {

// Sets runningRelease, options.bootPaths.javaHome and options.javaHome. If `heedsVariable` is set, JAVA_HOME takes
// precedence over the home in which the VM is installed.
Problem chooseJdk(Options& options, bool heedsVariable);

// The value of a line such as JAVA_VERSION="17.0.9" in the JDK's `release` file; empty if there is none.
std::string releaseValue(const std::string& jdk, const std::string& key);

}  // namespace vm::launcher
