// Files that hold memory of the process for a later run to map.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "port/problem.h"

namespace port {

class ImageFile {
 public:
  static OrProblem<ImageFile> open(const std::string& path);
  ImageFile(ImageFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ImageFile& operator=(ImageFile&&) = delete;
  ~ImageFile();

  // True if only this user, root or the owner of the executable can have written the file.
  [[nodiscard]] bool isTrustworthy() const;
  [[nodiscard]] uint64_t size() const;
  [[nodiscard]] bool read(uint64_t offset, void* buffer, size_t bytes) const;
  // Maps part of the file copy-on-write, replacing any mapping there. Offset and address are multiples of the page
  // size.
  [[nodiscard]] bool mapAt(uintptr_t address, uint64_t offset, size_t bytes) const;

 private:
  friend class PrivateFolder;

  explicit ImageFile(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

// The linker's hash of the executable; empty if it has none.
[[nodiscard]] std::string_view executableBuildId();

// Starts a program at low priority, in the root folder and with core files forbidden. It is not a child of this
// process, and inherits no open file. Both lists end with null. Call this before any thread is started.
void spawnDetached(const char* const* arguments, const char* const* environment);
// Runs a program likewise, but as a child at the usual priority, and waits for it to end. If the program fails, the
// Problem is what it wrote on standard error.
Problem runToEnd(const char* const* arguments, const char* const* environment);

}  // namespace port
