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

}  // namespace vm::launcher
