// The small enumerations that the IR is written in: types of values, conditions, memory orders and aliases.
#pragma once

#include <bit>
#include <cstdint>

namespace jit {

// The type of a value. Ref is a compressed reference, and stays compressed in registers. Ptr is a decoded reference.
// The collector updates both. An I32 has a zero upper half in its register, so it also serves as a pointer to metadata.
// The rest are vectors, by their width in bits. A vector is only bits: each operation says how it divides into lanes.
enum class Type : uint8_t { Void, I32, I64, F32, F64, Ref, Ptr, V16, V32, V64, V128, V256, V512 };

// How a value lies in memory or in a vector lane.
enum class Access : uint8_t { None, I8, U8, I16, U16, I32, I64, F32, F64, Ref, U32 };

constexpr bool isFloat(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool isInteger(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr bool isTwoSlots(Type type) { return type == Type::I64 || type == Type::F64; }
constexpr bool isVector(Type type) { return type >= Type::V16; }

constexpr int kMostVectorBytes = 64;
constexpr int bytesOf(Type vector) { return 2 << (static_cast<int>(vector) - static_cast<int>(Type::V16)); }
// The size is a power of two.
constexpr Type vectorOfBytes(int bytes) {
  return static_cast<Type>(static_cast<int>(Type::V16) + std::countr_zero(static_cast<unsigned>(bytes)) - 1);
}

constexpr Type typeOf(Access access) {
  switch (access) {
    case Access::None:
      return Type::Void;
    case Access::I64:
    case Access::U32:
      return Type::I64;
    case Access::F32:
      return Type::F32;
    case Access::F64:
      return Type::F64;
    case Access::Ref:
      return Type::Ref;
    default:
      return Type::I32;
  }
}

// The base-2 logarithm of the size in bytes.
constexpr uint8_t sizeShiftOf(Access access) {
  if (access <= Access::U8) return 0;
  if (access <= Access::U16) return 1;
  return access == Access::I64 || access == Access::F64 ? 3 : 2;
}

// Bytes, chars and shorts are widened to an int when they are loaded.
constexpr bool isNarrowerThanInt(Access access) { return sizeShiftOf(access) < sizeShiftOf(Access::I32); }

// What a `lanes` node does to each lane. The results are Java's, computed in the width of the lane.
enum class LaneOp : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  And,
  Or,
  Xor,
  Min,
  Max,
  MinUnsigned,
  MaxUnsigned,
  AddSaturating,
  SubSaturating,
  AddSaturatingUnsigned,
  SubSaturatingUnsigned,
  // The distance of these four is one I32, or a vector. It is not negative, and is less than the bits of a lane.
  Shl,
  Sar,
  Shr,
  Rol,
  Neg,
  Abs,
  Sqrt,
  RoundToEven,
  RoundDown,
  RoundUp,
  LeadingZeros,
  TrailingZeros,
  BitCount,
  ByteSwap,
  Fma,
  Permute,   // (a, indexes) gives a[indexes[i]] in lane i; each index names a lane
  Compress,  // (a, mask) moves the chosen lanes to the front, and clears the others
  Expand,    // (a, mask) moves the first lanes to the chosen ones, and clears the others
};

// A test of two operands, a and b. Conditions come in pairs, so that flipping the low bit negates one. On floats, the
// first of each pair is false if an operand is NaN, and the second is true.
enum class Cond : uint8_t {
  Eq,
  Ne,
  Lt,
  Ge,
  Gt,
  Le,
  Below,  // this and the next three are unsigned
  AboveEq,
  Above,
  BelowEq,
  OrderedLe,
  UnorderedGt,
  OrderedGe,
  UnorderedLt,
  NoBits,  // (a & b) == 0
  SomeBits,
  SumFits,  // a + b does not overflow
  SumOverflows,
  ProductFits,
  ProductOverflows,
  InstanceOf,  // object a is an instance of class b, which null never is
  NotInstance,
  CastsTo,  // object a is null or an instance of class b
  FailsCast,
  Subclass,  // class a is a subtype of class b
  NotSubclass,
  HasClass,  // object a, which is not null, has exactly class b
  LacksClass,
  IsArray,  // object a, which is not null, is of the ArrayKind b
  NotArray,
};

constexpr Cond negate(Cond cond) { return static_cast<Cond>(static_cast<uint8_t>(cond) ^ 1); }
constexpr bool isPositive(Cond cond) { return (static_cast<uint8_t>(cond) & 1) == 0; }
constexpr Cond positiveOf(Cond cond) { return isPositive(cond) ? cond : negate(cond); }
constexpr bool isTypeTest(Cond cond) { return cond >= Cond::InstanceOf; }
constexpr bool isOverflowTest(Cond cond) { return cond >= Cond::SumFits && cond <= Cond::ProductOverflows; }
// Whether the condition only asks which of two numbers is the greater, or whether they are equal.
constexpr bool isComparison(Cond cond, bool ofFloats) {
  return cond <= Cond::Le || (ofFloats ? cond >= Cond::OrderedLe && cond <= Cond::UnorderedLt : cond <= Cond::BelowEq);
}
// The condition that gives the same answer when a and b change places.
Cond swapOperands(Cond cond);

// Why compiled code deoptimised. A failure is remembered at its bytecode, and that speculation is not made there again.
enum class Reason : uint8_t {
  Check,          // a null, bounds, cast, store, size or zero check: the bytecode throws
  Unreached,      // a branch that the profile never saw
  Receiver,       // a class that the profile never saw
  Unresolved,     // a constant-pool entry or call site that was not linked yet
  Hoisted,        // a check made early, before a loop
  Intrinsic,      // arguments that an intrinsic leaves to the general code
  Exception,      // an exception where none had been seen
  LongLoop,       // a loop with no poll that was about to run for longer than a strip
  SharedSession,  // an access to a memory segment that is closed, or that another thread may close
  Uncounted,      // not a failed speculation: invalidation, tier change, stress
};

// What other threads may see of an access, in the terms of the Java memory model and of VarHandle. Passes obey these
// orders, and a back end adds whatever instructions its processor needs for them.
enum class MemoryOrder : uint8_t {
  Plain,
  // A store or fence that completes an object. Passes treat it as plain, but no later store may become visible before
  // it or before any earlier store. So another thread cannot find the object before its header and final fields.
  Freeze,
  Opaque,    // made exactly where and as often as it is written, but orders no other access
  Acquire,   // no later access may move before it
  Release,   // no earlier access may move after it
  Volatile,  // both of those, and all threads agree on one order of the volatile accesses
};

// Which memory an access touches. Accesses with different aliases never overlap, unless one of them is Any.
enum class Alias : uint32_t {
  Immutable,        // array lengths, the classes of objects, and metadata that never changes
  Any,              // an address that the compiler knows nothing about, such as Unsafe's
  OffHeap,          // such an address, but certainly not in an object
  VmState,          // memory that Java cannot name: the thread's fields, lock words, cards
  Initializing,     // the stores that fill in an object before anything can read it
  FirstElement,     // one alias follows for each Access, for the elements of arrays
  FirstField = 16,  // from here on, the alias of a field is the address of its vm::Field
};

// Arrays of bytes and of booleans share their bytecodes, so they share an alias too.
constexpr Alias elementAlias(Access element) {
  const Access stored = element == Access::U8 ? Access::I8 : element;
  return static_cast<Alias>(static_cast<uint32_t>(Alias::FirstElement) + static_cast<uint32_t>(stored));
}
static_assert(elementAlias(Access::U32) < Alias::FirstField);

// Where things lie in an object. The IR's light headers cannot ask the VM's, so ir/facts.cpp checks that they agree.
constexpr int32_t kClassOffset = 0;
constexpr int32_t kLengthOffset = 8;
constexpr int32_t kBoxValueOffset = 8;

}  // namespace jit
