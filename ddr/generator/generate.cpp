// The build step that turns debug information into a blob. An input is an object file, a blob that was made earlier, or
// a build flag; flags are passed in because a flag that is off leaves no trace in an object file. This program does not
// link port/, so that a change there does not cause every object file to be scanned again.
#include <fmt/core.h>

#include <fstream>
#include <span>

#include "ddr/generator/dwarf_scanner.h"
#include "ddr/generator/merge.h"

namespace {

using Structures = std::vector<ddr::Structure>;

std::string readFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

OrProblem<Structures> readInput(const std::string& input) {
  if (input.ends_with("=0") || input.ends_with("=1")) {
    const std::string name = input.substr(0, input.size() - 2);
    const uint64_t isOn = input.back() - '0';
    return Structures{{.name = "J9BuildFlags", .constants = {{name, isOn}, {name + "_DEFINED", isOn}}}};
  }
  if (!input.ends_with(".ddr")) return ddr::scanDwarf(input);
  const OrProblem<ddr::Blob> blob = ddr::decodeBlob(readFile(input));
  if (blob.failed()) return blob.problem();
  return blob->structures;
}

int fail(const std::string& problem) {
  fmt::print(stderr, "error: {}\n", problem);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return fail("usage: ddr-generate BLOB OBJECT|PART.ddr|FLAG=0|FLAG=1...");
  ddr::MergedStructures merged;
  // OpenJ9's StructureReader refuses a blob without this.
  if (Problem problem = merged.add({.name = "J9BuildFlags", .constants = {{"J9VM_OPT_USE_OMR_DDR", 1}}}))
    return fail(problem.text());
  for (const char* input : std::span(argv + 2, argv + argc)) {
    const OrProblem<Structures> structures = readInput(input);
    if (structures.failed()) return fail(fmt::format("cannot scan {}: {}", input, structures.problem().text()));
    for (const ddr::Structure& structure : *structures) {
      if (Problem conflict = merged.add(structure)) {
        return fail(fmt::format("{} has another {}: {}\n  help: rename one, or compile both with the same flags", input,
                                structure.name, conflict.text()));
      }
    }
  }
  // An unchanged output is not rewritten, so that the build skips the steps that depend on it.
  const std::string blob = ddr::encodeBlob(merged.sorted());
  if (readFile(argv[1]) == blob || std::ofstream(argv[1], std::ios::binary) << blob << std::flush) return 0;
  return fail(fmt::format("cannot write {}", argv[1]));
}
