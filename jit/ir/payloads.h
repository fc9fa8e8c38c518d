// Payloads: what a node says besides its operation, type and inputs. ir/operations.def gives each operation one.
//
// A new node's payload is all zero bits, so the first enumerator of each field is its default. `describe` lists the
// fields for the printer and the parser of the text form.
#pragma once

#include "jit/ir/arena.h"
#include "jit/ir/stamp.h"
#include "jit/ir/types.h"

namespace vm {
struct Method;
}

namespace jit {

struct Block;

struct NoPayload {
  void describe(auto /*field*/) {}
};

struct Constant {
  int64_t bits;  // an I32 or F32 is sign-extended; a Ref is an index into Compilation::constants
  void describe(auto field) { field("bits", bits); }
};

struct Parameter {
  uint16_t index;  // into Graph::parameters
  void describe(auto field) { field("index", index); }
};

// Of a Pi.
struct Refinement {
  Block* anchor;   // the block in which the stamp was established; the Pi must stay at or below it
  bool isAssumed;  // no branch tested the stamp, so a guard that tests it earlier is likely to pass
  void describe(auto field) { field("anchor", anchor), field("assumed", isAssumed); }
};

// How an operation divides a vector: I8, I16, I32, I64, F32 or F64.
struct Lanes {
  Access lane;
  void describe(auto field) { field("lane", lane); }
};

struct LaneOperation : Lanes {
  LaneOp op;
  void describe(auto field) { field("op", op), Lanes::describe(field); }
};

struct LaneConversion : Lanes {
  Access from;  // this may be unsigned
  void describe(auto field) { field("from", from), Lanes::describe(field); }
};

struct LaneTest : Lanes {
  Cond cond;
  void describe(auto field) { field("cond", cond), Lanes::describe(field); }
};

// An object of the Vector API has one field, which refers to an array with an element for each lane.
struct VectorObject : Lanes {
  bool isMask;     // the array holds booleans
  uint8_t offset;  // of the field
  void describe(auto field) { Lanes::describe(field), field("mask", isMask), field("offset", offset); }
};

// Only the back end that made the node knows what these mean.
struct Instruction {
  uint16_t id;
  uint8_t form;
  uint8_t immediate;
  void describe(auto field) { field("id", id), field("form", form), field("immediate", immediate); }
};

enum class RoundingMode : uint8_t { ToEven, Down, Up };
struct Rounding {
  RoundingMode mode;
  void describe(auto field) { field("mode", mode); }
};

struct Extension {
  Access from;  // the low bits that are kept, and whether they have a sign
  void describe(auto field) { field("from", from); }
};

struct ThreeWay {
  int8_t ifUnordered;  // the result if an operand is NaN
  void describe(auto field) { field("unordered", ifUnordered); }
};

struct Scaling {
  uint8_t scale;  // a shift
  void describe(auto field) { field("scale", scale); }
};

// The text form puts the condition before the inputs, so `describe` leaves it out.
struct Test {
  Cond cond;
  void describe(auto /*field*/) {}
};

// Of a Guard, and of a Deopt, which has no condition.
struct Speculation : Test {
  Reason reason;
  void describe(auto field) { field("reason", reason); }
};

// The memory at base + (index << scale) + offset, where the base and the optional index are inputs of the node.
struct Place {
  int32_t offset;
  Alias alias;
  Access access;
  uint8_t scale;

  [[nodiscard]] bool isField() const { return alias >= Alias::FirstField; }
  [[nodiscard]] bool isElement() const { return alias >= Alias::FirstElement && !isField(); }
  // No stamp says what lies at a raw address, so an access to one never moves.
  [[nodiscard]] bool isRaw() const { return alias == Alias::Any || alias == Alias::OffHeap || alias == Alias::VmState; }
  bool operator==(const Place&) const = default;
  void describe(auto field) {
    field("offset", offset), field("scale", scale), field("access", access), field("alias", alias);
  }
};

// Why an access may raise a signal, which then deoptimises to the node's frame state.
enum class Fault : uint8_t {
  None,
  OnNull,          // the access has taken over a null check
  InTruncatedFile  // the address may lie in a mapped file that has been cut short
};

struct MemoryAccess : Place {
  MemoryOrder order;
  bool isFinalField;  // a load of a field that does not change once its object is constructed
  Fault fault;
  Reason reason;  // of the null check that it has taken over
  Stamp needs;    // what must be true of the base; see ir/stamp.h

