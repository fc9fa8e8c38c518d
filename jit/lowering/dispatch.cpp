// Virtual and interface calls find their method in the receiver's class, as vm::selectMethod does.
//
//   call virtual %r     =>    method = %r.class.vtable[index];                         call indirect %r method
//   call interface %r   =>    method = (the interface's slot in %r.class).methods[index];  call indirect %r method
#include "jit/lowering/interface_table.h"
#include "vm/model/class.h"

namespace jit {
namespace {

size_t offsetInTable(const vm::Method& method) { return sizeof(vm::Low<vm::Method>) * method.tableIndex; }

Node* selectFromInterface(Expansion& code, Node* type, const vm::Method& method) {
  Node* interface = code.graph.classConstant(*method.holder);
  Node* hash = code.graph.i32(static_cast<int32_t>(method.holder->interfaceHash));
  InterfaceTable table(code, type);
  JumpTarget done;
  auto leaveIfFound = [&](const InterfaceTable::Slot& slot) {
    JumpTarget isElsewhere;
    code.jumpIf({Cond::Ne, slot.interface, interface}, isElsewhere, kRarely, Path::Slow);
    code.jump(done, code.loadMetadata(table.methodsIn(slot), offsetInTable(method)));
    code.bind(isElsewhere);
  };
  leaveIfFound(table.probe(hash));
  if (code.optimize) leaveIfFound(table.search(interface, hash));
  // If the class lacks the interface, the runtime answers with a method that throws.
  code.jump(done, code.slowCall(SlowPath::SelectInterfaceMethod, Type::I32, {type, code.graph.address(&method)}));
  return code.bind(done);
}

}  // namespace

void expandDispatch(Expansion& code) {
  Callee& callee = code.node->callee();
  Node* type = code.classOf(code.node->in(0));
  Node* selected = callee.kind == CallKind::Virtual
                       ? code.loadMetadata(type, sizeof(vm::Class) + offsetInTable(*callee.method))
                       : selectFromInterface(code, type, *callee.method);
  callee.kind = CallKind::Indirect;
  code.graph.addInput(code.node, selected);
  code.keepNode();
}

}  // namespace jit
