// A minimal ZIP reader for the jars on the boot class path. The JDK reads every other jar itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "port/problem.h"
#include "vm/classfile/bytes.h"

namespace vm {

class ZipArchive {
 public:
  static constexpr size_t kMaxEntryBytes = size_t{64} << 20;

  using Contents = OrProblem<std::vector<uint8_t>>;

  [[nodiscard]] static bool hasEndRecord(Bytes file);
  // The archive points into `file`, which must outlive it. Returns nothing if the central directory is missing or
  // damaged.
  [[nodiscard]] static std::optional<ZipArchive> open(Bytes file);

  // Nothing if there is no such entry.
  [[nodiscard]] std::optional<Contents> read(std::string_view name) const;

 private:
  struct Entry {
    uint16_t method;
    uint32_t checksum;
    size_t storedBytes;
    size_t bytes;
    size_t headerOffset;
  };

  Bytes file_;
  std::unordered_map<std::string_view, Entry> entries_;
};

}  // namespace vm
