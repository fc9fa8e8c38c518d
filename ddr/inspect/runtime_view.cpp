#include "ddr/inspect/runtime_view.h"

#include <algorithm>
#include <set>

namespace ddr {

std::vector<Value> linkedList(const Value& head, std::string_view link, Report& report) {
  std::vector<Value> items;
  std::set<uint64_t> seen;
  report.attempt([&] {
    for (Value pointer = head; pointer.number() != 0; pointer = pointer[link]) {
      if (!seen.insert(pointer.number()).second) throw CorruptData(pointer.address());
      items.push_back(*pointer);
    }
  });
  return items;
}

std::vector<Value> arrayOf(const Value& spanOrVector, const std::string& elementType) {
  constexpr size_t kMostMembers = size_t{1} << 17;
  auto [first, count] = spanOrVector.elements(elementType);
  if (count > kMostMembers) throw CorruptData(spanOrVector.address());
  std::vector<Value> items;
  items.reserve(count);
  for (size_t i = 0; i < count; ++i) items.push_back(first + static_cast<int64_t>(i));
  return items;
}

std::vector<Value> allLoaders(const Target& target, Report& report) {
  return linkedList(target.global("newestLoader", "vm::Loader*"), "next", report);
}

std::vector<Value> allClasses(const Target& target, Report& report) {
  std::vector<Value> classes;
  for (const Value& loader : allLoaders(target, report)) {
    std::vector<Value> defined = linkedList(loader["firstDefined"], "nextInLoader", report);
    classes.insert(classes.end(), defined.begin(), defined.end());
  }
  std::reverse(classes.begin(), classes.end());
  return classes;
}

std::vector<Value> allLaterVersions(const Target& target, Report& report) {
  std::vector<Value> versions;
  for (const Value& loader : allLoaders(target, report)) {
    if (loader.has("classVersion") && loader["classVersion"].number() != 0) versions.push_back(*loader["classVersion"]);
  }
  std::reverse(versions.begin(), versions.end());
  return versions;
}

bool isObsolete(const Value& method) { return method.has("isObsolete") && method["isObsolete"].number() != 0; }

std::vector<Value> allThreads(const Target& target, Report& report) {
  std::vector<Value> threads = linkedList(target.global("liveThreads", "vm::Thread*"), "next", report);
  std::reverse(threads.begin(), threads.end());
  return threads;
}

Value threadField(const Value& thread, std::string_view part, std::string_view name, std::string_view flatName) {
  const bool hasParts = thread.has("safepoint");
  return hasParts ? thread[part][name] : thread[flatName.empty() ? name : flatName];
}

std::string symbolText(const Target& target, const Value& symbolPointer) {
  constexpr uint64_t kLengthMask = 0x1ffff;  // keeps a damaged length from causing a huge read
  return target.memory().bytesAt((*symbolPointer + 1).address(), symbolPointer["length"].number() & kLengthMask);
}

std::string className(const Target& target, const Value& type) {
  std::string name = symbolText(target, type["name"]);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string methodName(const Target& target, const Value& method) {
  return className(target, method["holder"]) + '.' + symbolText(target, method["name"]) +
         symbolText(target, method["descriptor"]);
}

namespace {

// As vm::Method::declaration: the lines of a body that a redefinition has kept are those of the newest class file.
Value declarationOf(const Value& body) {
  if (!body["holder"].has("versions") || body["holder"]["versions"].number() == 0 || isObsolete(body)) return body;
  for (const Value& method : arrayOf(body["holder"]["versions"]["newest"]["methods"], "vm::Method")) {
    if (method["name"].number() == body["name"].number() &&
        method["descriptor"].number() == body["descriptor"].number())
      return method;
  }
  return body;
}

}  // namespace

// The VM keeps the class file, so this reads the LineNumberTable attributes there (JVMS 4.7.12). An attribute is a u2
// name and a u4 length, followed here by a u2 count and rows of a u2 start_pc and a u2 line_number.
int lineNumber(const Target& target, const Value& body, int bci) {
  const Value method = declarationOf(body);
  constexpr uint32_t kAttributeHeaderBytes = 6;
  constexpr size_t kRowBytes = 4;
  const Memory& memory = target.memory();
  auto u2 = [&](uint64_t address) -> int { return __builtin_bswap16(memory.at<uint16_t>(address)); };
  if (uint64_t original = method["originalBcis"].number()) bci = memory.at<uint16_t>(original + size_t{2} * bci);
  uint64_t at = method["codeAttributes"]["table"].number();
  if (at == 0) return -1;
  const bool isOfLaterVersion = method.has("laterVersion") && method["laterVersion"].number() != 0;
  Value entries =
      method[isOfLaterVersion ? "laterVersion" : "holder"]["pool"]["entries"].elements("vm::ConstantPool::Entry").first;
  std::pair<int, int> nearest{-1, -1};
  for (int left = u2(std::exchange(at, at + 2)); left > 0;
       --left, at += kAttributeHeaderBytes + __builtin_bswap32(memory.at<uint32_t>(at + 2))) {
    uint64_t name = (entries + u2(at))["data"].number();
    // A CONSTANT_Utf8 is a tag byte, a u2 length and the text.
    if (memory.bytesAt(name + 3, u2(name + 1)) != "LineNumberTable") continue;
    for (uint64_t row = at + kAttributeHeaderBytes + 2, end = row + kRowBytes * u2(at + kAttributeHeaderBytes);
         row < end; row += kRowBytes) {
      if (nearest.first < u2(row) && u2(row) <= bci) nearest = {u2(row), u2(row + 2)};
    }
  }
  return nearest.second;
}

std::optional<Value> compiledMethodAt(const Target& target, uint64_t pc) {
  uint64_t owners = target.global("codeOwners", "void*").number();
  Value range = target.global("codeRange", "port::AddressRange");
  uint64_t start = range["start"].number();
  if (owners == 0 || pc < start || pc >= range["end"].number()) return std::nullopt;
  uint64_t segmentBytes =
      std::max<uint64_t>(target.global("firstCodeSegment", "port::AddressRange")["end"].number() - start, 1);
  Value owner = target.at("vm::CompiledMethod*", owners) + static_cast<int64_t>((pc - start) / segmentBytes);
  return owner.number() != 0 ? std::optional(*owner) : std::nullopt;
}

}  // namespace ddr
