// vm-ddr: prints and compares structure blobs, and inspects core files and live VMs. See docs/ddr.md.
#include <fmt/core.h>

#include <charconv>

#include "ddr/compare.h"
#include "ddr/inspect/commands.h"
#include "port/file.h"

namespace {

using Words = std::vector<std::string>;

constexpr const char* kUsage =
    R"(usage: vm-ddr read FILE               print a blob, such as `vm -Xddr:emit=FILE` writes
       vm-ddr superset FILE           print its names and types as superset text
       vm-ddr diff ACTUAL EXPECTED    compare two blobs; the status is 1 if they differ
       vm-ddr inspect [--json] CORE|--pid N [COMMAND [ARGUMENT...]]
                                      look into a core file or a running VM; with no command, read commands
)";
constexpr int kTrouble = 2;  // the exit status for bad usage, and for a diff that could not be made

void printError(const std::string& message) { port::writeError("error: " + message + "\n"); }

void print(const std::string& text) {
  if (!port::writeOutput(text)) throw ddr::Failure("cannot write the output: " + port::lastErrorText());
}

ddr::Blob readBlob(const std::string& path) {
  const OrProblem<port::MappedFile> file = port::MappedFile::open(path);
  if (file.failed()) throw ddr::Failure(fmt::format("cannot read {}: {}", path, file.problem().text()));
  auto blob = ddr::decodeBlob({reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size()});
  if (blob.failed()) throw ddr::Failure(fmt::format("{} is not a DDR blob: {}", path, blob.problem().text()));
  return *blob;
}

ddr::Target openTarget(const std::string& name, bool isProcess) {
  try {
    int process = 0;
    if (isProcess && std::from_chars(name.data(), name.data() + name.size(), process).ptr != name.data() + name.size())
      throw ddr::Failure("that is not a number");
    return ddr::Target(isProcess ? ddr::Memory::ofProcess(process) : ddr::Memory::ofCore(name));
  } catch (const std::runtime_error& problem) {
    throw ddr::Failure(fmt::format("cannot inspect {}: {}", name, problem.what()));
  }
}

int inspect(Words words) {
  bool asJson = std::erase(words, "--json") > 0;
  bool isProcess = std::erase(words, "--pid") > 0;
  if (words.empty()) throw ddr::Failure("inspect needs a core file, or --pid and a process");
  ddr::Target target = openTarget(words[0], isProcess);
  auto run = [&](const std::string& line) {
    ddr::Report report = ddr::runCommand(target, line);
    print(asJson ? report.asJson() : report.asText());
  };
  std::string line;
  for (size_t i = 1; i < words.size(); ++i) line += words[i] + ' ';
  if (!line.empty()) return run(line), 0;

  port::writeError("Type help for the commands, and quit to leave.\n");
  while (port::writeError("> ")) {
    line = port::readInputLine().value_or("quit");
    if (line.starts_with("quit") || line.starts_with("exit")) break;
    try {
      run(line);
    } catch (const ddr::Failure& problem) {
      printError(problem.what());
    }
  }
  return 0;
}

int run(const std::string& command, const Words& words) {
  if (command == "read" && words.size() == 1) return print(ddr::formatBlob(readBlob(words[0]))), 0;
  if (command == "superset" && words.size() == 1) return print(ddr::formatSuperset(readBlob(words[0]))), 0;
  if (command == "inspect") return inspect(words);
  if (command == "diff" && words.size() == 2) {
    std::string differences = ddr::describeDifferences(readBlob(words[0]), readBlob(words[1]));
    return print(differences), differences.empty() ? 0 : 1;
  }
  if (command == "--help" || command == "-h") return print(kUsage), 0;
  port::writeError(kUsage);
  return kTrouble;
}

}  // namespace

int main(int argc, char** argv) {
  std::string command = argc > 1 ? argv[1] : "";
  try {
    return run(command, Words(argv + std::min(argc, 2), argv + argc));
  } catch (const ddr::Failure& problem) {
    printError(problem.what());
    return command == "diff" ? kTrouble : 1;
  }
}
