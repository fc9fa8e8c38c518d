// Heap dumps in the HPROF binary format, which heap analysers read.
#pragma once

#include <string>

namespace vm {

constexpr int kHighestGzipLevel = 9;

// The world must be stopped. With the level 0, the file is compressed only if its name ends in .gz.
bool writeHprof(const std::string& path, int gzipLevel = 0);

}  // namespace vm
