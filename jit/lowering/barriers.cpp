// The collector's barriers, as its policy describes them in gc/barrier.h.
//
//   barrier %q.next %p    =>    slot = address %q.next;  setflag cards[slot >> 9]     if the policy marks cards
//                               slot = address %q.next;  call function(%q, slot, %p)  if it has a function
#include "jit/ir/barriers.h"

#include "jit/lowering/expansion.h"

namespace jit {
namespace {

// The machine on which gc::markCard builds IR, where the runtime's executes it.
struct BuildingMachine {
  Expansion& code;

  [[nodiscard]] Node* shiftRight(Node* value, unsigned bits) const {
    return code.binary(Op::Shr, value, code.graph.i32(static_cast<int32_t>(bits)));
  }
  void setFlag(Node* index, uintptr_t displacement) const {
    code.at(Op::SetFlag, Type::Void, index, nullptr, Expansion::vmStateAt(displacement, Access::I8));
  }
};

void markCard(Expansion& code, Node* address) {
  BuildingMachine machine{code};
  gc::markCard(machine, address);
}

}  // namespace

void expandBarrier(Expansion& code) {
  const auto site = as<Op::Barrier>(code.node);
  const gc::SlotBarrier barrier = barrierAt(code.graph, site->point);
  Node* slot = code.at(Op::Address, Type::I64, site.base(), site.index(), code.node->place());
  if (barrier.kind == gc::BarrierKind::MarkCard) {
    markCard(code, slot);
  } else {
    code.emit(Op::Call, Type::Void, {site.base(), slot, site.value()})->callee() = {
        .function = reinterpret_cast<const void*>(barrier.function), .kind = CallKind::Leaf, .touchesHeap = true};
  }
  code.replaceNode(nullptr);
}

// Most copies touch at most two cards, which the marks for the two ends cover. The first mark is for the byte before
// the first element, because an empty copy may start at the array's end, and the card after that may be free. Both of
// its marks then fall on the byte before its start, which is at worst in the array's own header.
void expandRangeBarrier(Expansion& code) {
  constexpr int32_t kCardBytes = 1 << gc::kCardShift;
  constexpr uint8_t kShift = sizeShiftOf(Access::Ref);
  const auto range = as<Op::RangeBarrier>(code.node);
  const Alias alias = elementAlias(Access::Ref);
  Node* before = code.at(Op::Address, Type::I64, range.array(), range.from(),
                         {gc::Array::kElementsOffset - 1, alias, Access::Ref, kShift});
  Node* last = code.at(Op::Address, Type::I64, before, range.count(), {0, alias, Access::Ref, kShift});
  markCard(code, before);
  markCard(code, last);
  JumpTarget isLong;
  JumpTarget done;
  code.jumpIf({Cond::Gt, range.count(), code.graph.i32(kCardBytes >> kShift)}, isLong, kRarely, Path::Slow);
  code.jump(done);

  code.bind(isLong);
  Node* address = code.beginLoop(before);
  markCard(code, address);
  Node* next = code.binary(Op::Add, address, code.graph.i64(kCardBytes));
  code.repeatIf({Cond::Below, next, last}, address, next);
  code.jump(done);
  code.bind(done);
  code.replaceNode(nullptr);
}

}  // namespace jit
