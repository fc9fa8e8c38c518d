// A folder that no other user can write to, for a cache or a shared file. It is held open, so it cannot be swapped for
// another once it has been checked, and no symbolic link in it is followed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "port/image_file.h"
#include "port/problem.h"

namespace port {

class PrivateFolder {
 public:
  // Creates the folder and its missing parents, accessible to the owner only. Fails if the folder is a symbolic link,
  // or if another user owns it or can write to it.
  static OrProblem<PrivateFolder> open(const std::string& path);
  PrivateFolder(PrivateFolder&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  PrivateFolder& operator=(PrivateFolder&&) = delete;
  ~PrivateFolder();

  [[nodiscard]] int descriptor() const { return descriptor_; }  // for the rest of port/
  OrProblem<ImageFile> openImage(const std::string& name) const;
  [[nodiscard]] std::optional<int64_t> modifiedNanos(const std::string& name) const;
  // Sets the entry's modification time to now, or creates an empty file if there is no such entry.
  [[nodiscard]] bool touch(const std::string& name) const;

 private:
  explicit PrivateFolder(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace port
