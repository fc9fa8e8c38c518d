#include "port/shared_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <optional>
#include <vector>

#include "port/file.h"
#include "port/mapping_ledger.h"

namespace port {
namespace {

using Status = struct stat;

// O_NONBLOCK keeps a planted FIFO from blocking the caller.
constexpr int kReading = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  operator int() const { return number_; }

 private:
  int number_;
};

std::optional<Status> statusOf(int descriptor) {
  Status status{};
  return descriptor >= 0 && fstat(descriptor, &status) == 0 ? std::optional(status) : std::nullopt;
}

OrProblem<std::span<uint8_t>> mapFile(int file, size_t bytes, int sharing) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing, file, 0);
  if (start == MAP_FAILED) return Problem(lastErrorText());
  noteMapped(start, bytes, MemoryCategory::Tools);
  return std::span(static_cast<uint8_t*>(start), bytes);
}

// Returns false if some process holds the file's lock. A file system without locks cannot say, and then the file goes.
bool removeUnlessLocked(int folder, const char* name) {
  const Descriptor file(openat(folder, name, kReading));
  if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  unlinkat(folder, name, 0);
  return true;
}

// The id that the process has in its own namespace.
std::string ownIdOf(int process) {
  const std::string status = readFile(fmt::format("/proc/{}/status", process)).value_or("");
  const size_t line = status.find("\nNSpid:");
  if (line == std::string::npos) return std::to_string(process);
  const size_t end = status.find('\n', line + 1);
  const size_t start = status.find_last_of("\t ", end) + 1;
  return status.substr(start, end - start);
}

bool isTrusted(const std::optional<Status>& status, uid_t owner) {
  return status && (status->st_uid == owner || status->st_uid == 0) && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// A user who has been renamed may have a stale file in a second folder, so the newest file counts.
OrProblem<std::span<uint8_t>> mapNewest(const std::string& parent, const std::string& folderPrefix,
                                        const std::string& name, uid_t owner) {
  std::optional<Descriptor> newest;
  Status newestStatus{};
  for (const std::string& folderName : listDirectory(parent).value_or(std::vector<std::string>())) {
    if (!folderName.starts_with(folderPrefix)) continue;
    const Descriptor folder(open(fmt::format("{}/{}", parent, folderName).c_str(), kReading | O_DIRECTORY));
    if (!isTrusted(statusOf(folder), owner)) continue;
    const Descriptor file(openat(folder, name.c_str(), kReading));
    const std::optional<Status> status = statusOf(file);
    if (!isTrusted(status, owner) || !S_ISREG(status->st_mode) || status->st_ctime < newestStatus.st_ctime) continue;
    newest.emplace(fcntl(file, F_DUPFD_CLOEXEC, 0));
    newestStatus = *status;
  }
  if (!newest) return Problem("it has no such file that this user may read");
  if (newestStatus.st_size > INT32_MAX) return Problem("its file is too large");
  return mapFile(*newest, newestStatus.st_size, MAP_PRIVATE);
}

}  // namespace

std::string userName() {
  constexpr size_t kEntryBytes = 4096;
  char buffer[kEntryBytes];
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  const std::string name = found == nullptr ? "" : found->pw_name;
  return name.empty() || name.find('/') != std::string::npos ? std::to_string(geteuid()) : name;
}

OrProblem<std::span<uint8_t>> createSharedFile(const PrivateFolder& folder, size_t bytes) {
  const std::string name = std::to_string(getpid());
  if (!removeUnlessLocked(folder.descriptor(), name.c_str()))
    return Problem("a process with the same id in another container is using it");
  const Descriptor file(
      openat(folder.descriptor(), name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file < 0) return Problem(lastErrorText());
  // The mapping keeps the lock after the descriptor is closed.
  flock(file, LOCK_EX | LOCK_NB);
  // A hole would need disk space at its first store, and on a full disk that store would be a SIGBUS.
  const std::string zeros(bytes, '\0');
  errno = ENOSPC;
  const bool isWritten = TEMP_FAILURE_RETRY(write(file, zeros.data(), bytes)) == static_cast<ssize_t>(bytes);
  OrProblem<std::span<uint8_t>> memory = isWritten ? mapFile(file, bytes, MAP_SHARED) : Problem(lastErrorText());
  if (memory.failed()) removeSharedFile(folder);
  return memory;
}

void removeSharedFile(const PrivateFolder& folder) {
  unlinkat(folder.descriptor(), std::to_string(getpid()).c_str(), 0);
}

// Older VMs take no lock, so the process must be gone too.
void removeStaleSharedFiles(const PrivateFolder& folder) {
  const int readable = openat(folder.descriptor(), ".", kReading | O_DIRECTORY);
  DIR* listing = readable < 0 ? nullptr : fdopendir(readable);
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    pid_t process = 0;
    if (std::from_chars(name.begin(), name.end(), process).ptr != name.end() || process <= 0) continue;
    if (kill(process, 0) != 0 && errno == ESRCH) removeUnlessLocked(folder.descriptor(), entry->d_name);
  }
  closedir(listing);
}

OrProblem<std::span<uint8_t>> mapSharedFileOf(int process, const std::string& folderPrefix) {
  const std::string home = fmt::format("/proc/{}", process);
  Status status{};
  if (process <= 0 || stat(home.c_str(), &status) != 0) return Problem("there is no such process");
  OrProblem<std::span<uint8_t>> memory = mapNewest(home + "/root/tmp", folderPrefix, ownIdOf(process), status.st_uid);
  // The process's root is closed to a caller that may not trace it.
  return memory.failed() ? mapNewest("/tmp", folderPrefix, std::to_string(process), status.st_uid) : memory;
}

void unmapSharedFile(std::span<uint8_t> memory) {
  noteUnmapped(memory.data(), memory.size());
  munmap(memory.data(), memory.size());
}

}  // namespace port
