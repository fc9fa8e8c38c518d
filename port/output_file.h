// Creating files. The caller says what a file is for, and that decides what happens to an existing file of the same
// name. After a failure, lastErrorText() names the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace port {

// No FileUse truncates the target of a symbolic link, writes to a block device, or removes anything but a regular file.
// Below, a stream is a FIFO, a character device, or a name for one of the process's own descriptors, such as
// /dev/stdout.
enum class FileUse : uint8_t {
  // Holds the program's data. It is always a new file, which only its owner can read.
  Dump,
  // An earlier file is kept, under the first free name from NAME.0 to NAME.4 or else in place of the oldest of those.
  // A stream is written to.
  Log,
  // Replaces an earlier file, as a report or one of a set of rotating logs does. A stream is written to.
  Result,
  // Has a name that other users can guess, in a folder that they can write to. It replaces only a file that this user
  // owns.
  Scratch,
};

// Unbuffered. Closes when destroyed, unless it is a standard stream.
class OutputFile {
 public:
  [[nodiscard]] static std::optional<OutputFile> create(const std::string& path, FileUse use);
  // As FileUse::Log, but keeps up to `earlierFiles` files. Their numbers are padded with zeros to one width.
  [[nodiscard]] static std::optional<OutputFile> createLog(const std::string& path, unsigned earlierFiles);
  [[nodiscard]] static OutputFile standardOutput() { return {1, false}; }
  [[nodiscard]] static OutputFile standardError() { return {2, false}; }
  OutputFile(OutputFile&& other) noexcept
      : descriptor_(other.descriptor_), owned_(std::exchange(other.owned_, false)) {}
  OutputFile& operator=(OutputFile&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(owned_, other.owned_);
    return *this;
  }
  ~OutputFile();

  [[nodiscard]] bool write(std::string_view text) const;
  // For a dump: where the next write goes. What is skipped is a hole.
  [[nodiscard]] bool seek(uint64_t offset) const;

 private:
  OutputFile(int descriptor, bool owned) : descriptor_(descriptor), owned_(owned) {}

  int descriptor_;
  bool owned_;
};

// Replaces a file atomically: readers see the old file or the whole new one, even after a crash. Only the owner may
// write the new file, and only a regular file is replaced.
[[nodiscard]] bool replaceFile(const std::string& path, std::string_view contents);

}  // namespace port
