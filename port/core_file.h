// Core files: writing this process's memory out for a debugger, and reading the memory of a live process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "port/address_map.h"
#include "port/output_file.h"
#include "port/problem.h"
#include "port/signals.h"

namespace port {

struct Mapping : AddressRange {
  bool isWritable;
  bool isAnonymous;
};

// The process's private, readable mappings. Empty if the process does not exist or may not be inspected.
[[nodiscard]] std::vector<Mapping> mappingsOf(int process);
[[nodiscard]] bool readProcessMemory(int process, uintptr_t address, void* buffer, size_t bytes);
[[nodiscard]] bool writeProcessMemory(int process, uintptr_t address, const void* buffer, size_t bytes);

// For a user who has asked to overwrite a dump. Removes only a regular file, and no link or device.
void removeEarlierDump(const std::string& path);

// An OutputFile for FileUse::Dump that remembers failure.
class DumpFile {
 public:
  explicit DumpFile(const std::string& path)
      : file_(OutputFile::create(path, FileUse::Dump)), isGood_(file_.has_value()) {}

  // After a failure these do nothing, so errno still describes that failure.
  void append(std::string_view bytes) { isGood_ = isGood_ && file_->write(bytes); }
  void writeAt(uint64_t offset, std::string_view bytes) {
    isGood_ = isGood_ && file_->seek(offset) && file_->write(bytes);
  }
  [[nodiscard]] bool isGood() const { return isGood_; }

 private:
  std::optional<OutputFile> file_;
  bool isGood_;
};

// Writes an ELF core of this process's writable memory, whatever the limit on core files. Memory that is marked
// MADV_DONTDUMP is left out, and untouched pages are left out or become holes in the file. Given a context, the core
// also holds the interrupted thread's registers.
[[nodiscard]] bool writeCoreFile(const std::string& path, SignalContext* context);

// Fails, naming the setting, if the dumpable flag, coredump_filter or `ulimit -c` would forbid such a core now.
Problem checkCoreFileAllowed();
// From now on the kernel writes no core of this process, and gives none to a program that collects them.
void forbidKernelCoreFile();

}  // namespace port
