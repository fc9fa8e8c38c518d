#include "port/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "port/faults.h"
#include "port/time.h"

namespace port {
namespace {

using Status = struct stat;

constexpr int kWriting = O_WRONLY | O_CLOEXEC | O_NOCTTY;
constexpr mode_t kAnyReader = 0666;
constexpr mode_t kOnlyOwnerWrites = 0644;
constexpr mode_t kOwnerOnly = 0600;
constexpr unsigned kEarlierLogsKept = 5;

// Does not follow a symbolic link.
std::optional<Status> statusOfName(const std::string& path) {
  Status status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::optional<Status> statusOfTarget(const std::string& path) {
  Status status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

// Sets errno and returns -1, which is how each of the functions below fails to return a descriptor.
int refuse(const Status& obstacle) {
  errno = S_ISDIR(obstacle.st_mode) ? EISDIR : EEXIST;
  return -1;
}

// O_EXCL follows no link, so a file or link that appears after the caller's check cannot be harmed.
int openNew(const std::string& path, mode_t mode) { return open(path.c_str(), kWriting | O_CREAT | O_EXCL, mode); }

int openToAppend(const std::string& path) { return open(path.c_str(), kWriting | O_CREAT | O_APPEND, kAnyReader); }

// The standard stream that goes to this file, or -1.
int standardStreamTo(const Status& target) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    Status status{};
    if (fstat(stream, &status) == 0 && status.st_dev == target.st_dev && status.st_ino == target.st_ino) return stream;
  }
  return -1;
}

// Appends to a stream, an empty file or a new file. Only a non-empty regular file has contents that could be lost, and
// for that this calls `openInPlaceOf`.
template <typename Open>
int openStreamOr(const std::string& path, Open openInPlaceOf) {
  const std::optional<Status> target = statusOfTarget(path);
  if (!target) return openToAppend(path);
  // A copy of the descriptor shares its position, so neither writer overwrites the other.
  if (const int stream = standardStreamTo(*target); stream >= 0) return fcntl(stream, F_DUPFD_CLOEXEC, 0);
  if (S_ISFIFO(target->st_mode) || S_ISCHR(target->st_mode)) return openToAppend(path);
  if (!S_ISREG(target->st_mode)) return refuse(*target);
  const bool namesDescriptor = path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
  return target->st_size == 0 || namesDescriptor ? openToAppend(path) : openInPlaceOf(path);
}

std::optional<std::string> nameForEarlierLog(const std::string& path, unsigned count) {
  std::optional<std::string> oldest;
  int64_t oldestNanos = INT64_MAX;
  for (unsigned number = 0; number < count; ++number) {
    std::string name = fmt::format("{}.{:0{}}", path, number, std::to_string(count - 1).size());
    const std::optional<Status> status = statusOfName(name);
    if (!status) return name;
    const int64_t nanos = status->st_mtim.tv_sec * kNanosPerSecond + status->st_mtim.tv_nsec;
    if (!S_ISREG(status->st_mode) || nanos >= oldestNanos) continue;
    oldest = std::move(name);
    oldestNanos = nanos;
  }
  errno = EEXIST;
  return oldest;
}

// If the path is a symbolic link, the link is renamed and its target stays as it is.
int openLog(const std::string& path, unsigned earlierFiles) {
  return openStreamOr(path, [&](const std::string& /*path*/) {
    const std::optional<std::string> keptName = nameForEarlierLog(path, earlierFiles);
    return keptName && rename(path.c_str(), keptName->c_str()) == 0 ? openNew(path, kAnyReader) : -1;
  });
}

// Truncates the file, which keeps its owner and mode. A file with other hard links is unlinked instead, so that its
// other names keep their contents.
int openOverEarlierResult(const std::string& path) {
  const std::optional<Status> old = statusOfName(path);
  if (old && !S_ISREG(old->st_mode)) return refuse(*old);
  if (old && old->st_nlink == 1) return open(path.c_str(), kWriting | O_TRUNC | O_NOFOLLOW);
  unlink(path.c_str());
  return openNew(path, kAnyReader);
}

int openScratch(const std::string& path) {
  const std::optional<Status> old = statusOfName(path);
  if (old && S_ISREG(old->st_mode) && old->st_uid == geteuid()) unlink(path.c_str());
  return openNew(path, kAnyReader);
}

int openFor(FileUse use, const std::string& path) {
  switch (use) {
    case FileUse::Dump:
      return openNew(path, kOwnerOnly);
    case FileUse::Log:
      return openLog(path, kEarlierLogsKept);
    case FileUse::Result:
      return openStreamOr(path, openOverEarlierResult);
    case FileUse::Scratch:
      return openScratch(path);
  }
  return -1;
}

}  // namespace

std::optional<OutputFile> OutputFile::create(const std::string& path, FileUse use) {
  const int descriptor = openFor(use, path);
  if (descriptor < 0) return std::nullopt;
  return OutputFile(descriptor, true);
}

std::optional<OutputFile> OutputFile::createLog(const std::string& path, unsigned earlierFiles) {
  const int descriptor = openLog(path, earlierFiles);
  if (descriptor < 0) return std::nullopt;
  return OutputFile(descriptor, true);
}

OutputFile::~OutputFile() {
  if (owned_) close(descriptor_);
}

bool OutputFile::write(std::string_view text) const {
  if (descriptor_ != STDERR_FILENO && isMadeToFail(Operation::Write)) return false;
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, text.data(), text.size()));
    if (count <= 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

bool OutputFile::seek(uint64_t offset) const { return lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0; }

bool replaceFile(const std::string& path, std::string_view contents) {
  if (isMadeToFail(Operation::Write)) return false;
  if (const std::optional<Status> old = statusOfName(path); old && !S_ISREG(old->st_mode)) {
    refuse(*old);
    return false;
  }
  std::string temporary = path + ".XXXXXX";
  int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  for (ssize_t written = 0; !contents.empty() && (written = write(descriptor, contents.data(), contents.size())) > 0;) {
    contents.remove_prefix(written);
  }
  bool isDone = contents.empty() && fchmod(descriptor, kOnlyOwnerWrites) == 0 && fsync(descriptor) == 0 &&
                rename(temporary.c_str(), path.c_str()) == 0;
  int cause = errno;
  close(descriptor);
  if (!isDone) unlink(temporary.c_str());
  errno = cause;
  return isDone;
}

}  // namespace port
