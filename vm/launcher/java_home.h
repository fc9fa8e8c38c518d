// Chooses the JDK whose class library the VM runs, and the java.home that programs see. See docs/install.md.
#pragma once

#include <string>

#include "port/problem.h"

namespace vm::launcher {

struct ChosenJdk {
  std::string path;
  std::string javaHome;   // as programs see it: `path`, or a home of links to its files
  bool isExecutablesOwn;  // the JDK that this executable uses when JAVA_HOME is not set
};

// Also sets runningRelease. If `heedsVariable` is set, JAVA_HOME takes precedence over the home in which the VM is
// installed.
OrProblem<ChosenJdk> chooseJdk(bool heedsVariable);

// The value of a line such as JAVA_VERSION="17.0.9" in the JDK's `release` file; empty if there is none.
std::string releaseValue(const std::string& jdk, const std::string& key);

}  // namespace vm::launcher
