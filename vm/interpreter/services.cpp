// The interpreter's side of upcalls/interpreter_services.h.
#include "port/floating_point.h"
#include "vm/interpreter/interpreter.h"
#include "vm/interpreter/translator.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/upcalls/interpreter_services.h"

namespace vm {
namespace {

class Services final : public InterpreterServices {
 public:
  Slot invoke(Thread& thread, Method& method, const Slot* arguments) override {
    // Every call of Java code from native code passes here: those of JNI, of upcalls and of agents.
    const port::DefaultFloatingPointScope javaMode;
    return vm::invoke(thread, method, arguments);
  }
  Slot continueAfterInstruction(Thread& thread, Slot result) override {
    return resumeInInterpreter(thread, thread.hasException() ? Resumption::Throw : Resumption::AfterCall, result);
  }

  FrameMap& makeFrameMap(const Method& method, const DecodedMethod& code, const Instruction* ip) override;
  std::vector<Operand> operandsDuring(const Method& method, const ControlFlow& flow, const DecodedMethod& code,
                                      const Instruction* ip) override {
    return vm::operandsDuring(method, flow, code.isFolded, ip - code.instructions.data());
  }
};

// The map lists the locals that hold references, the locked objects, and the references on the operand stack. It leaves
// out stack entries that were folded, because their slots hold stale data.
FrameMap& Services::makeFrameMap(const Method& method, const DecodedMethod& code, const Instruction* ip) {
  ControlFlow flow(method);
  uint64_t absent = translate(method, flow, code.isFolded).absentSlots[ip - code.instructions.data()];
  std::vector<bool> isReference = referenceSlotsAt(method, flow, ip->bci);
  int monitorDepth = flow.monitorDepthAt(ip->bci);
  std::vector<uint16_t> slots;
  for (int local = 0; local < method.maxLocals; ++local) {
    if (isReference[local]) slots.push_back(local);
  }
  for (int monitor = 0; monitor < monitorDepth; ++monitor) slots.push_back(method.maxLocals + monitor);
  for (size_t depth = 0; method.maxLocals + depth < isReference.size(); ++depth) {
    bool isAbsent = depth < kFoldableDepth && (absent >> depth & 1) != 0;
    if (isReference[method.maxLocals + depth] && !isAbsent)
      slots.push_back(method.maxLocals + code.monitorSlots + depth);
  }
  Arena& arena = method.arena();
  auto* map = arena.make<FrameMap>();
  *map = {arena.copy<uint16_t>(slots), static_cast<uint32_t>(monitorDepth)};
  return *map;
}

}  // namespace

InterpreterServices& interpreterServices() {
  static constinit Services services;
  return services;
}

}  // namespace vm
