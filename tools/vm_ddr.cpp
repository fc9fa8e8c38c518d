#include <fmt/core.h>

#include "ddr/blob.h"
#include "port/file.h"

namespace {

constexpr const char* kUsage = "usage: vm-ddr read FILE    print a blob, such as the one `vm -Xddr:emit=FILE` writes\n";

int fail(const std::string& message) {
  port::writeError("error: " + message + "\n");
  return 1;
}

int printBlob(const std::string& path) {
  std::optional<port::MappedFile> file = port::MappedFile::open(path);
  if (!file) return fail(fmt::format("cannot read {}: {}", path, port::lastErrorText()));
  std::string error;
  auto blob = ddr::decodeBlob({reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size()}, error);
  if (!blob) return fail(fmt::format("{} is not a DDR blob: {}", path, error));
  if (!port::writeOutput(ddr::formatBlob(*blob))) return fail("cannot write the output: " + port::lastErrorText());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "read" && argc == 3) return printBlob(argv[2]);
  if (command == "--help" || command == "-h") return port::writeOutput(kUsage) ? 0 : 1;
  port::writeError(kUsage);
  return 2;
}
