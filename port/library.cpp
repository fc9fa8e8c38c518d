#include "port/library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cfenv>
#include <string_view>

namespace port {

OrProblem<LibraryHandle> openLibrary(const char* path) {
  // A library that was linked with -ffast-math has a constructor that turns on flush-to-zero.
  std::fenv_t floatingPoint;
  std::fegetenv(&floatingPoint);
  LibraryHandle library = dlopen(path, RTLD_LAZY);
  std::fesetenv(&floatingPoint);
  if (library == nullptr) return Problem(dlerror());
  return library;
}

void closeLibrary(LibraryHandle library) { dlclose(library); }

void* findSymbol(LibraryHandle library, const char* name) { return dlsym(library, name); }

std::string describeCodeAddress(uintptr_t address) {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(address), &info) == 0) return {};
  std::string_view file = info.dli_fname;
  file.remove_prefix(file.rfind('/') + 1);
  if (info.dli_sname == nullptr)
    return fmt::format("{}+{:#x}", file, address - reinterpret_cast<uintptr_t>(info.dli_fbase));
  return fmt::format("{}!{}+{:#x}", file, info.dli_sname, address - reinterpret_cast<uintptr_t>(info.dli_saddr));
}

}  // namespace port
