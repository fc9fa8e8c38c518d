#include "ddr/inspect/heap_view.h"

#include <fmt/core.h>

#include <bit>

namespace ddr {
namespace {

constexpr uint64_t kReferenceBytes = 4;

uint64_t bytesOf(char type) {
  return type == 'Z' || type == 'B' ? 1 : type == 'C' || type == 'S' ? 2 : type == 'J' || type == 'D' ? 8 : 4;
}

}  // namespace

constexpr uint64_t kHeaderBytes = 8;  // no object is smaller

// These keep a damaged class from causing a huge shift or allocation.
constexpr uint64_t kElementShiftMask = 3;
constexpr uint64_t kReferenceCountMask = 0xfffff;

HeapView::HeapView(const Target& target, Report& report)
    : target_(target),
      memory_(target.memory()),
      report_(report),
      recentTypes_(kRecentTypes),
      referenceShift_(target.referenceShift()),
      shapeOffset_(target.offsetOf("gc::Object", "shapeAddress")),
      flagsOffset_(target.offsetOf("gc::Object", "flags")),
      lengthOffset_(target.offsetOf("gc::Array", "length")),
      elementsOffset_(target.constant("gc::Array", "kElementsOffset")),
      hashStoredFlag_(target.constant("gc::Constants", "kHashStoredFlag")) {
  for (const Value& type : allClasses(target, report)) {
    report.attempt([&] {
      std::string kind = type["kind"].enumName();
      Type known{type.address(),
                 className(target, type),
                 kind.ends_with("Array"),
                 kind == "ReferenceArray",
                 kind == "Extensible",
                 static_cast<unsigned>(type["elementShift"].number() & kElementShiftMask),
                 type["instanceSize"].number()};
      known.referenceOffsets.resize(type["referenceCount"].number() & kReferenceCountMask);
      memory_.read(type["referenceOffsets"].number(), known.referenceOffsets.data(),
                   known.referenceOffsets.size() * sizeof(uint32_t));
      known.index = types_.size();
      if (known.instanceSize >= kHeaderBytes) types_.emplace(type.address(), known);
    });
  }
  for (const Value& thread : allThreads(target, report)) {
    report.attempt([&] { unusedBuffers_[thread["top"].number()] = thread["reservedEnd"].number(); });
  }
}

std::vector<Value> HeapView::spaces() const {
  std::vector<Value> spaces;
  for (const Value& pointer :
       arrayOf(target_.at("gc::Policy", target_.global("theVm", "vm::Vm")["heap"].number())["spaces_"], "gc::Space*"))
    spaces.push_back(*pointer);
  return spaces;
}

// A space that has just shrunk may be fuller than its capacity, so the bound is what it has committed.
uint64_t HeapView::topOf(const Value& space) {
  uint64_t start = space["reserved_"]["start"].number();
  return space["top_"].numberWithin(start,
                                    space["committedEnd_"].numberWithin(start, space["reserved_"]["end"].number()));
}

// In the cores of earlier releases, only its name tells what a space is.
HeapView::Layout HeapView::layoutOf(const Value& space) const {
  if (!space.has("layout_"))
    return memory_.bytesAt(space["name_"].address(), 6) == "tenure" ? Layout::Tenure : Layout::Bump;
  const std::string name = space["layout_"].enumName();
  return name == "Bump" ? Layout::Bump : name == "Tenure" ? Layout::Tenure : Layout::Other;
}

std::vector<std::pair<uint64_t, uint64_t>> HeapView::unknownExtents() const {
  std::vector<std::pair<uint64_t, uint64_t>> extents;
  for (const Value& space : spaces()) {
    if (layoutOf(space) == Layout::Other)
      report_.attempt([&] { extents.emplace_back(space["reserved_"]["start"].number(), topOf(space)); });
  }
  return extents;
}

uint64_t HeapView::originOf(const Value& bitmap) const {
  return bitmap["words_"]["entries_"].number() - target_.constant("gc::ObjectBitmap", "kFirstCard") * sizeof(uint64_t);
}

bool HeapView::isSet(uint64_t origin, uint64_t address) const {
  const uint64_t bit = address / kBytesPerBitmapBit;
  return (memory_.at<uint8_t>(origin + bit / 8) >> bit % 8 & 1) != 0;
}

const HeapView::Type* HeapView::findType(uint64_t address) const {
  auto found = types_.find(address);
  return found == types_.end() ? nullptr : &found->second;
}

const HeapView::Type* HeapView::typeNamed(std::string_view name) const {
  for (const auto& [address, type] : types_) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

const HeapView::Type& HeapView::typeOf(uint64_t object) const {
  const Type* type = typeAt(object);
  if (type == nullptr) throw CorruptData(object);
  return *type;
}

uint64_t HeapView::tailBytes(uint64_t object, const Type& type) const {
  return (target_.at("gc::Tail", object + type.instanceSize) + -1)["bytes"].number();
}

// Objects follow one another, with zeros between. After damage, the walk looks for the next good header.
void HeapView::walkRun(uint64_t start, uint64_t end, const Visitor& visit, bool expectsDebris) const {
  auto gap = unusedBuffers_.lower_bound(start);
  bool isLost = false;
  for (uint64_t object = start; object < end;) {
    if (gap != unusedBuffers_.end() && object >= gap->first) {
      object = std::max(object, gap++->second);
      continue;
    }
    const Type* type = typeAt(object);
    uint64_t bytes = type == nullptr ? 0 : sizeOf(object, *type);
    if (bytes != 0 && bytes <= end - object) {
      visit(object, *type, bytes);
      object += bytes;
      isLost = false;
      continue;
    }
    if (!expectsDebris && memory_.at<uint64_t>(object) != 0 && !std::exchange(isLost, true))
      report_.add({{"error", CorruptData(object).what()}});
    object += alignment();
  }
}

// The gaps below arrays that were pinned hold stale objects.
void HeapView::walkBumpSpace(const Value& space, const Visitor& visit) const {
  uint64_t start = space["reserved_"]["start"].number();
  const uint64_t top = topOf(space);
  if (const Value bump = target_.at("gc::BumpSpace", space.address()); bump.has("gaps_")) {
    for (const Value& gap : arrayOf(bump["gaps_"], "port::AddressRange")) {
      walkRun(start, gap["start"].numberWithin(start, top), visit);
      start = gap["end"].numberWithin(start, top);
    }
  }
  walkRun(start, top, visit);
}

// The object bitmap says where the objects of tenure start, except for what has been handed out since the last pause.
void HeapView::walkTenure(const Value& space, const Visitor& visit) const {
  constexpr uint64_t kCardBytes = 64 * kBytesPerBitmapBit;
  const uint64_t bitmap = originOf(space["bitmap_"]);
  if (const Value tenure = target_.at("gc::TenureSpace", space.address()); tenure.has("unnotedObjects_")) {
    auto [first, count] = tenure["unnotedObjects_"].elements("gc::Object*");
    if (count > topOf(space) / kHeaderBytes) throw CorruptData(tenure["unnotedObjects_"].address());
    for (size_t i = 0; i < count; ++i) {
      // One that has no header yet is still being allocated.
      const uint64_t object = (first + static_cast<int64_t>(i)).number();
      if (const Type* type = typeAt(object); type != nullptr && !isSet(bitmap, object))
        visit(object, *type, sizeOf(object, *type));
    }
  }
  std::map<uint64_t, uint64_t> buffers;
  for (const Value& run :
       arrayOf(target_.at("gc::TenureSpace", space.address())["unindexedBuffers_"], "port::AddressRange"))
    buffers[run["start"].number()] = run["end"].number();
  for (uint64_t card = space["reserved_"]["start"].number(), top = topOf(space); card < top; card += kCardBytes) {
    if (!buffers.empty() && buffers.begin()->first <= card) {
      uint64_t end = card;
      while (!buffers.empty() && buffers.begin()->first <= end)
        end = std::max(end, buffers.extract(buffers.begin()).mapped());
      walkRun(card, std::min(end, top), visit);
      card = std::max(card, end - kCardBytes);
      continue;
    }
    for (auto word = memory_.at<uint64_t>(bitmap + card / kCardBytes * 8); word != 0; word &= word - 1) {
      uint64_t object = card + std::countr_zero(word) * kBytesPerBitmapBit;
      if (const Type* type = typeAt(object); type != nullptr && object + sizeOf(object, *type) <= top)
        visit(object, *type, sizeOf(object, *type));
      else
        report_.add({{"error", CorruptData(object).what()}});
    }
  }
}

void HeapView::forEachObject(const Visitor& visit) const {
  for (const Value& space : spaces()) {
    report_.attempt([&] {
      switch (layoutOf(space)) {
        case Layout::Bump:
          return walkBumpSpace(space, visit);
        case Layout::Tenure:
          return walkTenure(space, visit);
        case Layout::Other:
          return walkRun(space["reserved_"]["start"].number(), topOf(space), visit, true);
      }
    });
  }
}

void HeapView::forEachReference(uint64_t object, const std::function<void(uint64_t, uint64_t)>& visit) const {
  const Type& type = typeOf(object);
  auto visitSlot = [&](uint64_t offset) {
    if (uint64_t referent = referenceAt(object + offset)) visit(offset, referent);
  };
  for (uint32_t offset : type.referenceOffsets) visitSlot(offset);
  uint64_t count = type.holdsReferences ? memory_.at<uint32_t>(object + lengthOffset_)
                   : type.isExtensible
                       ? (target_.at("gc::Tail", object + type.instanceSize) + -1)["referenceCount"].numberWithin(
                             0, tailBytes(object, type) / kReferenceBytes)
                       : 0;
  for (uint64_t i = 0; i < count; ++i)
    visitSlot((type.isArray ? elementsOffset_ : type.instanceSize) + i * kReferenceBytes);
}

void HeapView::addFields(std::vector<JavaField>& fields, const Value& type, bool statics) const {
  uint64_t staticFlag = target_.constant("vm::AccessFlags", "kStatic");
  for (const Value& field : arrayOf(type["fields"], "vm::Field")) {
    if (((field["access"]["bits"].number() & staticFlag) != 0) != statics) continue;
    fields.push_back(
        {symbolText(target_, field["name"]), static_cast<char>(field["type"].number()), field["offset"].number()});
  }
}

std::vector<HeapView::JavaField> HeapView::fieldsOf(uint64_t object, size_t limit) const {
  const Type& type = typeOf(object);
  std::vector<JavaField> fields;
  for (uint64_t i = 0; type.isArray && i < std::min<uint64_t>(limit, memory_.at<uint32_t>(object + lengthOffset_));
       ++i) {
    fields.push_back({fmt::format("[{}]", i), type.holdsReferences ? 'L' : type.name.back(),
                      elementsOffset_ + (i << type.elementShift)});
  }
  Value own = target_.at("vm::Class", type.address);
  addFields(fields, own, false);
  for (const Value& above : linkedList(own["superclass"], "superclass", report_)) addFields(fields, above, false);
  for (size_t i = 0, count = type.isExtensible ? fields.size() : 0; i < count; ++i) {
    if (fields[i].name == "vmType") addFields(fields, target_.at("vm::Class", valueOf(object, fields[i])), true);
  }
  return fields;
}

std::string HeapView::slotName(uint64_t object, uint64_t offset) const {
  if (typeOf(object).isArray) return fmt::format("[{}]", (offset - elementsOffset_) / kReferenceBytes);
  for (const JavaField& candidate : fieldsOf(object)) {
    if (candidate.offset == offset) return candidate.name;
  }
  return fmt::format("+{}", offset);
}

uint64_t HeapView::valueOf(uint64_t object, const JavaField& field) const {
  uint64_t bits = 0;
  memory_.read(object + field.offset, &bits, bytesOf(field.type));
  return field.type == 'L' ? bits << referenceShift_ : bits;
}

uint64_t HeapView::field(uint64_t object, std::string_view name) const {
  const Type& type = typeOf(object);
  const std::pair key{&type, std::string(name)};
  if (auto found = foundFields_.find(key); found != foundFields_.end()) return valueOf(object, found->second);
  for (const JavaField& candidate : fieldsOf(object)) {
    if (candidate.name != name) continue;
    // Mirrors share a class, but each has its own static fields.
    if (!type.isExtensible) foundFields_.emplace(key, candidate);
    return valueOf(object, candidate);
  }
  throw CorruptData(object);
}

std::string HeapView::stringAt(uint64_t string) const {
  constexpr uint32_t kLongestShown = 400;
  uint64_t value = field(string, "value");
  uint64_t width = field(string, "coder") == 0 ? 1 : 2;
  std::string text;
  for (uint64_t at = 0; at < std::min(memory_.at<uint32_t>(value + lengthOffset_), kLongestShown); at += width) {
    unsigned unit = 0;
    memory_.read(value + elementsOffset_ + at, &unit, width);
    text += unit < 0x7f ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unit);
  }
  return text;
}

std::string HeapView::describe(uint64_t bits) const {
  try {
    const Type& type = typeOf(bits);
    if (type.isExtensible)
      return fmt::format("{:#x} class {}", bits, className(target_, target_.at("vm::Class", field(bits, "vmType"))));
    return fmt::format("{:#x} {}{}", bits, type.name,
                       type.name == "java.lang.String" ? " \"" + stringAt(bits) + '"' : "");
  } catch (const CorruptData&) {
    return hex(bits);
  }
}

std::string HeapView::threadName(const Value& thread) const {
  uint64_t object = thread["javaThread"].number();
  return object == 0 ? "(internal)" : stringAt(field(object, "name"));
}

}  // namespace ddr
