#include "vm/jdk/reflection/annotations.h"

#include <algorithm>
#include <vector>

#include "vm/jdk/builders/builders.h"
#include "vm/model/class_versions.h"
#include "vm/model/loader.h"

namespace vm {
namespace {

constinit port::Mutex poolsLock{port::LockRank::AnnotationPools};

constexpr std::string_view kAttributeNames[] = {"RuntimeVisibleAnnotations", "RuntimeVisibleParameterAnnotations",
                                                "RuntimeVisibleTypeAnnotations", "AnnotationDefault"};

ConstantPool grownPoolOf(const Class& type) VM_REQUIRES(poolsLock) {
  const ClassVersions& versions = *type.versions;
  if (versions.annotationPool.empty()) return type.pool;
  return {versions.annotationPool.first(versions.annotationPoolSize), type.pool.symbols};
}

// An entry as the class file has it. The result is empty unless the entry is of a kind that annotations use.
Bytes constantAt(const ConstantPool& pool, size_t index) {
  switch (pool.tag(index)) {
    case Tag::Utf8:
      return {pool.entries[index].data.get(), 1 + sizeof(uint16_t) + pool.text(index).size()};
    case Tag::Integer:
    case Tag::Float:
      return {pool.entries[index].data.get(), 1 + sizeof(uint32_t)};
    case Tag::Long:
    case Tag::Double:
      return {pool.entries[index].data.get(), 1 + sizeof(uint64_t)};
    default:
      return {};
  }
}

// Returns the constant's index in the class's annotation pool. If the pool is full, that is the invalid index 0, which
// makes the JDK throw.
uint16_t findOrAdd(Class& type, Bytes constant) {
  if (constant.empty()) return 0;
  const port::LockGuard guard(poolsLock);
  const ConstantPool pool = grownPoolOf(type);
  const size_t size = pool.entries.size();
  for (size_t index = 1; index < size; ++index) {
    if (std::ranges::equal(constantAt(pool, index), constant)) return index;
  }
  if (size > UINT16_MAX) return 0;
  ClassVersions& versions = *type.versions;
  Arena& arena = type.loader->arena;
  if (size >= versions.annotationPool.size()) {
    versions.annotationPool = arena.makeArray<ConstantPool::Entry>(2 * size);
    std::ranges::copy(pool.entries, versions.annotationPool.begin());
  }
  versions.annotationPool[size].data = arena.copy(constant).data();
  versions.annotationPoolSize = size + 1;
  return size;
}

// Copies an attribute of annotations (JVMS 4.7.16 to 4.7.22), with the indexes of the class's annotation pool in place
// of those of the version's. It stops where the attribute is malformed, which the JDK then finds for itself.
class Renumberer {
 public:
  Renumberer(Class& version, Bytes attribute)
      : version_(version), attribute_(attribute), in_(attribute), copy_(attribute.begin(), attribute.end()) {}

  std::vector<uint8_t> run(AnnotationKind kind) && {
    if (kind == AnnotationKind::Default) {
      elementValue(0);
    } else {
      for (int lists = kind == AnnotationKind::Parameters ? in_.u1() : 1; lists > 0; --lists)
        annotations(kind == AnnotationKind::Types);
    }
    return std::move(copy_);
  }

 private:
  static constexpr int kDeepestNesting = 256;

  void index() {
    const size_t offset = in_.position() - attribute_.data();
    const uint16_t renumbered = findOrAdd(version_.identity(), constantAt(version_.pool, in_.u2()));
    if (in_.overran()) return;
    copy_[offset] = renumbered >> 8;
    copy_[offset + 1] = renumbered & 0xff;
  }

  void annotations(bool areOfTypes) {
    for (int left = in_.u2(); left > 0 && !in_.overran(); --left) {
      if (areOfTypes) skipTargetAndPath();
      annotation(0);
    }
  }

  // Only the targets of JVMS table 4.7.20-A occur outside a Code attribute.
  void skipTargetAndPath() {
    enum Target : uint8_t { ClassParameter = 0, MethodParameter = 1, FieldType = 0x13, Receiver = 0x15, Formal = 0x16 };
    const uint8_t target = in_.u1();
    const bool hasOneByte = target == ClassParameter || target == MethodParameter || target == Formal;
    in_.skip(hasOneByte ? 1 : FieldType <= target && target <= Receiver ? 0 : 2);
    in_.skip(in_.u1() * size_t{2});
  }

  void annotation(int depth) {
    index();
    for (int left = in_.u2(); left > 0 && !in_.overran(); --left) {
      index();
      elementValue(depth);
    }
  }

  void elementValue(int depth) {
    if (depth == kDeepestNesting) return in_.skip(in_.remaining() + 1);
    const uint8_t tag = in_.u1();
    if (tag == '@') return annotation(depth + 1);
    if (tag == '[') {
      for (int left = in_.u2(); left > 0 && !in_.overran(); --left) elementValue(depth + 1);
      return;
    }
    index();
    if (tag == 'e') index();
  }

  Class& version_;
  Bytes attribute_;
  ByteReader in_;
  std::vector<uint8_t> copy_;
};

}  // namespace

Result<Ref<Array>> annotationBytes(Thread& thread, Class& version, Attributes attributes, AnnotationKind kind) {
  const std::optional<Bytes> attribute = attributes.find(version.pool, kAttributeNames[static_cast<size_t>(kind)]);
  if (!attribute || version.versionOf == nullptr) return bytesOrNull(thread, attribute);
  return newByteArray(thread, Renumberer(version, *attribute).run(kind));
}

ConstantPool annotationPoolOf(const Class& type) {
  if (type.versions == nullptr) return type.pool;
  const port::LockGuard guard(poolsLock);
  return grownPoolOf(type);
}

}  // namespace vm
