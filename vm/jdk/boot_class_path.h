// Where the boot loader's classes come from: the JDK's image, then -Xbootclasspath/a.
#pragma once

#include <optional>
#include <string>

#include "vm/classfile/bytes.h"
#include "vm/classfile/symbol.h"
#include "vm/support/arena.h"

namespace vm {

struct BootClassFile {
  Bytes bytes;         // in the arena
  std::string source;  // jrt:/java.base, or a path
};

// Reaches no safepoint. Once the module system is up, only packages of the boot loader's modules are in the image.
std::optional<BootClassFile> readBootClass(const Symbol* name, Arena& arena);

}  // namespace vm
