#include "port/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "port/faults.h"
#include "port/mapping_ledger.h"
#include "port/output_file.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

// An open file that is not a directory.
class InputFile {
 public:
  explicit InputFile(const std::string& path) : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0 || fstat(descriptor_, &status_) != 0) return;
    usable_ = !S_ISDIR(status_.st_mode);
    if (!usable_) errno = EISDIR;
  }
  ~InputFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] bool usable() const { return usable_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] size_t size() const { return status_.st_size; }

 private:
  int descriptor_;
  struct stat status_ {};
  bool usable_ = false;
};

}  // namespace

std::string lastErrorText() { return std::strerror(errno); }

OrProblem<std::string> readFile(const std::string& path, size_t maxBytes) {
  const InputFile file(path);
  if (!file.usable()) return Problem(lastErrorText());
  // Pipes and the files of /proc have no size, so only the end of the data ends the loop.
  std::string contents(std::max(std::min(file.size(), maxBytes) + 1, kPageSize), '\0');
  size_t filled = 0;
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.descriptor(), &contents[filled], contents.size() - filled));
    if (count < 0) return Problem(lastErrorText());
    if (count == 0) break;
    filled += count;
    if (filled > maxBytes) return Problem(std::strerror(EFBIG));
    if (filled == contents.size()) contents.resize(filled * 2);
  }
  contents.resize(filled);
  return contents;
}

Problem writeFile(const std::string& path, std::string_view contents) {
  const std::optional<OutputFile> file = OutputFile::create(path, FileUse::Result);
  return file && file->write(contents) ? Problem() : lastErrorText();
}

bool removeFile(const std::string& path) { return std::remove(path.c_str()) == 0; }

std::optional<FileStatus> fileStatus(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{S_ISDIR(status.st_mode), static_cast<uint64_t>(status.st_size),
                    status.st_mtim.tv_sec * kNanosPerSecond + status.st_mtim.tv_nsec};
}

bool fileExists(const std::string& path) { return fileStatus(path).has_value(); }

bool isDirectory(const std::string& path) {
  const std::optional<FileStatus> status = fileStatus(path);
  return status && status->isDirectory;
}

bool isSameFile(const std::string& first, const std::string& second) {
  struct stat a {};
  struct stat b {};
  return stat(first.c_str(), &a) == 0 && stat(second.c_str(), &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

std::optional<std::string> realPath(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  if (realpath(path.c_str(), resolved.data()) == nullptr) return std::nullopt;
  return resolved.data();
}

std::optional<std::vector<std::string>> listDirectory(const std::string& path) {
  DIR* directory = opendir(path.c_str());
  if (directory == nullptr) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* entry = readdir(directory)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(directory);
  std::sort(names.begin(), names.end());
  return names;
}

bool createParentDirectories(const std::string& path) {
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (mkdir(path.substr(0, slash).c_str(), 0777) != 0 && errno != EEXIST) return false;
  }
  return true;
}

bool writeOutput(std::string_view text) { return OutputFile::standardOutput().write(text); }

bool writeError(std::string_view text) { return OutputFile::standardError().write(text); }

static constinit std::atomic<bool> areWarningsSilenced = false;

void warn(std::string_view text) {
  if (!areWarningsSilenced) writeError("warning: " + std::string(text) + "\n");
}

void silenceWarnings() { areWarningsSilenced = true; }

int printToStream(void* stream, const char* format, va_list arguments) {
  return std::vfprintf(static_cast<FILE*>(stream), format, arguments);
}

std::optional<std::string> readInputLine() {
  std::string line;
  for (int each = 0; (each = std::getchar()) != '\n'; line += static_cast<char>(each)) {
    if (each == EOF) return line.empty() ? std::nullopt : std::optional(line);
  }
  return line;
}

OrProblem<MappedFile> MappedFile::open(const std::string& path) {
  const InputFile file(path);
  if (!file.usable()) return Problem(lastErrorText());
  if (file.size() == 0) return MappedFile(std::span<const uint8_t>());
  if (isMadeToFail(Operation::Mapping)) return Problem(lastErrorText());
  void* start = mmap(nullptr, file.size(), PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) return Problem(lastErrorText());
  noteMapped(start, file.size(), MemoryScope::current());
  return MappedFile({static_cast<const uint8_t*>(start), file.size()});
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) release(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace port
