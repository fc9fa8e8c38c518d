#pragma once

#include <string>

namespace vm {

// Writes the heap in the HPROF format, gzipped if the name ends in .gz. The world is stopped.
bool writeHprof(const std::string& path);

}  // namespace vm
