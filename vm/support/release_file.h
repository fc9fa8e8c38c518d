// The file `release` of a JDK, which gives its version without running it.
#pragma once

#include <string>

namespace vm {

// The value of a line such as JAVA_VERSION="17.0.9"; empty if there is none.
std::string releaseValue(const std::string& jdk, const std::string& key);

}  // namespace vm
