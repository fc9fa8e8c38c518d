// Files and the standard streams. A Problem from here holds only the cause, and the caller adds the file's name.
#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "port/problem.h"

namespace port {

// The cause of the failure that a thin wrapper of a system call has just reported as false, null or nothing.
[[nodiscard]] std::string lastErrorText();

OrProblem<std::string> readFile(const std::string& path, size_t maxBytes = SIZE_MAX);
// Treats an earlier file of that name as FileUse::Result does.
Problem writeFile(const std::string& path, std::string_view contents);
bool removeFile(const std::string& path);

struct FileStatus {
  bool isDirectory;
  uint64_t size;
  int64_t modifiedNanos;
};

[[nodiscard]] std::optional<FileStatus> fileStatus(const std::string& path);
[[nodiscard]] bool fileExists(const std::string& path);  // a directory counts
[[nodiscard]] bool isDirectory(const std::string& path);
[[nodiscard]] bool isSameFile(const std::string& first, const std::string& second);
[[nodiscard]] std::optional<std::string> realPath(const std::string& path);
// The directory's entries, sorted, without "." and "..".
[[nodiscard]] std::optional<std::vector<std::string>> listDirectory(const std::string& path);
// Creates the directories that a file of this name would be in.
bool createParentDirectories(const std::string& path);

// Unbuffered, and safe in a signal handler.
bool writeOutput(std::string_view text);
bool writeError(std::string_view text);
// Prints "warning: " and the text as a line on standard error, unless warnings have been silenced.
void warn(std::string_view text);
void silenceWarnings();

// As vfprintf, for a FILE* that a native library has passed in.
int printToStream(void* stream, const char* format, va_list arguments);
// A line of standard input, without the line feed. Returns nullopt at the end of the input.
[[nodiscard]] std::optional<std::string> readInputLine();

// A whole file, read-only.
class MappedFile {
 public:
  static OrProblem<MappedFile> open(const std::string& path);
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  [[nodiscard]] std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  explicit MappedFile(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  std::span<const uint8_t> bytes_;
};

}  // namespace port
