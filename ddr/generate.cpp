// The build step that turns debug information into a blob: ddr-generate OBJECT BLOB.
#include <fmt/core.h>

#include <fstream>

#include "ddr/dwarf_scanner.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: ddr-generate OBJECT BLOB\n");
    return 2;
  }
  std::string error;
  auto structures = ddr::scanDwarf(argv[1], error);
  if (!structures) {
    fmt::print(stderr, "error: cannot scan {}: {}\n", argv[1], error);
    return 1;
  }
  std::ofstream blob(argv[2], std::ios::binary);
  if (!(blob << ddr::encodeBlob(*structures) << std::flush)) {
    fmt::print(stderr, "error: cannot write {}\n", argv[2]);
    return 1;
  }
  return 0;
}
