// A node of the SSA graph: an operation from ir/operations.def, its inputs, and its payload.
//
// Nodes keep no lists of their users. A replaced node forwards to its replacement, and `in` follows the forwarding.
// An access depends on the checks that make it safe through its inputs: ir/stamp.h gives the rules.
#pragma once

#include <bit>
#include <cstdint>

#include "jit/ir/operations.h"
#include "port/check.h"

namespace jit {

struct FrameState;

// The bytecode that a node comes from. Origins are made only for profilers.
struct Origin {
  vm::Method* method;
  uint32_t bci;
  Origin* caller;
  uint32_t recordedAs;  // its vm::Chunk in the debug info, once it has one
};

// Room for any payload.
union AnyPayload {
  std::array<uint64_t, 3> words;
#define JIT_PAYLOAD_MEMBER(Payload, accessor) \
  Payload accessor;                           \
  static_assert(sizeof(Payload) <= sizeof words);
  JIT_PAYLOADS(JIT_PAYLOAD_MEMBER)
#undef JIT_PAYLOAD_MEMBER
};

struct Node {
  Op op;
  Type type;
  bool isFolded = false;  // a load that the back end has made a memory operand of its only user
  uint16_t inputCount = 0;
  uint16_t inputCapacity = 0;
  uint32_t id = 0;
  uint32_t position = 0;  // in the register allocator's numbering
  Node** inputs = nullptr;
  Node* forward = nullptr;
  Block* block = nullptr;
  Node* previous = nullptr;
  Node* next = nullptr;
  FrameState* state = nullptr;
  Origin* origin = nullptr;
  Stamp stamp;
  AnyPayload payload{};  // reach it through the functions below

  // The payload by type: memory(), callee(), test() and so on. In a build with assertions, asking for a payload that
  // the operation does not have ends the process.
  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define JIT_PAYLOAD_ACCESSOR(Payload, accessor)   \
  [[nodiscard]] Payload& accessor() {             \
    VM_ASSERT(has(PayloadBit::Payload));          \
    return payload.accessor;                      \
  }                                               \
  [[nodiscard]] const Payload& accessor() const { \
    VM_ASSERT(has(PayloadBit::Payload));          \
    return payload.accessor;                      \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  JIT_PAYLOADS(JIT_PAYLOAD_ACCESSOR)
#undef JIT_PAYLOAD_ACCESSOR
  [[nodiscard]] bool has(PayloadBit bit) const {
    return (traitsOf(op).payloads >> static_cast<unsigned>(bit) & 1) != 0;
  }
  [[nodiscard]] int64_t bits() const { return constant().bits; }
  [[nodiscard]] Cond cond() const { return test().cond; }

  // Makes this a node of another operation, with an empty payload. The caller sees to the inputs.
  void become(Op other) {
    op = other;
    payload = {};
  }

  static Node* resolve(Node*& slot) {
    while (slot->forward != nullptr) slot = slot->forward;
    return slot;
  }
  // Inputs by number, for code that treats many operations alike. ir/views.h has them by name.
  [[nodiscard]] Node* in(size_t index) const { return resolve(inputs[index]); }
  [[nodiscard]] Node* lastInput() const { return in(inputCount - 1); }

  [[nodiscard]] bool is(Op other) const { return op == other; }
  // Whether the operation has any of these.
  [[nodiscard]] bool hasEffect(Effects effects) const { return (traitsOf(op).effects & effects) != 0; }
  [[nodiscard]] bool isConst() const { return op == Op::Const; }
  [[nodiscard]] bool isConst(int64_t wanted) const { return op == Op::Const && bits() == wanted; }
  [[nodiscard]] bool isNull() const { return type == Type::Ref && isConst(0); }
  [[nodiscard]] bool isAllocation() const { return op == Op::New || op == Op::NewArray; }
  [[nodiscard]] bool isLoadOrStore() const { return op == Op::Load || op == Op::Store; }
  [[nodiscard]] bool storesVector() const { return op == Op::VectorStore || op == Op::MaskedStore; }
  [[nodiscard]] bool isLoadOf(Alias alias) const { return op == Op::Load && memory().alias == alias; }
  [[nodiscard]] bool hasCondition() const { return hasEffect(kTests); }
  [[nodiscard]] bool testsType() const { return hasCondition() && isTypeTest(cond()); }
  [[nodiscard]] bool isSafepoint() const { return state != nullptr && hasEffect(kStops); }
  [[nodiscard]] bool mayFault() const { return has(PayloadBit::MemoryAccess) && memory().fault != Fault::None; }

  // A guard that stands for an untaken branch on numbers may be rewritten to test other operands, as the branch could
  // be. So nothing may use the value that such a guard yields.
  [[nodiscard]] bool mayChangeOperand() const {
    return op == Op::Guard && speculation().reason == Reason::Unreached && type != Type::Ref;
  }

  // Whether all that was known of the heap's contents before this node is unknown after it.
  [[nodiscard]] bool clobbersMemory() const {
    if (op == Op::Call) return callee().mayTouchHeap();
    if (storesVector()) return memory().alias == Alias::Any;
    if (!isLoadOrStore()) return hasEffect(kClobbers);
    return memory().order >= MemoryOrder::Acquire || (op == Op::Store && memory().alias == Alias::Any);
  }

  // Whether nothing but its result shows that the node ran.
  [[nodiscard]] bool isDroppable() const {
    return op == Op::Load ? !memory().isOrdered() : hasEffect(kPure | kDroppable);
  }

  // Of a node with a Place. The index is null if there is none.
  [[nodiscard]] Node* base() const { return VM_ASSERT(has(PayloadBit::Place)), in(0); }
  [[nodiscard]] Node* index() const {
    return VM_ASSERT(has(PayloadBit::Place)), inputCount == traitsOf(op).mostInputs ? in(1) : nullptr;
  }

  // Whether the index counts an array's elements. Unsafe reaches them too, but with a long that counts bytes.
  [[nodiscard]] bool indexesElements() const {
    return place().isElement() && index() != nullptr && index()->type == Type::I32;
  }

  // Null unless the node is a class's address. In code that can never run, any number may stand where a class should.
  [[nodiscard]] vm::Class* constantClass() const {
    return isConst() && type == Type::I32 ? stamp.klass.get() : nullptr;
  }
  // Null passes for an instance of every class.
  [[nodiscard]] bool proves(const Stamp& wanted) const {
    return wanted.isEmpty() || (isNull() ? !wanted.nonNull : implies(stamp, wanted));
  }

  // The value itself, without the Pis and guards that refine it.
  [[nodiscard]] Node* root() {
    Node* node = this;
    while (node->op == Op::Pi || node->op == Op::Guard) node = node->in(0);
    return node;
  }
};

}  // namespace jit
