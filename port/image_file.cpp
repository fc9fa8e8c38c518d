#include "port/image_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "port/faults.h"
#include "port/file.h"
#include "port/virtual_memory.h"

namespace port {

OrProblem<ImageFile> ImageFile::open(const std::string& path) {
  int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return Problem(lastErrorText());
  return ImageFile(descriptor);
}

ImageFile::~ImageFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool ImageFile::isTrustworthy() const {
  struct stat file {};
  struct stat program {};
  if (fstat(descriptor_, &file) != 0 || !S_ISREG(file.st_mode) || (file.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    return false;
  return file.st_uid == geteuid() || file.st_uid == 0 ||
         (stat("/proc/self/exe", &program) == 0 && file.st_uid == program.st_uid);
}

uint64_t ImageFile::size() const { return lseek(descriptor_, 0, SEEK_END); }

bool ImageFile::read(uint64_t offset, void* buffer, size_t bytes) const {
  return pread(descriptor_, buffer, bytes, static_cast<off_t>(offset)) == static_cast<ssize_t>(bytes);
}

bool ImageFile::mapAt(uintptr_t address, uint64_t offset, size_t bytes) const {
  return !isMadeToFail(Operation::Mapping) &&
         mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, descriptor_,
              static_cast<off_t>(offset)) != MAP_FAILED;
}

std::string_view executableBuildId() {
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM))) {
    for (uintptr_t at = segment.p_vaddr; segment.p_type == PT_NOTE && at < segment.p_vaddr + segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(at);
      uintptr_t contents = alignUp(at + sizeof(note) + note.n_namesz, segment.p_align);
      if (note.n_type == NT_GNU_BUILD_ID) return {reinterpret_cast<const char*>(contents), note.n_descsz};
      at = alignUp(contents + note.n_descsz, segment.p_align);
    }
  }
  return {};
}

namespace {

[[noreturn]] void becomeWithoutFiles(const char* const* arguments, const char* const* environment) {
  close_range(0, ~0U, 0);
  for (int stream = 0; stream < 3; ++stream) ::open("/dev/null", O_RDWR);
  execve(arguments[0], const_cast<char* const*>(arguments), const_cast<char* const*>(environment));
  _exit(1);
}

}  // namespace

void spawnDetached(const char* const* arguments, const char* const* environment) {
  constexpr int kLowPriority = 10;
  // A double fork: the child exits at once, so the grandchild is an orphan that this process need not wait for.
  if (pid_t child = fork(); child != 0) {
    if (child > 0) waitpid(child, nullptr, 0);
    return;
  }
  setsid();
  if (fork() != 0) _exit(0);
  setpriority(PRIO_PROCESS, 0, kLowPriority);
  becomeWithoutFiles(arguments, environment);
}

void runToEnd(const char* const* arguments, const char* const* environment) {
  const pid_t child = fork();
  if (child == 0) becomeWithoutFiles(arguments, environment);
  if (child > 0) waitpid(child, nullptr, 0);
}

}  // namespace port
