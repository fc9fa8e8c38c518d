// Which JDK's class library to run on, and what to tell programs of where Java is. See docs/install.md.
#pragma once

#include "vm/launcher/options.h"

namespace vm::launcher {

// Sets options.bootPaths.javaHome and options.javaHome.
Problem chooseJdk(Options& options, bool heedsVariable);

// The value of a line such as JAVA_VERSION="17.0.9" in the JDK's `release` file; empty if there is none.
std::string releaseValue(const std::string& jdk, const std::string& key);

}  // namespace vm::launcher
