// The structure blob: the sizes, field offsets and constants of the VM's C++ types. docs/ddr.md gives the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "port/problem.h"

namespace ddr {

// Readers of the format refuse longer strings.
constexpr size_t kMaxStringLength = 200;

struct Field {
  std::string name;
  std::string type;
  uint32_t offset = 0;
  bool operator==(const Field&) const = default;
};

struct Constant {
  std::string name;
  uint64_t value = 0;
  bool operator==(const Constant&) const = default;
};

struct Structure {
  std::string name;
  std::string superclass;  // empty for none
  uint32_t size = 0;
  std::vector<Field> fields;
  std::vector<Constant> constants;
  bool operator==(const Structure&) const = default;
};

struct BlobHeader {
  uint32_t coreVersion = 1;
  uint8_t sizeofBool = sizeof(bool);
  uint8_t sizeofUdata = sizeof(uintptr_t);
  uint8_t bitfieldFormat = 1;  // the first field is in the lowest bits
  uint8_t unused = 0;
  uint32_t structDataSize = 0;
  uint32_t stringTableDataSize = 0;
  uint32_t structureCount = 0;
};

struct TableString {
  uint32_t offset;
  std::string text;
};

struct Blob {
  BlobHeader header;
  std::vector<TableString> strings;
  std::vector<Structure> structures;
};

std::string encodeBlob(const std::vector<Structure>& structures);

OrProblem<Blob> decodeBlob(std::string_view bytes);

// The text that OMR's blob_reader prints, with control characters escaped.
std::string formatBlob(const Blob& blob);

}  // namespace ddr
