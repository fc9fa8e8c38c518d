// The build step that turns debug information into a blob: ddr-generate OBJECT BLOB [FLAG=0|1...].
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <span>

#include "ddr/dwarf_scanner.h"

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::print(stderr, "usage: ddr-generate OBJECT BLOB [FLAG=0|1...]\n");
    return 2;
  }
  std::string error;
  auto structures = ddr::scanDwarf(argv[1], error);
  if (!structures) {
    fmt::print(stderr, "error: cannot scan {}: {}\n", argv[1], error);
    return 1;
  }
  // A flag that is off leaves no trace in an object file, so the build names them all.
  auto flags = std::find_if(structures->begin(), structures->end(),
                            [](const ddr::Structure& found) { return found.name == "J9BuildFlags"; });
  for (std::string_view setting : std::span(argv + 3, argv + argc)) {
    std::string name(setting.substr(0, setting.find('=')));
    for (const char* suffix : {"", "_DEFINED"})
      flags->constants.push_back({name + suffix, setting.ends_with("=1") ? 1U : 0U});
  }
  std::ofstream blob(argv[2], std::ios::binary);
  if (!(blob << ddr::encodeBlob(*structures) << std::flush)) {
    fmt::print(stderr, "error: cannot write {}\n", argv[2]);
    return 1;
  }
  return 0;
}
