// The class-file parser (JVMS 4.1). It fills in those parts of a Class that can be known without loading any other
// class; classes/definition.cpp does the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/classfile/contention.h"
#include "vm/model/class.h"
#include "vm/support/arena.h"

namespace vm {

constexpr uint16_t kOldestClassVersion = 45;

struct ParsedClass {
  Class type{};
  uint16_t superIndex = 0;
  std::vector<uint16_t> interfaceIndexes;
  Contention contention;
};

struct FormatError {
  enum class Kind : uint8_t { Malformed, UnsupportedVersion, ModuleDescriptor };

  std::string message;
  Kind kind = Kind::Malformed;
  bool followsName = false;  // the message is the rest of a sentence that starts with the name of the class
  std::string beforeName;    // with followsName, the words of that sentence that come before the name
};

struct ParseOptions {
  bool checkFormat;  // false for trusted classes, which get only the checks that parsing itself needs
  bool isPrivileged;
  bool allowPreview;
  bool honoursContended;
};

// The result points into `bytes`, so they must be in an arena that lives as long as the class. `symbols` must too.
[[nodiscard]] std::optional<FormatError> parseClass(Bytes bytes, TentativeArena& arena, SymbolOwner& symbols,
                                                    ParseOptions options, ParsedClass& result);

}  // namespace vm
