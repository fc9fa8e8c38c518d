// The memory of a process, written out for a debugger or read by one.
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

// The private, readable ones. Empty if the process does not exist or may not be looked at.
[[nodiscard]] std::vector<Mapping> mappingsOf(int process);
[[nodiscard]] bool readProcessMemory(int process, uintptr_t address, void* buffer, size_t bytes);

// An OutputFile for FileUse::Dump that remembers failure.
class DumpFile {
 public:
  explicit DumpFile(const std::string& path)
      : file_(OutputFile::create(path, FileUse::Dump)), isGood_(file_.has_value()) {}

  // After a failure, and with errno still its own, these do nothing.
  void append(std::string_view bytes) { isGood_ = isGood_ && file_->write(bytes); }
  void writeAt(uint64_t offset, std::string_view bytes) {
    isGood_ = isGood_ && file_->seek(offset) && file_->write(bytes);
  }
  [[nodiscard]] bool isGood() const { return isGood_; }

 private:
  std::optional<OutputFile> file_;
  bool isGood_;
};

// Writes an ELF core of this process's writable memory, whatever the limit on core files. It leaves out what is marked
// MADV_DONTDUMP, and has untouched pages left out or as holes. With a context, it holds that thread's registers too.
[[nodiscard]] bool writeCoreFile(const std::string& path, SignalContext* context);

// Names the setting of the process that forbids such a core as things stand, if one does.
Problem checkCoreFileAllowed();
// From now on the kernel writes no core of this process, and gives none to a program that collects them.
void forbidKernelCoreFile();

}  // namespace port
