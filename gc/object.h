// The layout of heap objects: header, shape and compressed references.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "gc/alignment.h"

namespace gc {

enum class ShapeKind : uint8_t {
  Instance,
  Reference,   // an instance with one weak slot
  Extensible,  // an instance of variable size, such as a class's mirror with its static fields: see Tail
  ReferenceArray,
  PrimitiveArray,
};

enum class ReferenceStrength : uint8_t { Strong, Soft, Weak, Final, Phantom };

// All that the collector knows of a type. Shapes lie below 2 GB, 8-aligned, so that a header can point at one.
struct Shape {
  ShapeKind kind;
  ReferenceStrength strength;  // of the weak slot, for ShapeKind::Reference
  uint8_t elementShift;        // arrays: log2 of the element size
  bool instanceMarked;         // set by global marking, cleared by the client: tells it which types are in use
  uint32_t instanceSize;       // aligned, with the header
  uint32_t referenceCount;
  const uint32_t* referenceOffsets;  // rising; leaves out the referent of a Reference, but not its link
};

// Bits of Object::flags. Mutators change them only with atomic byte operations.
constexpr uint8_t kHashedFlag = 0x01;
constexpr uint8_t kHashStoredFlag = 0x02;  // moved since it was hashed, so the hash is kept with the object
constexpr uint8_t kAgeMask = 0x3c;         // the number of scavenges that the object has survived
constexpr uint8_t kInflatedFlag = 0x80;    // set by the client: the object's lock has a monitor

struct CompressedRef;
struct Object;

// What may be read from an object or written to it directly: anything but a reference, which needs gc/access.h.
template <typename T>
concept PlainData =
    std::is_trivially_copyable_v<T> && !std::is_base_of_v<CompressedRef, T> && !std::is_convertible_v<T, const Object*>;

struct Object {
  uint32_t shapeAddress;
  uint8_t flags;
  uint8_t lockRecursions;  // this and lockOwner belong to the client; the collector only preserves them
  uint16_t lockOwner;

  [[nodiscard]] Shape& shape() const { return *reinterpret_cast<Shape*>(uintptr_t{shapeAddress}); }

  template <PlainData T>
  [[nodiscard]] T& at(size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
  }
};

struct Array : Object {
  static constexpr size_t kElementsOffset = 16;

  int32_t length;
  uint32_t storedHash;

  static size_t sizeFor(size_t length, unsigned elementShift) {
    return alignObjectSize(kElementsOffset + (length << elementShift));
  }
};

// Describes the variable part of an Extensible object. The Tail is the last 8 bytes of the shape's instanceSize.
// Another `bytes` follow it, which begin with `referenceCount` references.
struct Tail {
  uint32_t referenceCount;
  uint32_t bytes;
};

// A reference as the heap stores it: the address divided by the alignment of objects.
struct CompressedRef {
  uint32_t bits;

  static CompressedRef of(const Object* object) {
    return {static_cast<uint32_t>(reinterpret_cast<uintptr_t>(object) >> referenceShift)};
  }
  [[nodiscard]] Object* get() const { return reinterpret_cast<Object*>(bits * objectAlignment); }
};

}  // namespace gc
