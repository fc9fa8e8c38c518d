#include "ddr/inspect/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ddr/names.h"

namespace ddr {
namespace {

constexpr std::string_view kLow = "vm::Low<";
constexpr uint64_t kBlobPointerOffset = 0x18;  // of Anchor::blob, which blobEnd, globals and globalsEnd follow

std::string plainType(std::string type) {
  for (std::string_view word : {"const ", "volatile ", "struct ", "class ", "enum "}) {
    if (type.starts_with(word)) type.erase(0, word.size());
  }
  // A SymbolRef is laid out as a pointer, and the inspector treats it as one.
  return type == "vm::SymbolRef" ? "vm::Low<const vm::Symbol>" : type;
}

// 0 for any other type.
unsigned primitiveSize(const std::string& type) {
  if (type == "bool" || type == "float" || type == "double") return type == "bool" ? 1 : type == "float" ? 4 : 8;
  bool isInteger = (type[0] == 'U' || type[0] == 'I') && type.size() > 1 &&
                   type.find_first_not_of("0123456789", 1) == std::string::npos;
  return isInteger ? std::stoi(type.substr(1)) / 8 : 0;
}

// Searches for ddr::Anchor. It is in the executable's data, so large regions are skipped.
uint64_t findAnchor(const Memory& memory) {
  constexpr std::string_view kPattern("J9VMRAS\0\x55\xAA\x55\xAA\x55\xAA\x55\xAA", 16);
  constexpr size_t kLargestDataSegment = size_t{16} << 20;
  for (const Memory::Region& region : memory.regions()) {
    if (!region.isWritable || region.end - region.start > kLargestDataSegment) continue;
    size_t at = memory.bytesAt(region.start, region.end - region.start).find(kPattern);
    if (at != std::string::npos) return region.start + at;
  }
  throw Failure("it has no record of a Vitrine VM, or is cut off before that");
}

}  // namespace

Value::Value(const Target& target, std::string type, uint64_t address, unsigned firstBit)
    : target_(&target), type_(plainType(std::move(type))), address_(address), firstBit_(firstBit) {}

bool Value::isPointer() const { return type_.ends_with('*') || (type_.starts_with(kLow) && type_.ends_with('>')); }

bool Value::isScalar() const {
  if (isPointer() || primitiveSize(type_) != 0 || bitFieldWidth(type_) != 0) return true;
  auto found = target_->structures().find(structureName(type_));
  return found != target_->structures().end() && found->second.fields.empty() && !found->second.constants.empty();
}

uint64_t Value::size() const {
  if (isPointer()) return type_.ends_with('*') ? 8 : 4;
  return primitiveSize(type_) != 0 ? primitiveSize(type_) : target_->structure(type_).size;
}

uint64_t Value::number() const {
  uint64_t bits = 0;
  unsigned width = bitFieldWidth(type_) != 0 ? bitFieldWidth(type_) : size() * 8;
  if (width == 0 || firstBit_ + width > 64) throw Failure(fmt::format("{} is not a number", type_));
  target_->memory().read(address_, &bits, (firstBit_ + width + 7) / 8);
  bits <<= 64 - firstBit_ - width;
  bool isSigned = type_[0] == 'I' && std::isdigit(type_[1]) != 0;
  return isSigned ? static_cast<int64_t>(bits) >> (64 - width) : bits >> (64 - width);
}

uint64_t Value::numberWithin(uint64_t least, uint64_t most) const {
  uint64_t value = number();
  if (value < least || value > most) throw CorruptData(address_);
  return value;
}

std::string Value::enumName() const {
  uint64_t value = number();
  for (const Constant& constant : target_->structure(type_).constants) {
    if (constant.value == value) return constant.name;
  }
  return std::to_string(value);
}

Value Value::operator*() const {
  std::string pointee = type_.ends_with('*') ? type_.substr(0, type_.size() - 1)
                                             : type_.substr(kLow.size(), type_.size() - kLow.size() - 1);
  if (pointee.ends_with(' ')) pointee.pop_back();
  return {*target_, pointee, number()};
}

std::vector<std::pair<std::string, Value>> Value::fields() const {
  constexpr int kDeepestInheritance = 16;
  std::vector<std::pair<std::string, Value>> all;
  std::string name = type_;
  for (int depth = 0; !name.empty() && depth < kDeepestInheritance; ++depth) {
    const Structure& structure = target_->structure(name);
    auto next = all.begin();
    uint64_t bit = 0;
    for (const Field& field : structure.fields) {
      bit = std::max<uint64_t>(bit, field.offset * uint64_t{8});
      bool isBits = bitFieldWidth(field.type) != 0;
      next =
          all.emplace(next, field.name,
                      Value(*target_, field.type, address_ + (isBits ? bit / 8 : field.offset), isBits ? bit % 8 : 0)) +
          1;
      bit += bitFieldWidth(field.type);
    }
    name = structure.superclass;
  }
  return all;
}

Value Value::operator[](std::string_view name) const {
  if (isPointer()) return (**this)[name];
  for (const Structure* structure = &target_->structure(type_);;
       structure = &target_->structure(structure->superclass)) {
    auto field = std::find_if(structure->fields.begin(), structure->fields.end(),
                              [&](const Field& candidate) { return candidate.name == name; });
    if (field != structure->fields.end() && bitFieldWidth(field->type) == 0)
      return {*target_, field->type, address_ + field->offset};
    if (field != structure->fields.end() || structure->superclass.empty() || structure->superclass == structure->name)
      break;
  }
  for (auto& [candidate, value] : fields()) {
    if (candidate == name) return value;
  }
  throw Failure(fmt::format("this VM's {} has no field {}", type_, name));
}

bool Value::has(std::string_view name) const {
  return std::ranges::any_of(fields(), [&](const auto& field) { return field.first == name; });
}

Value Value::operator+(int64_t index) const { return {*target_, type_, address_ + index * size()}; }

std::pair<Value, size_t> Value::elements(const std::string& elementType) const {
  constexpr size_t kMostElements = size_t{1} << 28;
  Value first = target_->at(elementType, target_->memory().at<uint64_t>(address_));
  // Both types start with a pointer to the first element. Next, a span has its count and a vector its end pointer.
  auto second = target_->memory().at<uint64_t>(address_ + 8);
  size_t count =
      type_.starts_with("std::span") ? second : (second - first.address()) / std::max<uint64_t>(first.size(), 1);
  if (count > kMostElements) throw CorruptData(address_);
  return {first, count};
}

Target::Target(Memory memory) : memory_(std::move(memory)) {
  uint64_t anchor = findAnchor(memory_);
  auto word = [&](int index) { return memory_.at<uint64_t>(anchor + kBlobPointerOffset + index * sizeof(uint64_t)); };
  OrProblem<Blob> blob = decodeBlob(memory_.bytesAt(word(0), word(1) - word(0)));
  if (blob.failed()) throw Failure("its blob is damaged: " + blob.problem().text());
  for (Structure& structure : blob->structures) structures_[structure.name] = structure;
  for (Value global = at("port::InspectableGlobal", word(2)); global.address() < word(3); global = global + 1) {
    std::string name =
        memory_.bytesAt(global["name"].address(), global["address"].address() - global["name"].address());
    globals_[name.substr(0, name.find('\0'))] = global["address"].number();
  }
}

const Structure& Target::structure(std::string_view name) const {
  auto found = structures_.find(structureName(name));
  if (found == structures_.end()) throw Failure(fmt::format("this VM has no structure {}", name));
  return found->second;
}

uint64_t Target::constant(std::string_view owner, std::string_view name) const {
  for (const Constant& constant : structure(owner).constants) {
    if (constant.name == name) return constant.value;
  }
  throw Failure(fmt::format("this VM's {} has no constant {}", owner, name));
}

// In a VM that has only one alignment, the shift is a constant of the blob.
uint64_t Target::referenceShift() const {
  if (!hasGlobal("referenceShift")) return constant("gc::Constants", "kReferenceShift");
  return global("referenceShift", "U32")
      .numberWithin(constant("gc::Constants", "kNarrowShift"),
                    std::countr_zero(constant("gc::Constants", "kWidestAlignment")));
}

Value Target::global(const std::string& name, const std::string& type) const {
  auto found = globals_.find(name);
  if (found == globals_.end()) throw Failure(fmt::format("this VM has no global {}", name));
  return at(type, found->second);
}

}  // namespace ddr
