// The nodes of the SSA graph and the frame states they carry.
//
// Nodes keep no lists of their users. A replaced node forwards to its replacement, and `in` follows the forwarding.
// An access depends on the checks that make it safe through its inputs: ir/stamp.h gives the rules.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "jit/ir/arena.h"
#include "jit/ir/stamp.h"

namespace vm {
struct Method;
}

namespace jit {

struct Block;
struct FrameState;

// The bytecode that a node comes from. Made only for profilers.
struct Origin {
  vm::Method* method;
  uint32_t bci;
  Origin* caller;
  uint32_t recordedAs;  // its vm::Chunk, once it has one
};

// Ref is a compressed reference, also in registers: x86 scales it by 8 for free. Ptr is a decoded one. Both are roots.
// An I32 has a zero upper half in its register, so it also serves as a pointer to metadata.
enum class Type : uint8_t { Void, I32, I64, F32, F64, Ref, Ptr, Vec };

// How a value lies in memory or in a vector lane.
enum class Access : uint8_t { None, I8, U8, I16, U16, I32, I64, F32, F64, Ref, U32 };

constexpr bool isFloat(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool isInteger(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr bool isTwoSlots(Type type) { return type == Type::I64 || type == Type::F64; }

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

constexpr unsigned sizeShiftOf(Access access) {
  if (access <= Access::U8) return 0;
  if (access <= Access::U16) return 1;
  return access == Access::I64 || access == Access::F64 ? 3 : 2;
}

// In pairs, so that flipping the low bit negates. On floats the first of a pair is false for NaN and the second true:
// Lt, Gt, Eq, OrderedLe and OrderedGe are the ordered comparisons.
enum class Cond : uint8_t {
  Eq,
  Ne,
  Lt,
  Ge,
  Gt,
  Le,
  Below,
  AboveEq,
  Above,
  BelowEq,
  OrderedLe,
  UnorderedGt,
  OrderedGe,
  UnorderedLt,
  NoBits,
  SomeBits,  // (a & b) == 0
  InstanceOf,
  NotInstance,  // object a, class b; null is no instance
  CastsTo,
  FailsCast,  // the same, but null passes
  Subclass,
  NotSubclass,  // class a, class b
  HasClass,
  LacksClass,  // object a, which is not null, is exactly of class b
  IsArray,
  NotArray,  // object a, which is not null, is of the ArrayKind b
};

constexpr Cond negate(Cond cond) { return static_cast<Cond>(static_cast<uint8_t>(cond) ^ 1); }
constexpr bool isPositive(Cond cond) { return (static_cast<uint8_t>(cond) & 1) == 0; }
constexpr bool isTypeTest(Cond cond) { return cond >= Cond::InstanceOf; }
Cond swapOperands(Cond cond);

// Why compiled code gave up. A failure is remembered at its bytecode, and that speculation is not made there again.
enum class Reason : uint8_t {
  Check,       // a null, bounds, cast, store, size or zero check: the bytecode throws
  Unreached,   // a branch that the profile never saw
  Receiver,    // a class that the profile never saw
  Unresolved,  // a constant-pool entry or call site that was not linked yet
  Hoisted,     // a check made early, before a loop
  Intrinsic,   // arguments that an intrinsic leaves to the general code
  Exception,   // an exception where none had been seen
  LongLoop,    // a loop with no poll that was to run for longer than a strip
  Uncounted,   // not a failed speculation: invalidation, tier change, stress
};

// Properties of operations.
constexpr uint8_t kPure = 1;       // depends on its inputs alone: may be shared, moved and dropped
constexpr uint8_t kDroppable = 2;  // may be dropped if unused
constexpr uint8_t kCommutative = 4;
constexpr uint8_t kTerminator = 8;
constexpr uint8_t kClobbers = 16;  // may change any memory, or orders all accesses

// clang-format off
#define JIT_OPERATIONS(X) \
  X(Const, "const", kPure)              /* in no block. value: the bits; for Ref, an index of the constant table */ \
  X(Param, "param", kDroppable)         /* value: its number */ \
  X(Thread, "thread", kPure)            /* in no block: the running vm::Thread */ \
  X(Phi, "phi", kDroppable)             /* value: 1 at a loop header */ \
  X(Pi, "pi", kDroppable)               /* its input, with what is known from here on. value: its anchor */ \
  X(Copy, "copy", kDroppable)           /* brings a constant into a register */ \
  X(Add, "add", kPure | kCommutative) X(Sub, "sub", kPure) X(Mul, "mul", kPure | kCommutative) \
  X(Div, "div", kPure) X(Rem, "rem", kPure) X(MulHigh, "mulhigh", kPure | kCommutative) \
  X(And, "and", kPure | kCommutative) X(Or, "or", kPure | kCommutative) X(Xor, "xor", kPure | kCommutative) \
  X(Shl, "shl", kPure) X(Sar, "sar", kPure) X(Shr, "shr", kPure) X(Rol, "rol", kPure) \
  X(Min, "min", kPure | kCommutative) X(Max, "max", kPure | kCommutative) \
  X(Neg, "neg", kPure) X(Abs, "abs", kPure) X(Sqrt, "sqrt", kPure) X(Fma, "fma", kPure) \
  X(Round, "round", kPure)              /* value: 0 to even, 1 down, 2 up */ \
  X(LeadingZeros, "clz", kPure) X(TrailingZeros, "ctz", kPure) X(BitCount, "popcount", kPure) \
  X(ByteSwap, "bswap", kPure) \
  X(Convert, "convert", kPure)          /* as Java casts */ \
  X(Extend, "extend", kPure)            /* from the low bits that `access` names */ \
  X(Bitcast, "bitcast", kPure) \
  X(Compare, "compare", kPure)          /* -1, 0 or 1. value: the result for NaN */ \
  X(Select, "select", kPure)            /* a cond b ? third : fourth */ \
  X(Decode, "decode", kPure) \
  X(AddScaled, "addscaled", kPure)      /* a + (b << scale) + value */ \
  X(Broadcast, "broadcast", kPure) \
  X(Reduce, "reduce", kPure)            /* combines the lanes with the operation in `value` */ \
  X(Load, "load", kDroppable)           /* base, optional index: at base + (index << scale) + value */ \
  X(Store, "store", 0)                  /* the same, then the value; includes the write barrier */ \
  X(CompareExchange, "cmpxchg", kClobbers) /* base, index, expected, value: yields what was there */ \
  X(Exchange, "xchg", kClobbers) X(FetchAdd, "fetchadd", kClobbers) \
  X(Fence, "fence", kClobbers)          /* value: 1 if stores must be drained */ \
  X(CopyArray, "copyarray", 0)          /* source, index, target, index, count: all checked; may overlap */ \
  X(Mismatch, "mismatch", kDroppable)   /* base, offset, base, offset, bytes: the first that differs, or -1 */ \
  X(New, "new", kDroppable)             /* of stamp.klass */ \
  X(NewArray, "newarray", kDroppable)   /* length, class */ \
  X(Box, "box", kDroppable)             /* value, cache, least cached value, cache length: as valueOf */ \
  X(Lock, "lock", kClobbers) X(Unlock, "unlock", kClobbers) \
  X(Call, "call", kClobbers)            /* arguments; see CallKind */ \
  X(Caught, "caught", 0)                /* the exception; first in the second successor of a catch */ \
  X(Guard, "guard", 0)                  /* deoptimises unless a cond b; yields a */ \
  X(Poll, "poll", 0) \
  X(Snapshot, "snapshot", 0)            /* only holds a state, for passes. value: 1 before a loop that has run long */ \
  X(Count, "count", 0)                  /* increments the counter at `value` */ \
  X(CountDown, "countdown", 0)          /* decrements the budget at `value`; calls the tiering policy at zero */ \
  X(ProfileClass, "profileclass", 0)    /* records the class of its input in the TypeProfile at `value` */ \
  X(Virtual, "virtual", kPure)          /* in no block: stands for an eliminated object in frame states */ \
  X(Goto, "goto", kTerminator) \
  X(Branch, "branch", kTerminator)      /* to the first successor if a cond b */ \
  X(Switch, "switch", kTerminator)      /* value: its SwitchTable */ \
  X(Catch, "catch", kTerminator)        /* follows a call: to the second successor if that threw */ \
  X(Return, "return", kTerminator) \
  X(Unwind, "unwind", kTerminator)      /* throws its input at the caller */ \
  X(Deopt, "deopt", kTerminator)        /* an input is an exception for the interpreter to throw */

enum class Op : uint8_t {
#define JIT_ENUMERATOR(name, text, properties) name,
  JIT_OPERATIONS(JIT_ENUMERATOR)
#undef JIT_ENUMERATOR
};

constexpr uint8_t kOpProperties[] = {
#define JIT_PROPERTIES(name, text, properties) properties,
  JIT_OPERATIONS(JIT_PROPERTIES)
#undef JIT_PROPERTIES
};
// clang-format on

constexpr bool isShift(Op op) { return op >= Op::Shl && op <= Op::Shr; }

enum class CallKind : uint8_t {
  Direct,     // value: the vm::Method
  Indirect,   // the last input is the vm::Method
  Virtual,    // value: the offset of the method's slot in the receiver's class
  Interface,  // value: the interface's vm::Method
  Runtime,    // value: a C function that takes the thread first; it may collect and throw
  Maker,      // as Runtime, but it only makes an object, and need not be called if nothing uses that
  Leaf,       // value: a C function that does neither. It touches the heap only if its alias is kAnyMemory
};

// Which memory an access touches. Accesses with different aliases never overlap, unless one is kAnyMemory.
using Alias = uint32_t;
constexpr Alias kImmutable = 0;     // array lengths, classes of objects, metadata
constexpr Alias kAnyMemory = 1;     // raw and volatile accesses, which stay where they are
constexpr Alias kInitializing = 2;  // stores that fill in an object before anything can read it
constexpr Alias kFirstArrayAlias = 3;
constexpr Alias kFirstFieldAlias = 16;
constexpr Alias arrayAlias(Access element) {
  return kFirstArrayAlias + static_cast<Alias>(element == Access::U8 ? Access::I8 : element);
}

constexpr uint32_t kBoxValueOffset = 8;
constexpr uint32_t kLengthOffset = 8;  // of an array

struct SwitchCase {
  int32_t first;  // covers the keys up to the next case's first; the first case starts at INT32_MIN
  uint32_t successor;
};
using SwitchTable = List<SwitchCase>;

// Node::flags
constexpr uint8_t kMayFault = 1;        // an access that deoptimises if it faults: on null, or in a mapped file
constexpr uint8_t kFolded = 2;          // a load that is its only user's memory operand
constexpr uint8_t kNoBarrier = 4;       // a store into an object that is known to be young
constexpr uint8_t kDeoptOnThrow = 8;    // a call whose handlers are not compiled
constexpr uint8_t kTakesGuards = 16;    // a snapshot at which a loop's guards may be made
constexpr uint8_t kFinalField = 32;     // a load of a field that does not change once its object is constructed
constexpr uint8_t kYieldsSuccess = 64;  // a CompareExchange that yields whether it stored
constexpr uint8_t kAssumed = 64;        // a pi that no branch has tested, so a test made early is likely to pass
constexpr uint8_t kOffHeap = 128;       // a raw store that cannot touch an object

struct Node {
  Op op;
  Type type;
  Cond cond = Cond::Eq;
  Access access = Access::None;
  uint8_t scale = 0;
  uint8_t flags = 0;
  Reason reason = Reason::Check;
  CallKind callKind = CallKind::Direct;
  uint32_t id = 0;
  Alias alias = kImmutable;
  uint32_t position = 0;  // the register allocator's
  uint16_t inputCount = 0;
  uint16_t inputCapacity = 0;
  Node** inputs = nullptr;
  Node* forward = nullptr;
  int64_t value = 0;
  Block* block = nullptr;
  Node* previous = nullptr;
  Node* next = nullptr;
  FrameState* state = nullptr;
  Origin* origin = nullptr;
  Stamp stamp;
  Stamp needs;  // of a load or store: what must be true of its base

  static Node* resolve(Node*& slot) {
    while (slot->forward != nullptr) slot = slot->forward;
    return slot;
  }
  [[nodiscard]] Node* in(size_t index) const { return resolve(inputs[index]); }
  [[nodiscard]] Node* lastInput() const { return in(inputCount - 1); }

  [[nodiscard]] bool is(Op other) const { return op == other; }
  [[nodiscard]] bool has(uint8_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool hasProperty(uint8_t property) const {
    return (kOpProperties[static_cast<size_t>(op)] & property) != 0;
  }
  [[nodiscard]] bool isConst() const { return op == Op::Const; }
  [[nodiscard]] bool isConst(int64_t bits) const { return op == Op::Const && value == bits; }
  [[nodiscard]] bool isNull() const { return type == Type::Ref && isConst(0); }
  [[nodiscard]] bool isAllocation() const { return op == Op::New || op == Op::NewArray; }
  [[nodiscard]] bool hasCondition() const { return op == Op::Guard || op == Op::Branch || op == Op::Select; }
  // Such a guard may come to test something simpler, so nothing may use what it yields.
  [[nodiscard]] bool mayChangeOperand() const {
    return op == Op::Guard && reason == Reason::Unreached && type != Type::Ref;
  }
  [[nodiscard]] bool clobbersMemory() const {
    if (op == Op::Call) return callKind < CallKind::Maker || alias == kAnyMemory;
    return hasProperty(kClobbers) || (op == Op::Store && alias == kAnyMemory && !has(kOffHeap));
  }
  // Of a load, store or atomic operation.
  [[nodiscard]] Node* index() const { return inputCount > (op == Op::Store ? 2 : 1) ? in(1) : nullptr; }

  template <typename T>
  [[nodiscard]] T* pointer() const {
    return reinterpret_cast<T*>(value);
  }

  // Null unless the node is a class's address. In code that can never run, any number may stand where a class should.
  [[nodiscard]] vm::Class* constantClass() const {
    return isConst() && type == Type::I32 ? stamp.klass.get() : nullptr;
  }
  // Of a Pi: the block in which its stamp was established.
  [[nodiscard]] Block* anchor() const { return pointer<Block>(); }
  void anchorAt(Block* anchor) { value = reinterpret_cast<intptr_t>(anchor); }
  // Null has every class.
  [[nodiscard]] bool proves(const Stamp& wanted) const {
    return wanted.isEmpty() || (isNull() ? !wanted.nonNull : implies(stamp, wanted));
  }

  // The value itself, without refinements.
  [[nodiscard]] Node* root() {
    Node* node = this;
    while (node->op == Op::Pi || node->op == Op::Guard) node = node->in(0);
    return node;
  }
};

// The contents of an eliminated object at one frame state.
struct ObjectState {
  struct Field {
    uint32_t offset;
    Access access;
    Node* value;
  };
  Node* object;        // an Op::Virtual; its value is its length, if it is an array
  Node* materialized;  // if not null, the object exists here after all
  List<Field> fields;  // those left out are zero
};

enum class Resume : uint8_t {
  Reexecute,  // the bytecode has not begun
  InCall,     // its operands are popped, and its result is yet to be pushed
};

// What the interpreter needs to take over one method. Shared between nodes, so a pass changes a copy.
struct FrameState {
  vm::Method* method;
  FrameState* caller;
  uint32_t bci;
  Resume resume;
  uint16_t localCount;
  uint16_t stackCount;
  uint16_t monitorCount;
  uint32_t mark;              // for Graph::newMark
  Node** values;              // locals, stack, monitors; null for dead slots and second halves
  List<ObjectState> objects;  // of all the scopes; kept by the innermost

  [[nodiscard]] size_t size() const { return size_t{localCount} + stackCount + monitorCount; }
  [[nodiscard]] Node* at(size_t index) const {
    return values[index] != nullptr ? Node::resolve(values[index]) : nullptr;
  }

  // Visits the slots, as Node*&, of the scopes that do not have the mark yet, and marks them.
  template <typename Visit>
  void forEachSlot(uint32_t visited, Visit visit) {
    for (FrameState* scope = this; scope != nullptr && scope->mark != visited; scope = scope->caller) {
      scope->mark = visited;
      for (Node*& slot : std::span(scope->values, scope->size())) {
        if (slot != nullptr) Node::resolve(slot), visit(slot);
      }
      for (ObjectState& object : scope->objects) {
        if (object.materialized != nullptr) Node::resolve(object.materialized), visit(object.materialized);
        for (ObjectState::Field& field : object.fields) Node::resolve(field.value), visit(field.value);
      }
    }
  }
};

}  // namespace jit
