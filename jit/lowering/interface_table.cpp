#include "jit/lowering/interface_table.h"

#include "vm/model/class.h"

namespace jit {
namespace {

constexpr uint8_t kSlotShift = std::countr_zero(sizeof(vm::InterfaceEntry));

}  // namespace

InterfaceTable::InterfaceTable(Expansion& code, Node* type)
    : code_(code), type_(type), slots_(code.loadMetadata(type, offsetof(vm::Class, interfaceTable))) {}

InterfaceTable::Slot InterfaceTable::probe(Node* hash) {
  Node* number = code_.binary(Op::And, code_.loadMetadata(type_, offsetof(vm::Class, interfaceMask)), hash);
  return {number,
          code_.load(slots_, Expansion::immutableAt(offsetof(vm::InterfaceEntry, interface), Access::I32, kSlotShift),
                     number)};
}

InterfaceTable::Slot InterfaceTable::search(Node* interface, Node* hash) {
  constexpr float kFound = 0.5F;
  JumpTarget done;
  Node* position = code_.beginLoop(hash);
  const Slot slot = probe(position);
  code_.jumpIf({Cond::Eq, slot.interface, interface}, done, kFound, Path::Slow);
  code_.repeatIf({Cond::Ne, slot.interface, code_.graph.i32(0)}, position,
                 code_.binary(Op::Add, position, code_.graph.i32(1)));
  code_.jump(done);
  code_.bind(done);
  return slot;
}

Node* InterfaceTable::methodsIn(const Slot& slot) {
  return code_.load(slots_, Expansion::immutableAt(offsetof(vm::InterfaceEntry, methods), Access::I32, kSlotShift),
                    slot.number);
}

}  // namespace jit
