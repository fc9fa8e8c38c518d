// The inspector's commands for the VM's own C++ structures and native memory.
#include <fmt/core.h>

#include "ddr/inspect/commands.h"

namespace ddr {
namespace {

// A pointer or an embedded structure is printed as the command that would show it.
std::string formatValue(const Value& value) {
  if (!value.isScalar())
    return value.type().ends_with("[]") ? hex(value.address())
                                        : fmt::format("!{} {:#x}", value.type(), value.address());
  if (value.isPointer())
    return value.number() == 0 ? "null"
           : (*value).type().find("::") == std::string::npos
               ? hex(value.number())
               : fmt::format("!{} {:#x}", (*value).type(), value.number());
  bool isEnum = value.type().find("::") != std::string::npos;
  return isEnum ? value.enumName() : fmt::format("{} ({:#x})", static_cast<int64_t>(value.number()), value.number());
}

// If the address lies in the structure, adds a row that names the field and returns true.
bool identifyField(const Invocation& call, const Value& structure, const std::string& owner, uint64_t address) {
  if (address < structure.address() || address >= (structure + 1).address()) return false;
  std::string field;
  for (const auto& [name, value] : structure.fields()) {
    if (value.address() <= address) field = name;
  }
  call.report.add(
      {{"structure", structure.type()}, {"address", hex(structure.address())}, {"of", owner}, {"field", field}});
  return true;
}

}  // namespace

void showStructure(const Invocation& call, const std::string& type) {
  Value structure = call.target.at(type, call.addressArgument());
  call.report.add(
      {{"structure", type}, {"address", hex(structure.address())}, {"bytes", call.target.structure(type).size}});
  for (const auto& field : structure.fields()) {
    call.report.attempt([&] {
      call.report.add({{"offset", field.second.address() - structure.address()},
                       {"field", field.first},
                       {"type", field.second.type()},
                       {"value", formatValue(field.second)}},
                      1);
    });
  }
}

void showNativeMemory(const Invocation& call) {
  Value mapped = call.target.global("mappedByCategory", "port::MemoryUse");
  std::vector<Value> ledgers =
      linkedList(call.target.global("memoryLedgers", "port::MemoryLedger*"), "next", call.report);
  for (const Constant& category : call.target.structure("port::MemoryCategory").constants) {
    auto index = static_cast<int64_t>(category.value);
    uint64_t bytes = 0;
    uint64_t blocks = 0;
    for (const Value& ledger : ledgers) {
      Value use = call.target.at("port::MemoryUse", ledger["use"].address()) + index;
      bytes += use["bytes"].number();
      blocks += use["blocks"].number();
    }
    call.report.add({{"category", category.name},
                     {"bytes", bytes},
                     {"blocks", blocks},
                     {"mapped", (mapped + index)["bytes"].number()}});
  }
  std::vector<Value> loaders = allLoaders(call.target, call.report);
  uint64_t bytes = 0;
  for (const Value& loader : loaders) bytes += loader["arena"]["reserved_"].number();
  call.report.add({{"category", "Arenas"}, {"bytes", bytes}, {"blocks", loaders.size()}});
}

void showBuildFlags(const Invocation& call) {
  for (const Constant& flag : call.target.structure("J9BuildFlags").constants) {
    if (call.selects(flag.name)) call.report.add({{"flag", flag.name}, {"value", flag.value}});
  }
}

void identifyAddress(const Invocation& call) {
  uint64_t address = call.addressArgument();
  HeapView heap(call.target, call.report);
  bool isFound = false;
  heap.forEachObject([&](uint64_t object, const HeapView::Type& /*type*/, uint64_t bytes) {
    if (address - object >= bytes) return;
    call.report.add({{"object", heap.describe(object)}, {"offset", address - object}});
    isFound = true;
  });
  for (const Value& thread : allThreads(call.target, call.report))
    isFound |= identifyField(call, thread, heap.threadName(thread), address);
  for (const Value& type : allClasses(call.target, call.report)) {
    if (isFound) return;
    isFound = identifyField(call, type, className(call.target, type), address);
    auto [first, count] = type["methods"].elements("vm::Method");
    uint64_t index = (address - first.address()) / call.target.structure("vm::Method").size;
    Value method = first + static_cast<int64_t>(index);
    if (index < count) isFound = identifyField(call, method, methodName(call.target, method), address);
  }
  if (!isFound) findMethodFromPc(call);
}

}  // namespace ddr
