#include "port/image_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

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

// Replaces this process with the program, which inherits no open file except `errors`, as its standard error, if that
// is not negative. The program neither keeps the user's working folder in use nor leaves a core file.
[[noreturn]] void becomeIsolated(const char* const* arguments, const char* const* environment, int errors = -1) {
  const bool keepsErrors = errors >= 0 && dup2(errors, STDERR_FILENO) >= 0 && fcntl(STDERR_FILENO, F_SETFD, 0) == 0;
  close_range(0, keepsErrors ? STDOUT_FILENO : STDERR_FILENO, 0);
  close_range(STDERR_FILENO + 1, ~0U, 0);
  for (int stream = 0; stream < (keepsErrors ? 2 : 3); ++stream) ::open("/dev/null", O_RDWR);
  const rlimit none{};
  if (setrlimit(RLIMIT_CORE, &none) == 0 && chdir("/") == 0)
    execve(arguments[0], const_cast<char* const*>(arguments), const_cast<char* const*>(environment));
  writeError(std::string("cannot run ") + arguments[0] + ": " + lastErrorText());
  _exit(1);
}

std::string readToEnd(int descriptor) {
  std::string text;
  char buffer[kPageSize];
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof(buffer)))) > 0;)
    text.append(buffer, count);
  return text;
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
  becomeIsolated(arguments, environment);
}

Problem runToEnd(const char* const* arguments, const char* const* environment) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return lastErrorText();
  const pid_t child = fork();
  if (child == 0) becomeIsolated(arguments, environment, ends[1]);
  std::string errors = child < 0 ? lastErrorText() : "";
  close(ends[1]);
  errors += readToEnd(ends[0]);
  close(ends[0]);
  errors.erase(errors.find_last_not_of('\n') + 1);

  // A process that ignores SIGCHLD gets no status, and can go only by what the program wrote.
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return errors;
  if (status == 0) return {};
  if (!errors.empty()) return errors;
  return WIFSIGNALED(status) ? "it was ended by signal " + std::to_string(WTERMSIG(status))
                             : "it exited with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace port
