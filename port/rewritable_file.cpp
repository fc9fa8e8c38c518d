#include "port/rewritable_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace port {

std::optional<RewritableFile> RewritableFile::create(const std::string& path) {
  constexpr mode_t kAnyReader = 0666;
  // O_NONBLOCK keeps a FIFO without a reader from blocking the caller. It does not affect a regular file.
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, kAnyReader);
  return descriptor < 0 ? std::nullopt : std::optional(RewritableFile(descriptor));
}

RewritableFile::~RewritableFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool RewritableFile::writeAt(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    offset += written;
    bytes.remove_prefix(written);
  }
  return true;
}

bool RewritableFile::truncate(uint64_t size) const { return ftruncate(descriptor_, static_cast<off_t>(size)) == 0; }

}  // namespace port
