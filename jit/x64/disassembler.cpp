// Prints compiled code for -Xjit:dump, with the scopes of each site.
#include <capstone/capstone.h>
#include <fmt/core.h>

#include "jit/x64/back_end.h"
#include "port/library.h"
#include "vm/code/code_cache.h"
#include "vm/model/class.h"

namespace jit {
namespace {

std::string describeSite(const vm::DebugInfo& info, const vm::Site& site) {
  static constexpr const char* kKinds[] = {"call",       "slow path", "allocation", "deopt",
                                           "null check", "position",  "raw access"};
  std::string text = fmt::format("{:18}; {}", "", kKinds[static_cast<size_t>(site.kind)]);
  for (vm::Chunk chunk = site.scope; chunk != 0; chunk = info.scope(chunk).caller) {
    const vm::Scope scope = info.scope(chunk);
    text += fmt::format("{} {}.{}@{}", chunk == site.scope ? " in" : " <", scope.method->holder->externalName(),
                        scope.method->name->text(), scope.bci);
  }
  return text + "\n";
}

}  // namespace

std::string disassemble(const vm::CompiledMethod& code) {
  const OrProblem<port::LibraryHandle> opened =
      port::openLibrary(fmt::format("libcapstone.so.{}", CS_API_MAJOR).c_str());
  if (opened.failed()) return fmt::format("; no disassembly: {}\n", opened.problem().text());
  port::LibraryHandle library = *opened;
  const auto open = reinterpret_cast<decltype(&cs_open)>(port::findSymbol(library, "cs_open"));
  const auto decode = reinterpret_cast<decltype(&cs_disasm)>(port::findSymbol(library, "cs_disasm"));
  const auto release = reinterpret_cast<decltype(&cs_free)>(port::findSymbol(library, "cs_free"));
  const auto close = reinterpret_cast<decltype(&cs_close)>(port::findSymbol(library, "cs_close"));
  csh handle = 0;
  open(CS_ARCH_X86, CS_MODE_64, &handle);
  std::string text = fmt::format("; {}, tier {}, frame of {} bytes\n", code.method->qualifiedName(),
                                 static_cast<int>(code.tier), code.frameBytes);
  const std::span<const vm::Site> sites = code.debugInfo.sites();
  auto site = sites.begin();
  for (size_t offset = 0; offset < code.instructionBytes;) {
    const uint8_t* at = &code.code[offset];
    cs_insn* instruction = nullptr;
    if (decode(handle, at, code.instructionBytes - offset, reinterpret_cast<uintptr_t>(at), 1, &instruction) == 1) {
      text += fmt::format("  {:x}  {} {}\n", instruction->address, instruction->mnemonic, instruction->op_str);
      offset += instruction->size;
      release(instruction, 1);
    } else {
      text += fmt::format("  {:x}  db {:#x}\n", reinterpret_cast<uintptr_t>(at), *at);
      ++offset;
    }
    for (; site != sites.end() && site->offset <= offset; ++site) text += describeSite(code.debugInfo, *site);
  }
  close(&handle);
  return text;
}

}  // namespace jit
