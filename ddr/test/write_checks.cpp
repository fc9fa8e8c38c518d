// Writes a source file that holds every size, offset, bit-field and constant of a blob against the compiler's own:
// ddr-write-checks BLOB SOURCE OUTPUT. It includes SOURCE, and is compiled with optimisation and without access
// control.
#include <fmt/core.h>

#include <algorithm>

#include "ddr/blob.h"
#include "ddr/names.h"
#include "port/file.h"

namespace {

// "std____cxx11__list<vm__monitors_cpp__Bucket>" is "std::__cxx11::list<vm::Bucket>".
std::string cppName(const std::string& structure) {
  std::string name;
  size_t wordStart = 0;
  for (size_t i = 0; i < structure.size(); ++i) {
    if (name.size() > wordStart && structure.compare(i, 2, "__") == 0) {
      name.ends_with("_cpp") ? name.erase(wordStart) : name.append("::");
      wordStart = name.size();
      ++i;
      continue;
    }
    name += structure[i];
    if (std::isalnum(structure[i]) == 0 && structure[i] != '_' && structure[i] != '>') wordStart = name.size();
  }
  return name;
}

std::string fieldChecks(const ddr::Structure& structure, const std::string& type) {
  std::string text;
  uint64_t bit = 0;
  for (const ddr::Field& field : structure.fields) {
    const unsigned width = ddr::bitFieldWidth(field.type);
    if (width == 0) {
      text += fmt::format("static_assert(__builtin_offsetof({}, {}) == {});\n", type, field.name, field.offset);
      continue;
    }
    bit = std::max(bit, field.offset * uint64_t{8});
    text += fmt::format(
        "[[gnu::used]] static void {0}_{1}() {{ ddr::checkBitField<{0}, {1}, {2}>([](const {0}& it) {{ return "
        "bool(it.{3}); }}); }}\n",
        type, bit, width, field.name);
    bit += width;
  }
  return text;
}

std::string checksOf(const ddr::Structure& structure, size_t number) {
  constexpr std::string_view kConstants = "Constants";
  if (structure.name == "J9BuildFlags") return {};
  const std::string name = cppName(structure.name);
  const std::string alias = fmt::format("checked{}", number);
  std::string scope = alias + "::";
  std::string text;
  if (structure.size == 0 && name.ends_with(kConstants)) {
    // The constants of a header are macros, which have no scope.
    scope = name.ends_with("_h::Constants") ? "" : "::" + name.substr(0, name.size() - kConstants.size());
  } else {
    const bool isAlsoFunction = name == "stat" || name == "sigaction";
    text = fmt::format("using {0} = {3}::{1};\nstatic_assert(sizeof({0}) == {2});\n", alias, name, structure.size,
                       isAlsoFunction ? "struct " : "");
  }
  for (const ddr::Constant& constant : structure.constants)
    text += fmt::format("static_assert(static_cast<uint64_t>({}{}) == {}U);\n", scope, constant.name, constant.value);
  // C++ has no name for an element of a tuple.
  return name.starts_with("std::_Tuple_impl<") ? text : text + fieldChecks(structure, alias);
}

}  // namespace

int main(int argc, char** argv) {
  const OrProblem<ddr::Blob> blob = ddr::decodeBlob(argc == 4 ? port::readFile(argv[1]).value_or("") : "");
  if (blob.failed())
    return port::writeError("usage: ddr-write-checks BLOB SOURCE OUTPUT\n" + blob.problem().text() + "\n"), 1;
  std::string text =
      fmt::format("#include \"{}\"\n#include <cstdint>\n#include \"ddr/test/bit_field_check.h\"\n", argv[2]);
  for (size_t i = 0; i < blob->structures.size(); ++i) text += checksOf(blob->structures[i], i);
  const Problem problem = port::writeFile(argv[3], text);
  if (!problem) return 0;
  return port::writeError(fmt::format("error: cannot write {}: {}\n", argv[3], problem.text())), 1;
}
