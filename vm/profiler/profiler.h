// -Xprof: samples all threads by processor time, and reports as the VM exits.
#pragma once

#include <string>

namespace vm {

// On the main thread, before it runs Java code. With a `path`, collapsed stacks go there. Compiled code should be made
// with -Xjit:positions. Returns what is wrong, or nothing.
[[nodiscard]] std::string startProfiler(const std::string& path);

}  // namespace vm
