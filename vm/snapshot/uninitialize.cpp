#include "vm/snapshot/uninitialize.h"

#include "gc/heap.h"
#include "vm/linking/resolution.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/typed_values.h"
#include "vm/model/vm.h"

namespace vm {
namespace {

// Returns the class whose initialisation the instruction triggers (JVMS 5.5), or null if there is none or the
// instruction is unresolved.
const Class* initializedBy(Method& method, const Bytecode& at) {
  if (at.op() == Op::New) return peekClass(*method.holder, at.poolIndex());
  if (at.op() == Op::Getstatic || at.op() == Op::Putstatic) {
    const Field* field = peekField(method, at.bci());
    return field == nullptr ? nullptr : field->holder.get();
  }
  std::optional<CallTarget> target = at.op() == Op::Invokestatic ? peekCall(method, at.bci()) : std::nullopt;
  return target ? target->method->holder.get() : nullptr;
}

// A quickened instruction no longer tests whether its class is initialised. A method that has such an instruction for a
// chosen class must therefore be decoded again.
void forgetQuickening(Method& method, FunctionRef<bool(const Class&)> isChosen) {
  for (Bytecode at(method.code(), 0); method.decoded != nullptr && !at.atEnd(); at = at.next()) {
    const Class* needed = initializedBy(method, at);
    if (needed == nullptr || !isChosen(*needed)) continue;
    method.decoded = nullptr;
    method.firstInstruction = nullptr;
    method.entry = MethodEntry::Undecoded;
  }
}

class SurvivorCheck final : public gc::ObjectVisitor {
 public:
  void visit(gc::Object& object) override {
    const Class& type = static_cast<Object&>(object).type();
    for (const Class* above = &type; above != nullptr; above = above->superclass) {
      if (!above->isInitialized()) port::fatal("an instance of {} cannot be saved in a snapshot", type.externalName());
    }
  }
};

}  // namespace

void uninitializeClasses(Thread& thread, FunctionRef<bool(const Class&)> isChosen) {
  forEachClass([&](Class& type) {
    for (Method& method : type.methods) forgetQuickening(method, isChosen);
    if (!type.isInitialized() || !isChosen(type)) return;
    type.state = ClassState::Linked;
    for (const Field& field : type.fields) {
      if (field.access.isStatic()) storeValue(type.mirror(), field.offset, field.type, {});
    }
  });
  theVm.heap->collect(thread, gc::CollectionReason::Dump);
  StoppedWorld stopped(thread);
  SurvivorCheck check;
  theVm.heap->forEachObject(check);
}

}  // namespace vm
