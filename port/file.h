// Files and the standard streams. After a failure, lastErrorText() names the cause.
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

namespace port {

[[nodiscard]] std::string lastErrorText();

[[nodiscard]] std::optional<std::string> readFile(const std::string& path, size_t maxBytes = SIZE_MAX);
[[nodiscard]] bool writeFile(const std::string& path, std::string_view contents);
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
// The names in it, sorted, without "." and "..".
[[nodiscard]] std::optional<std::vector<std::string>> listDirectory(const std::string& path);
// Creates the directories that a file of this name would be in.
bool createParentDirectories(const std::string& path);

// Unbuffered, and safe in a signal handler.
bool writeOutput(std::string_view text);
bool writeError(std::string_view text);

// As vfprintf, to a FILE of a library's.
int printToStream(void* stream, const char* format, va_list arguments);
// From standard input, without the line feed. Nothing at the end.
[[nodiscard]] std::optional<std::string> readInputLine();

// A whole file, read-only.
class MappedFile {
 public:
  [[nodiscard]] static std::optional<MappedFile> open(const std::string& path);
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

// Unbuffered. Closes when destroyed, unless it is a standard stream.
class OutputFile {
 public:
  // Empties the file if it exists.
  [[nodiscard]] static std::optional<OutputFile> create(const std::string& path);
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

 private:
  OutputFile(int descriptor, bool owned) : descriptor_(descriptor), owned_(owned) {}

  int descriptor_;
  bool owned_;
};

}  // namespace port
