// Where the boot loader's classes come from: the JDK's image, then -Xbootclasspath/a.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/classfile/bytes.h"
#include "vm/classfile/symbol.h"
#include "vm/support/arena.h"

namespace vm {

struct BootClassFile {
  Bytes bytes;         // in the arena
  std::string source;  // jrt:/java.base, or a path
};

struct BootPaths {
  struct Patch {
    std::string module;
    std::string path;
  };

  std::string javaHome;
  std::vector<std::string> appended;  // folders and jars; those that do not exist are passed over
  std::vector<Patch> patches;
};

void openBootClassPath(const BootPaths& paths);

// The folder or jar that first supplied a class of a package that is in no module; empty if none has.
std::string appendedSourceOf(const SymbolRef& package);

// Reaches no safepoint. Once the module system is up, only packages of the boot loader's modules are in the image.
std::optional<BootClassFile> readBootClass(const SymbolRef& name, TentativeArena& arena);

}  // namespace vm
