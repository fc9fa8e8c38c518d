// Writes a source file that holds every size, offset and constant of a blob against the compiler's own:
// ddr-write-checks BLOB OUTPUT. It is compiled after the headers, with access control off.
#include <fmt/core.h>

#include "ddr/blob.h"
#include "ddr/names.h"
#include "port/file.h"

namespace {

std::string checksOf(const ddr::Structure& structure, size_t number) {
  constexpr std::string_view kConstants = "Constants";
  std::string name = ddr::replaced(structure.name, "__", "::");
  bool isOurs = name.starts_with("port::") || name.starts_with("hooks::") || name.starts_with("gc::") ||
                name.starts_with("vm::") || name.starts_with("jit::");
  // The library's own types have names that cannot be told from their nesting.
  if (!isOurs || name.find("std::") != std::string::npos) return {};
  bool isNamespace = structure.size == 0 && name.ends_with(kConstants);
  std::string text =
      isNamespace
          ? fmt::format("namespace s{} = {};\n", number, name.substr(0, name.size() - kConstants.size() - 2))
          : fmt::format("using s{0} = {1};\nstatic_assert(sizeof(s{0}) == {2});\n", number, name, structure.size);
  for (const ddr::Constant& constant : structure.constants) {
    text +=
        fmt::format("static_assert(static_cast<uint64_t>(s{}::{}) == {}U);\n", number, constant.name, constant.value);
  }
  for (const ddr::Field& field : structure.fields) {
    bool isBitField = std::isdigit(field.type.back()) != 0 && field.type.find(':') != std::string::npos &&
                      field.type.find("::") == std::string::npos;
    if (!isBitField) text += fmt::format("static_assert(offsetof(s{}, {}) == {});\n", number, field.name, field.offset);
  }
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  std::string error;
  std::optional<ddr::Blob> blob =
      argc == 3 ? ddr::decodeBlob(port::readFile(argv[1]).value_or(""), error) : std::nullopt;
  std::string text = "#include \"ddr/all_headers.cpp\"\n";
  for (size_t i = 0; blob && i < blob->structures.size(); ++i) text += checksOf(blob->structures[i], i);
  if (blob && port::writeFile(argv[2], text)) return 0;
  port::writeError("usage: ddr-write-checks BLOB OUTPUT\n" + error + "\n");
  return 1;
}
