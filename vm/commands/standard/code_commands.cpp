// The commands Compiler.* that read the code cache. The compiler declares Compiler.queue itself.
#include <fmt/format.h>

#include <optional>

#include "port/file.h"
#include "port/output_file.h"
#include "port/system.h"
#include "vm/code/code_cache.h"
#include "vm/commands/command.h"
#include "vm/model/class.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"

namespace vm::commands {
namespace {

constexpr auto kByMethods = "Medium: Stops the program for a time that grows with the number of compiled methods.";

uintptr_t addressOf(std::span<const uint8_t> code) { return reinterpret_cast<uintptr_t>(code.data()); }

Result<Answer> describeCache(Thread& thread, const Arguments& /*arguments*/) {
  if (theVm.compiler == nullptr) return Answer{"There is no code cache.\n compilation: disabled (interpreter mode)\n"};
  const StoppedWorld stopped(thread);
  size_t methods = 0;
  code_cache::forEachMethod([&](const CompiledMethod& /*code*/) { ++methods; });
  const size_t stubs = code_cache::stubs().size();
  const size_t limit = code_cache::limitBytes();
  const uintptr_t start = port::kCodeCacheRange.start;
  return Answer{
      fmt::format("CodeCache: size={}Kb used={}Kb max_used={}Kb free={}Kb\n bounds [{:#018x}, {:#018x}, {:#018x}]\n"
                  " total_blobs={} nmethods={} adapters={}\n compilation: enabled\n",
                  limit >> 10, code_cache::usedBytes() >> 10, code_cache::touchedBytes() >> 10,
                  (limit - code_cache::usedBytes()) >> 10, start, start + code_cache::touchedBytes(), start + limit,
                  methods + stubs, methods, stubs)};
}

Result<Answer> listMethods(Thread& thread, const Arguments& /*arguments*/) {
  const StoppedWorld stopped(thread);
  std::string text;
  size_t number = 0;
  code_cache::forEachMethod([&](const CompiledMethod& code) {
    const uintptr_t start = addressOf(code.code);
    text +=
        fmt::format("{} {} {} {} [{:#018x}, {:#018x} - {:#018x}]\n", ++number, static_cast<int>(code.tier),
                    code.isRetired ? 1 : 0, code.method->qualifiedName(), start, start, start + code.instructionBytes);
  });
  return Answer{text};
}

std::string perfMap(Thread& thread) {
  const StoppedWorld stopped(thread);
  std::string text;
  for (const code_cache::Stub& stub : code_cache::stubs())
    text += fmt::format("{:#x} {:#x} {}\n", addressOf(stub.code), stub.code.size(), stub.name);
  code_cache::forEachMethod([&](const CompiledMethod& code) {
    text += fmt::format("{:#x} {:#x} {}\n", addressOf(code.code), code.instructionBytes, code.method->qualifiedName());
  });
  return text;
}

constexpr Parameter kMapFile{
    "filename", Type::File, "The file to write", {.byDefault = "/tmp/perf-%p.map", .isPositional = true}};
constexpr const Parameter* kMapParameters[] = {&kMapFile};

Result<Answer> writePerfMap(Thread& thread, const Arguments& arguments) {
  const std::string path = arguments.text(kMapFile);
  const std::string text = perfMap(thread);
  const SafeRegion writing(thread);
  const std::optional<port::OutputFile> file = port::OutputFile::create(path, port::FileUse::Scratch);
  if (file && file->write(text)) return Answer{fmt::format("The map is in {}\n", path)};
  return Answer::refusal(fmt::format("cannot write {}: {}", path, port::lastErrorText()));
}

// clang-format off
VM_COMMAND Command kCommands[] = {
    {"Compiler.codecache", "Say where the code cache is, and how full.", describeCache,
     {.impact = kByMethods, .suspension = Suspension::Ignored}},
    {"Compiler.codelist", "List the compiled methods: a number, the tier, 1 if retired, the name and the addresses.",
     listMethods, {.impact = kByMethods, .suspension = Suspension::Ignored}},
    {"Compiler.perfmap", "Write the file with which Linux perf names the methods that are compiled now.", writePerfMap,
     {.parameters = kMapParameters, .impact = kByMethods, .permission = Permission::Control,
      .suspension = Suspension::Ignored}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
