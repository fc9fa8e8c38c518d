// Reads the objects of the heap in a core file. Offsets are looked up once, since a walk may meet hundreds of millions
// of objects.
#pragma once

#include <unordered_map>

#include "ddr/inspect/runtime_view.h"

namespace ddr {

class HeapView {
 public:
  struct Type {
    uint64_t address;
    std::string name;
    bool isArray;
    bool holdsReferences;  // true for an array of references
    bool isExtensible;
    unsigned elementShift;
    uint64_t instanceSize;
    std::vector<uint32_t> referenceOffsets;  // the strong ones
    size_t index;                            // below typeCount()
  };

  struct JavaField {
    std::string name;
    char type;  // as in a descriptor
    uint64_t offset;
  };

  enum class Layout : uint8_t { Bump, Tenure, Other };

  HeapView(const Target& target, Report& report);

  [[nodiscard]] std::vector<Value> spaces() const;
  [[nodiscard]] static uint64_t topOf(const Value& space);
  [[nodiscard]] Layout layoutOf(const Value& space) const;
  // The extents of the spaces whose layout is Other, as start and end. A walk of one may show the remains of objects
  // that have been freed, and miss an object that such remains seem to cover.
  [[nodiscard]] std::vector<std::pair<uint64_t, uint64_t>> unknownExtents() const;
  // Where the word for address 0 of a gc::ObjectBitmap would be, and the bit of an address in such a bitmap.
  [[nodiscard]] uint64_t originOf(const Value& bitmap) const;
  [[nodiscard]] bool isSet(uint64_t origin, uint64_t address) const;
  // In no particular order. Includes dead objects that no collection has found yet.
  void forEachObject(const std::function<void(uint64_t object, const Type& type, uint64_t bytes)>& visit) const;

  [[nodiscard]] uint64_t alignment() const { return uint64_t{1} << referenceShift_; }
  [[nodiscard]] size_t typeCount() const { return types_.size(); }
  [[nodiscard]] const Type* typeNamed(std::string_view name) const;  // null if no such class is loaded
  // Null if no object starts there, as far as its header can tell.
  [[nodiscard, gnu::always_inline]] const Type* typeAt(uint64_t object) const {
    auto shape = memory_.at<uint32_t>(object + shapeOffset_);
    const Type*& recent = recentTypes_[shape / kShapeAlignment % kRecentTypes];
    return recent != nullptr && recent->address == shape ? recent : recent = findType(shape);
  }
  [[nodiscard]] const Type& typeOf(uint64_t object) const;
  [[nodiscard, gnu::always_inline]] uint64_t sizeOf(uint64_t object, const Type& type) const {
    if (type.isArray)
      return aligned(elementsOffset_ + (uint64_t{memory_.at<uint32_t>(object + lengthOffset_)} << type.elementShift));
    return aligned(type.instanceSize + (type.isExtensible ? tailBytes(object, type) : 0)) +
           ((memory_.at<uint8_t>(object + flagsOffset_) & hashStoredFlag_) != 0 ? alignment() : 0);
  }
  [[nodiscard]] uint64_t referenceAt(uint64_t slot) const {
    return uint64_t{memory_.at<uint32_t>(slot)} << referenceShift_;
  }
  void forEachReference(uint64_t object, const std::function<void(uint64_t offset, uint64_t referent)>& visit) const;

  // An instance's fields, followed by the static fields if it is a class's mirror. For an array, the first `limit`
  // elements.
  [[nodiscard]] std::vector<JavaField> fieldsOf(uint64_t object, size_t limit = 0) const;
  [[nodiscard]] std::string slotName(uint64_t object, uint64_t offset) const;
  // The bits, with a reference as an address.
  [[nodiscard]] uint64_t valueOf(uint64_t object, const JavaField& field) const;
  [[nodiscard]] uint64_t field(uint64_t object, std::string_view name) const;
  [[nodiscard]] std::string stringAt(uint64_t string) const;
  // "0x100000010 java.lang.String", or just the number if it is no object.
  [[nodiscard]] std::string describe(uint64_t bits) const;
  [[nodiscard]] std::string threadName(const Value& thread) const;

 private:
  using Visitor = std::function<void(uint64_t, const Type&, uint64_t)>;

  static constexpr uint64_t kShapeAlignment = 8;
  static constexpr uint64_t kBytesPerBitmapBit = 8;  // whatever the alignment of objects
  static constexpr size_t kRecentTypes = 4096;

  [[nodiscard]] uint64_t aligned(uint64_t bytes) const { return (bytes + alignment() - 1) & -alignment(); }
  [[nodiscard]] const Type* findType(uint64_t address) const;
  [[nodiscard]] uint64_t tailBytes(uint64_t object, const Type& type) const;
  void walkRun(uint64_t start, uint64_t end, const Visitor& visit, bool expectsDebris = false) const;
  void walkBumpSpace(const Value& space, const Visitor& visit) const;
  void walkTenure(const Value& space, const Visitor& visit) const;
  void addFields(std::vector<JavaField>& fields, const Value& type, bool statics) const;

  const Target& target_;
  const Memory& memory_;
  Report& report_;
  std::unordered_map<uint64_t, Type> types_;
  mutable std::vector<const Type*> recentTypes_;  // a direct-mapped cache of types_
  // By class and name, the instance fields that `field` has found. A command may ask of a million virtual threads.
  mutable std::map<std::pair<const Type*, std::string>, JavaField> foundFields_;
  std::map<uint64_t, uint64_t> unusedBuffers_;  // the unused part of each thread's allocation buffer: start to end
  uint64_t referenceShift_;
  uint64_t shapeOffset_;
  uint64_t flagsOffset_;
  uint64_t lengthOffset_;
  uint64_t elementsOffset_;
  uint64_t hashStoredFlag_;
};

}  // namespace ddr
