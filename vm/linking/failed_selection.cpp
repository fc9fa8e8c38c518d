#include "vm/linking/failed_selection.h"

#include "vm/classes/link_messages.h"
#include "vm/classes/method_tables.h"
#include "vm/known/tables/members.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/exceptions.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

// Returns the kind of invoke that the newest frame is executing. A call through a method handle counts as invokevirtual
// if it uses linkToVirtual. Any other such call, and a call from native code or reflection, counts as invokeinterface.
Op kindOfCurrentCall(Thread& thread) {
  const FrameCursor frame(thread);
  if (!frame || frame.method().access.isNative()) return Op::Invokeinterface;
  Bytecode at(frame.method().code(), frame.bci());
  if (at.op() == Op::Invokevirtual || at.op() == Op::Invokespecial) return at.op();
  const bool isLinkToVirtual =
      at.op() == Op::Invokestatic &&
      frame.method().pool().memberName(at.poolIndex())->is(rowOf(MethodId::MethodHandle_linkToVirtual).name);
  return isLinkToVirtual ? Op::Invokevirtual : Op::Invokeinterface;
}

// For the error message: returns the method that the current invokevirtual or invokeinterface resolved to. If the call
// came from anywhere else, this returns `selected`.
const Method& resolvedMethodFor(Thread& thread, const Method& selected) {
  const FrameCursor frame(thread);
  if (!frame || frame.method().access.isNative()) return selected;
  Op op = Bytecode(frame.method().code(), frame.bci()).op();
  if (op != Op::Invokevirtual && op != Op::Invokeinterface) return selected;
  std::optional<CallTarget> call = peekCall(frame.method(), frame.bci());
  return call && call->method->name == selected.name ? *call->method : selected;
}

}  // namespace

Result<Method*> reconsiderSelection(Thread& thread, const Method& unselectable, const Class& receiver) {
  if (unselectable.selectionFault == SelectionFault::NotPublic) {
    // Only invokeinterface requires the selected method to be public (JVMS 6.5). An invokevirtual that resolved to an
    // interface method uses the same table, and must succeed.
    Method* found = implementationInClasses(receiver, unselectable);
    if (kindOfCurrentCall(thread) == Op::Invokevirtual) return found;
    return raise(thread, errors::kIllegalAccess, "'{}' implements an interface method but is not public",
                 found->sourceSignature());
  }
  if (unselectable.selectionFault == SelectionFault::ConflictingDefaults) {
    // After invokespecial the receiver may be of a subclass that has settled the conflict.
    auto [chosen, rival] = findInSuperinterfaces(receiver, unselectable.name, unselectable.descriptor);
    // The specification asks for an IncompatibleClassChangeError. For invokeinterface, HotSpot throws its subclass
    // AbstractMethodError, which programs may expect.
    bool isByInterface = kindOfCurrentCall(thread) == Op::Invokeinterface;
    return raise(thread, isByInterface ? errors::kAbstractMethod : errors::kIncompatibleClassChange,
                 "Conflicting default methods: {} {}",
                 rival != nullptr ? chosen->qualifiedName() : unselectable.qualifiedName(),
                 rival != nullptr ? rival->qualifiedName() : "and another");
  }
  return raiseMessage(thread, errors::kAbstractMethod,
                      missingImplementation(receiver, resolvedMethodFor(thread, unselectable), unselectable));
}

}  // namespace vm
