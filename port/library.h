// Shared libraries.
#pragma once

#include <cstdint>
#include <string>

#include "port/problem.h"

namespace port {

using LibraryHandle = void*;

// Functions are bound at their first call. The thread keeps its floating-point mode.
OrProblem<LibraryHandle> openLibrary(const char* path);
void closeLibrary(LibraryHandle library);
// Null if the library has no such symbol.
[[nodiscard]] void* findSymbol(LibraryHandle library, const char* name);

// "libc.so.6!write+0x1d", as far as it is known; empty if the address is in no library.
[[nodiscard]] std::string describeCodeAddress(uintptr_t address);

}  // namespace port
