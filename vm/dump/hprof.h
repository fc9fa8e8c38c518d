// Heap dumps in the HPROF binary format, which heap analysers read.
#pragma once

#include <string>

namespace vm {

// The world must be stopped. The file is compressed with gzip if its name ends in .gz.
bool writeHprof(const std::string& path);

}  // namespace vm
