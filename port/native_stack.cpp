#include "port/native_stack.h"

#include <cxxabi.h>
#include <elf.h>
#include <fmt/core.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>

#include "port/core_file.h"
#include "port/library.h"
#include "port/system.h"

namespace port {
namespace {

// The qualified name, without the return type, template arguments or parameters. A lambda gets the name of the function
// that contains it.
std::string plainName(const char* symbol) {
  char* demangled = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  std::string full = demangled != nullptr ? demangled : symbol;
  std::free(demangled);
  constexpr std::string_view kNameless = "(anonymous namespace)::";
  for (size_t at = 0; (at = full.find(kNameless)) != std::string::npos;) full.erase(at, kNameless.size());
  std::string name;
  int depth = 0;
  for (const char each : full) {
    const bool isInOperator = name.ends_with("operator") || name.ends_with('<');
    if (each == '(' && depth == 0) break;
    if (each == '<' && !isInOperator) {
      ++depth;
    } else if (depth > 0) {
      depth -= each == '>' ? 1 : 0;
    } else if (each == ' ' && !isInOperator) {
      name.clear();
    } else {
      name += each;
    }
  }
  return name;
}

// Where it has no tables the unwinder reads the code at the pc, and would fault if that is not mapped.
bool canUnwindFrom(uintptr_t pc) {
  char byte = 0;
  return readProcessMemory(processId(), pc, &byte, 1);
}

}  // namespace

std::span<uintptr_t> captureNativeStack(std::span<uintptr_t> frames) {
  std::span<uintptr_t> room = frames;
  const auto add = [](_Unwind_Context* frame, void* argument) {
    auto& left = *static_cast<std::span<uintptr_t>*>(argument);
    if (left.empty() || _Unwind_GetIP(frame) == 0) return _URC_END_OF_STACK;
    left.front() = _Unwind_GetIP(frame);
    left = left.subspan(1);
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, &room);
  return frames.first(frames.size() - room.size());
}

uintptr_t oldestReturnAddressSlot(uintptr_t faultPc) {
  if (!canUnwindFrom(faultPc)) return 0;
  uintptr_t slot = 0;
  const auto note = [](_Unwind_Context* frame, void* result) {
    if (_Unwind_GetIP(frame) != 0) *static_cast<uintptr_t*>(result) = _Unwind_GetCFA(frame) - sizeof(uintptr_t);
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(note, &slot);
  return slot;
}

CodeNames::CodeNames() : executable_(MappedFile::open("/proc/self/exe")) {}

std::string CodeNames::describe(uintptr_t address) const {
  if (executable_.failed()) return describeCodeAddress(address);
  const uint8_t* file = executable_->bytes().data();
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(file + header.e_shoff), header.e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const auto* names = reinterpret_cast<const char*>(file + sections[table.sh_link].sh_offset);
    for (const Elf64_Sym& symbol :
         std::span(reinterpret_cast<const Elf64_Sym*>(file + table.sh_offset), table.sh_size / sizeof(Elf64_Sym))) {
      if (address - symbol.st_value < symbol.st_size && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
        return fmt::format("{}+{:#x}", plainName(names + symbol.st_name), address - symbol.st_value);
    }
  }
  return describeCodeAddress(address);
}

std::string describeNativeStack(uintptr_t fromPc) {
  if (!canUnwindFrom(fromPc)) return fmt::format("  {:#x} is not code\n", fromPc);
  constexpr size_t kMostFramesShown = 48;
  uintptr_t room[kMostFramesShown];
  const std::span frames = captureNativeStack(room);
  const auto first = std::find(frames.begin(), frames.end(), fromPc);
  const CodeNames names;
  std::string text;
  for (const uintptr_t pc : std::span(first == frames.end() ? frames.begin() : first, frames.end())) {
    // A return address may be just past the function that made the call.
    text += fmt::format("  {:#x} {}\n", pc, names.describe(pc == fromPc ? pc : pc - 1));
  }
  return text;
}

}  // namespace port
