// The inspector's commands for classes and methods.
#include "ddr/inspect/commands.h"

namespace ddr {
namespace {

void forEachSelectedClass(const Invocation& call, const std::function<void(const Value&)>& detail) {
  for (const Value& type : allClasses(call.target, call.report)) {
    call.report.attempt([&] {
      std::string name = className(call.target, type);
      if (!call.selects(name)) return;
      call.report.add({{"class", name},
                       {"address", hex(type.address())},
                       {"loader", hex(type["loader"].number())},
                       {"state", type["state"].enumName()}});
      detail(type);
    });
  }
}

void showVersion(const Invocation& call, const Value& type, const Value& version) {
  const bool isNewest = type["versions"].number() != 0 && type["versions"]["newest"].number() == version.address();
  call.report.add({{"version", hex(version.address())}, {"age", isNewest ? "newest" : "older"}}, 1);
  for (const Value& body : arrayOf(version["methods"], "vm::Method")) {
    if (body["decoded"].number() == 0 && !isObsolete(body)) continue;
    call.report.add({{"body", methodName(call.target, body)}, {"state", isObsolete(body) ? "obsolete" : "current"}}, 2);
  }
}

// The bci of an address in the method's bytecode or decoded instructions.
std::optional<int> bciIn(const Value& method, uint64_t pc) {
  if (uint64_t bci = pc - method["codeStart"].number(); bci < method["codeLength"].number()) return bci;
  for (const char* variant : {"decoded", "decodedPlainly"}) {
    if (method[variant].number() == 0) continue;
    auto [first, count] = method[variant]["instructions"].elements("vm::Instruction");
    uint64_t index = (pc - first.address()) / ((first + 1).address() - first.address());
    if (index < count) return (first + static_cast<int64_t>(index))["bci"].number();
  }
  return std::nullopt;
}

}  // namespace

void showClasses(const Invocation& call) {
  forEachSelectedClass(call, [](const Value& /*type*/) {});
}

void showClassDetails(const Invocation& call) {
  const std::vector<Value> laterVersions = allLaterVersions(call.target, call.report);
  forEachSelectedClass(call, [&](const Value& type) {
    auto bytesOf = [&](const Value& span, const std::string& element) {
      return span.elements(element).second * call.target.structure(element).size;
    };
    uint64_t bytecode = 0;
    uint64_t decoded = 0;
    for (const Value& method : arrayOf(type["methods"], "vm::Method")) {
      bytecode += method["codeLength"].number();
      if (method["decoded"].number() != 0) decoded += bytesOf(method["decoded"]["instructions"], "vm::Instruction");
    }
    const std::pair<const char*, uint64_t> parts[] = {
        {"header", call.target.structure("vm::Class").size},
        {"vtable", type["vtableLength"].number() * sizeof(uint32_t)},
        {"interfaces", (type["interfaceMask"].number() + 1) * call.target.structure("vm::InterfaceEntry").size},
        {"fields", bytesOf(type["fields"], "vm::Field")},
        {"methods", bytesOf(type["methods"], "vm::Method")},
        {"constant-pool", bytesOf(type["pool"]["entries"], "vm::ConstantPool::Entry")},
        {"bytecode", bytecode},
        {"decoded", decoded},
        {"statics", type["staticBytes"].number()}};
    for (auto [part, bytes] : parts) call.report.add({{"part", part}, {"bytes", bytes}}, 1);
    call.report.add({{"instance-bytes", type["instanceSize"].number()},
                     {"mirror", hex(type["mirrorRoot"]["bits"].number() << call.target.referenceShift())}},
                    1);
    for (const Value& version : laterVersions) {
      if (version["versionOf"].number() == type.address()) showVersion(call, type, version);
    }
  });
}

void findMethodFromPc(const Invocation& call) {
  uint64_t pc = call.addressArgument();
  if (std::optional<Value> code = compiledMethodAt(call.target, pc)) {
    return call.report.add({{"method", methodName(call.target, (*code)["method"])},
                            {"tier", (*code)["tier"].number()},
                            {"offset", pc - (*code)["code"].elements("U8").first.address()}});
  }
  bool isFound = false;
  std::vector<Value> types = allClasses(call.target, call.report);
  std::ranges::copy(allLaterVersions(call.target, call.report), std::back_inserter(types));
  for (const Value& type : types) {
    call.report.attempt([&] {
      for (const Value& method : arrayOf(type["methods"], "vm::Method")) {
        std::optional<int> bci = bciIn(method, pc);
        if (bci)
          call.report.add({{"method", methodName(call.target, method)},
                           {"bci", *bci},
                           {"line", lineNumber(call.target, method, *bci)}});
        isFound |= bci.has_value();
      }
    });
  }
  if (!isFound) call.report.add({{"method", "none"}});
}

}  // namespace ddr
