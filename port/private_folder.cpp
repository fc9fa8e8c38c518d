#include "port/private_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "port/file.h"
#include "port/time.h"

namespace port {
namespace {

// `path` is absolute. Root creates nothing in another user's folder: root often runs with that user's HOME, and a
// folder that root owned there would lock the user out.
bool createMissingFolders(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0) return true;
  if (errno != ENOENT) return false;
  const std::string parent = path.substr(0, std::max<size_t>(path.rfind('/'), 1));
  if (!createMissingFolders(parent) || stat(parent.c_str(), &status) != 0) return false;
  if (geteuid() == 0 && status.st_uid != 0) {
    errno = EACCES;
    return false;
  }
  return mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST;
}

}  // namespace

OrProblem<PrivateFolder> PrivateFolder::open(const std::string& path) {
  PrivateFolder folder(createMissingFolders(path) ? ::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1);
  struct stat status {};
  if (folder.descriptor_ < 0 || fstat(folder.descriptor_, &status) != 0) return Problem(lastErrorText());
  if (!S_ISDIR(status.st_mode))
    return Problem(S_ISLNK(status.st_mode) ? "it is a symbolic link" : "it is not a folder");
  if (status.st_uid != geteuid()) return Problem("it belongs to another user");
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return Problem("another user can write to it");
  return folder;
}

PrivateFolder::~PrivateFolder() {
  if (descriptor_ >= 0) close(descriptor_);
}

OrProblem<ImageFile> PrivateFolder::openImage(const std::string& name) const {
  const int file = openat(descriptor_, name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (file < 0) return Problem(lastErrorText());
  return ImageFile(file);
}

std::optional<int64_t> PrivateFolder::modifiedNanos(const std::string& name) const {
  struct stat status {};
  if (fstatat(descriptor_, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  return status.st_mtim.tv_sec * kNanosPerSecond + status.st_mtim.tv_nsec;
}

bool PrivateFolder::touch(const std::string& name) const {
  if (utimensat(descriptor_, name.c_str(), nullptr, AT_SYMLINK_NOFOLLOW) == 0) return true;
  const int file = openat(descriptor_, name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return file >= 0 && close(file) == 0;
}

}  // namespace port