  [[nodiscard]] bool isOrdered() const { return order >= MemoryOrder::Opaque; }
  // Whether passes may forward, move or remove the access as long as this thread sees no difference.
  [[nodiscard]] bool isPlain() const { return alias >= Alias::FirstElement && !isOrdered(); }
  void describe(auto field) {
    Place::describe(field), field("order", order), field("final", isFinalField), field("fault", fault);
    field("reason", reason), field("needs", needs);
  }
};

// Which of the policy's barriers a Barrier node runs; gc/barrier.h describes them.
enum class BarrierPoint : uint8_t { AfterStore, BeforeStore, OnLoad, OnReferent, OnLoadOfAnySlot };

// The place is the slot that is loaded or stored.
struct BarrierSite : Place {
  BarrierPoint point;
  void describe(auto field) { field("point", point), Place::describe(field); }
};

struct Ordering {
  MemoryOrder order;
  void describe(auto field) { field("order", order); }
};

// How the elements of an array are stored, or the one value of a box.
struct Elements {
  Access access;
  void describe(auto field) { field("access", access); }
};

// Of an object that escape analysis has eliminated.
struct VirtualObject : Elements {
  int32_t length;   // if it is an array
  uint32_t number;  // among the objects that escape analysis follows
  void describe(auto field) { Elements::describe(field), field("length", length), field("number", number); }
};

enum class CallKind : uint8_t {
  Direct,     // of `method`
  Indirect,   // of the vm::Method that is the last input, in place of `method`
  Virtual,    // of the receiver's implementation of `method`; lowering makes this and the next Indirect
  Interface,  // the same, where an interface declares `method`
  Runtime,    // of `function`, which takes the thread first, and may collect and throw
  Maker,      // as Runtime, but it only makes an object, and need not be called if nothing uses that
  Leaf,       // of `function`, which neither collects nor throws
};

struct Callee {
  vm::Method* method;
  const void* function;
  CallKind kind;
  bool touchesHeap;         // said only of a leaf; any Java method or runtime function may
  bool deoptimizesOnThrow;  // the call has handlers, but they are not compiled

  [[nodiscard]] bool dispatches() const { return kind == CallKind::Virtual || kind == CallKind::Interface; }
  [[nodiscard]] bool isToC() const { return kind >= CallKind::Runtime; }
  [[nodiscard]] bool mayTouchHeap() const { return kind < CallKind::Maker || touchesHeap; }
  void describe(auto field) {
    field("kind", kind), field("method", method), field("function", function);
    field("touches-heap", touchesHeap), field("deopt-on-throw", deoptimizesOnThrow);
  }
};

// The runtime's routines for what the inline code of an operation leaves undone. Unlike calls they keep every register,
// so a rare one costs the code around it nothing. Those marked "stops" may reach a safepoint, and need a frame state.
enum class SlowPath : uint8_t {
  NewObject,              // (class) gives the object; stops
  NewArray,               // (class, length) gives the array; stops
  Lock,                   // (object); stops
  TryLock,                // (object) gives whether it was free or the thread's own, and is now locked
  Unlock,                 // (object)
  WakeSuccessor,          // (object), whose lock has just been released while it had a monitor
  FindSupertype,          // (class, other class) gives the other if it is a supertype, else 0
  SelectInterfaceMethod,  // (class, method) gives the method to call
  // A back end makes the calls of these by itself.
  Poll,                 // stops
  CountedDown,          // (the budget's address); stops
  Deoptimize,           // (the exception, if the site throws one)
  DeoptimizeAfterCall,  // (the result of the call)
  Thaw,                 // (what is to be thawed); only a stub calls this
  kCount,
};

struct SlowCallee {
  SlowPath path;
  void describe(auto field) { field("path", path); }
};

// Of a checkpoint that stands before a loop.
struct LoopEntry {
  bool takesGuards;  // the loop's guards may be hoisted to here, as that has not failed before
  bool hasRunLong;   // the loop has outrun a strip before
  void describe(auto field) { field("takes-guards", takesGuards), field("has-run-long", hasRunLong); }
};

// Something in a method's profile.
struct ProfileSlot {
  uint32_t address;
  void describe(auto field) { field("address", address); }
};

// Of a CountDown, which takes the amount from its budget.
struct Charge : ProfileSlot {
  int32_t amount;
  void describe(auto field) { ProfileSlot::describe(field), field("amount", amount); }
};

struct SwitchCase {
  int32_t first;  // covers the keys up to the next case's first; the first case starts at INT32_MIN
  uint32_t successor;
};

struct SwitchTable {
  List<SwitchCase> cases;

  [[nodiscard]] uint32_t successorFor(int64_t key) const {
    return std::partition_point(cases.begin(), cases.end(),
                                [=](const SwitchCase& each) { return each.first <= key; })[-1]
        .successor;
  }
  // Null unless exactly one key leads to the successor.
  [[nodiscard]] const int32_t* onlyKeyOf(uint32_t successor) const {
    if (std::ranges::count(cases, successor, &SwitchCase::successor) != 1) return nullptr;
    const SwitchCase* only = std::ranges::find(cases, successor, &SwitchCase::successor);
    return only + 1 != cases.end() && only[1].first - 1 == only->first ? &only->first : nullptr;
  }
  void describe(auto field) { field("case", cases); }
};

// Each payload's type, and the name of the member function of Node that reaches it.
// clang-format off
#define JIT_PAYLOADS(X) \
  X(NoPayload, noPayload) X(Constant, constant) X(Parameter, parameter) X(Refinement, refinement) X(Lanes, lanes) \
  X(Rounding, rounding) X(Extension, extension) X(ThreeWay, threeWay) X(Scaling, scaling) \
  X(Test, test) X(Speculation, speculation) X(Place, place) X(MemoryAccess, memory) X(BarrierSite, barrier) \
  X(Ordering, ordering) X(Elements, elements) X(VirtualObject, virtualObject) X(Callee, callee) \
  X(SlowCallee, slowCallee) X(LoopEntry, loopEntry) X(ProfileSlot, profileSlot) X(Charge, charge) \
  X(SwitchTable, switchTable) X(LaneOperation, laneOperation) X(LaneConversion, laneConversion) X(LaneTest, laneTest) \
  X(VectorObject, vectorObject) X(Instruction, instruction)
// clang-format on

}  // namespace jit
