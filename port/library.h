// Shared libraries.
#pragma once

#include <cstdint>
#include <string>

namespace port {

using LibraryHandle = void*;

// Null on failure, with the loader's explanation in `error`. Functions are bound at their first call.
[[nodiscard]] LibraryHandle openLibrary(const char* path, std::string* error = nullptr);
void closeLibrary(LibraryHandle library);
// Null if there is none.
[[nodiscard]] void* findSymbol(LibraryHandle library, const char* name);

// "libc.so.6!write+0x1d", as far as it is known; empty if the address is in no library.
[[nodiscard]] std::string describeCodeAddress(uintptr_t address);

}  // namespace port
