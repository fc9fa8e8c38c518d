// The memory of a process, written out for a debugger or read by one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "port/address_map.h"
#include "port/signals.h"

namespace port {

struct Mapping : AddressRange {
  bool isWritable;
  bool isAnonymous;
};

// The private, readable ones. Empty if the process does not exist or may not be looked at.
[[nodiscard]] std::vector<Mapping> mappingsOf(int process);
[[nodiscard]] bool readProcessMemory(int process, uintptr_t address, void* buffer, size_t bytes);

// A new file that only its owner can read, whatever was there before.
class PrivateFile {
 public:
  explicit PrivateFile(const std::string& path);
  ~PrivateFile();
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;

  // After a failure, and with errno still its own, these do nothing.
  void writeAt(uint64_t offset, std::string_view bytes);
  void append(std::string_view bytes) { writeAt(end_, bytes); }
  [[nodiscard]] bool isGood() const { return isGood_; }

 private:
  int descriptor_;
  uint64_t end_ = 0;
  bool isGood_;
};

// Writes an ELF core of this process's writable memory, whatever the limit on core files, and leaves untouched pages
// out or as holes. With a context, it holds that thread's registers too.
[[nodiscard]] bool writeCoreFile(const std::string& path, SignalContext* context);

}  // namespace port
