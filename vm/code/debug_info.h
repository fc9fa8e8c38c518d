// Debug info describes a compiled frame at each site, which is a place where the frame can be observed. The collector
// uses it to find references, stack walks to find inlined methods, and deoptimisation to rebuild interpreter frames.
//
// A site names a chain of scopes, one for each inlined Java frame, and each scope says where its values are. All of
// this is encoded in one byte stream, which jit/debuginfo/recorder.h writes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vm {

struct Method;

enum class ValueType : uint8_t { Int, Long, Float, Double, Reference };

struct ValueLocation {
  enum class Kind : uint8_t {
    Dead,
    Register,    // 0 to 15 are general, 16 to 31 floating-point
    Stack,       // bytes above the frame's stack pointer
    Constant,    // the bits; for a reference, an index of CompiledMethod::constants
    Eliminated,  // an index of the site's objects
  };
  Kind kind = Kind::Dead;
  ValueType type = ValueType::Int;
  int64_t payload = 0;

  bool operator==(const ValueLocation&) const = default;
};

// An object whose allocation escape analysis has removed. Deoptimisation must allocate it after all.
struct EliminatedObject {
  // A box from a method such as Integer.valueOf must be rebuilt as the cached instance, if there is one. Its
  // description has two fields: the value, and a pseudo-field at this offset that holds valueOf's cache array.
  static constexpr uint32_t kBoxCache = 0;

  struct Field {
    uint32_t offset;
    uint8_t sizeShift;
    ValueLocation value;
    bool operator==(const Field&) const = default;
  };
  uint32_t classAddress;
  int32_t length;  // of an array
  std::vector<Field> fields;

  [[nodiscard]] bool isBox() const { return fields.size() == 2 && fields[1].offset == kBoxCache; }
  bool operator==(const EliminatedObject&) const = default;
};

struct FrameRoot {
  uint32_t index;  // a register, or a stack offset
  bool inRegister;
  bool compressed;

  bool operator==(const FrameRoot&) const = default;
};

// A chunk is a scope or a list in the stream, and is named by its offset. Offset 0 means both "empty" and "no scope".
using Chunk = uint32_t;

// The frame state of one Java method, which may be inlined into its `caller`.
struct Scope {
  // Bits of `flags`.
  static constexpr uint8_t kReexecute = 1;  // resume by executing `bci`; otherwise the invoke there is in progress
  static constexpr uint8_t kRethrow = 2;    // the exception in the scratch register was thrown at `bci`
  static constexpr uint8_t kMethodHandleCall = 4;
  static constexpr uint8_t kReturnsReference = 8;
  static constexpr uint8_t kReturnsFloat = 16;
  static constexpr uint8_t kHasEliminatedObjects = 32;

  Method* method;
  uint32_t bci;
  uint8_t flags;
  Chunk caller;
  Chunk locals;
  Chunk stack;
  Chunk monitors;  // the lock of an eliminated object has not been taken
};

enum class SiteKind : uint8_t {
  Call,        // a six-byte jump on exception follows, which invalidation overwrites
  SlowPath,    // the registers are saved below the frame
  Allocation,  // a slow path whose frame state is used only to throw an exception
  Deopt,
  NullCheck,  // one byte into an instruction that may fault
  Position,   // for profilers: gives only the methods and bcis of the code up to here
  RawAccess,  // one byte into an access through Unsafe, which faults if a mapped file has been cut off
};

struct Site {
  uint32_t offset;  // of the return address
  Chunk scope;
  Chunk objects;
  Chunk roots;
  SiteKind kind;
  bool holdsLocks;  // in any of its scopes
  uint8_t reason;   // a code that only the compiler interprets
};

class DebugInfo {
 public:
  DebugInfo() = default;
  DebugInfo(std::vector<Site> sites, std::vector<uint8_t> stream)
      : sites_(std::move(sites)), stream_(std::move(stream)) {}

  [[nodiscard]] std::span<const Site> sites() const { return sites_; }
  [[nodiscard]] size_t bytes() const { return sites_.size() * sizeof(Site) + stream_.size(); }
  // Returns the first site at or after the offset, or null.
  [[nodiscard]] const Site* siteFrom(uint32_t offset) const;

  [[nodiscard]] Scope scope(Chunk chunk) const;
  [[nodiscard]] std::vector<ValueLocation> values(Chunk chunk) const;
  [[nodiscard]] std::vector<EliminatedObject> objects(Chunk chunk) const;

  [[nodiscard]] size_t rootCount(Chunk chunk) const {
    const uint8_t* at = stream_.data() + chunk;
    return readNumber(at);
  }

  template <typename Visit>
  void forEachRoot(Chunk chunk, Visit visit) const {
    const uint8_t* at = stream_.data() + chunk;
    for (uint64_t left = readNumber(at); left > 0; --left) {
      const uint64_t bits = readNumber(at);
      visit(FrameRoot{static_cast<uint32_t>(bits >> 2), (bits & 2) != 0, (bits & 1) != 0});
    }
  }

 private:
  // Reads unsigned LEB128: seven bits in each byte, lowest first, with the top bit set in all bytes but the last.
  static uint64_t readNumber(const uint8_t*& at) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      number |= uint64_t{*at & 0x7fU} << shift;
      if (*at++ < 0x80) return number;
    }
  }
  static ValueLocation readValue(const uint8_t*& at);

  std::vector<Site> sites_;
  std::vector<uint8_t> stream_;
};

}  // namespace vm
