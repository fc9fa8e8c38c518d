// Finds the class files of the boot loader: in the JDK's image, in --patch-module paths and on -Xbootclasspath/a.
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
// Any thread may call this at any time. False if the path is neither a folder nor a jar.
bool appendToBootClassPath(const std::string& path);

// The folder or jar that first supplied a class of a package that is in no module; empty if none has.
std::string appendedSourceOf(const SymbolRef& package);

// This reaches no safepoint. Once java.base is defined, it searches the image only for packages of the boot loader's
// modules.
std::optional<BootClassFile> readBootClass(const SymbolRef& name, TentativeArena& arena);
// Any file of a module in the JDK's image.
std::optional<std::vector<uint8_t>> readJdkResource(const char* module, const std::string& name);

}  // namespace vm
