#include "vm/stack/interpreted_frame.h"

#include <algorithm>

#include "vm/analysis/control_flow.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/unframed_locks.h"
#include "vm/model/vm.h"
#include "vm/upcalls/interpreter_services.h"

namespace vm {
namespace {

// Makes the map on first use. Threads may race to do so, but they compute equal maps.
const FrameMap& frameMapAt(const Method& method, DecodedMethod& code, const Instruction* ip) {
  if (acquire(code.frameMaps) == nullptr) {
    compareAndSet(code.frameMaps, nullptr, method.arena().makeArray<Low<FrameMap>>(code.instructions.size()).data());
  }
  Low<FrameMap>& map = code.frameMaps[ip - code.instructions.data()];
  if (acquire(map) == nullptr) publish(map, &theVm.interpreter->makeFrameMap(method, code, ip));
  return *map;
}

// A callee's slots begin at its arguments, on the caller's operand stack. The callee may overwrite them with values of
// other types, so the caller's map must not be applied from there on. Returns null for the newest record.
const Slot* calleeSlotsOf(const Thread& thread, const Frame& frame) {
  return &frame == thread.stack.frame ? nullptr : (&frame - 1)->slots;
}

}  // namespace

DecodedMethod& codeOf(const Frame& frame) {
  Method& method = *frame.method;
  return method.decoded->contains(frame.ip) ? *method.decoded : *method.decodedPlainly;
}

std::span<const Slot> monitorsOf(const Frame& frame) {
  DecodedMethod& code = codeOf(frame);
  // Most methods have no monitorenter, and then no frame map is needed.
  bool hasOnlyOwnLock = code.monitorSlots == (frame.method->access.isSynchronized() ? 1 : 0);
  return {frame.slots + frame.method->maxLocals,
          hasOnlyOwnLock ? code.monitorSlots : frameMapAt(*frame.method, code, frame.ip).monitorDepth};
}

Slot* operandStackOf(const Frame& frame) { return frame.slots + frame.method->maxLocals + codeOf(frame).monitorSlots; }

void visitInterpretedRoots(const Thread& thread, const Frame& frame, gc::SlotVisitor& visitor) {
  visitInterpretedRoots(frame, calleeSlotsOf(thread, frame), visitor);
}

size_t mostRootsOf(const Frame& frame) {
  if (frame.ip == nullptr) return frame.method->argumentSlots;
  return frameMapAt(*frame.method, codeOf(frame), frame.ip).referenceSlots.size();
}

void visitInterpretedRoots(const Frame& frame, const Slot* calleeSlots, gc::SlotVisitor& visitor) {
  auto visit = [&](Slot* slot) {
    if (calleeSlots == nullptr || slot < calleeSlots) visitor.visit(*reinterpret_cast<gc::Object**>(slot));
  };
  if (frame.ip != nullptr) {
    for (uint16_t index : frameMapAt(*frame.method, codeOf(frame), frame.ip).referenceSlots) visit(frame.slots + index);
    return;
  }
  // The method is native or has not begun, so the frame holds only the arguments that its descriptor lists.
  Slot* argument = frame.slots;
  if (!frame.method->access.isStatic()) visit(argument++);
  for (std::string_view parameter : Parameters(frame.method->descriptor->text())) {
    if (typeOf(parameter) == Type::Reference) visit(argument);
    argument += slotsOf(typeOf(parameter));
  }
}

Ref<Object> lockOfNative(const Frame& frame) {
  return frame.method->access.isStatic() ? frame.method->holder->mirror() : Ref<Object>(frame.slots[0].object());
}

std::vector<Object*> objectsLockedBy(const Thread& thread, const Frame& frame) {
  std::vector<Object*> held;
  if (frame.ip == nullptr) {
    const bool locks = frame.method->access.isNative() && frame.method->access.isSynchronized();
    if (locks && holdsMonitor(thread, lockOfNative(frame))) held.push_back(lockOfNative(frame).get());
    return held;
  }
  for (Slot monitor : monitorsOf(frame)) {
    if (holdsMonitor(thread, Ref<Object>(monitor.object()))) held.push_back(monitor.object());
  }
  if (thread.locking.unframedLocks != nullptr)
    std::ranges::copy(thread.locking.unframedLocks->objectsOf(&frame), back_inserter(held));
  return held;
}

std::vector<Object*> localReferencesOf(const Frame& frame) {
  std::vector<Object*> objects;
  for (uint16_t index : frameMapAt(*frame.method, codeOf(frame), frame.ip).referenceSlots) {
    Object* object = frame.slots[index].object();
    if (index < frame.method->maxLocals && object != nullptr) objects.push_back(object);
  }
  return objects;
}

FrameValues allValuesOf(const Thread& thread, const Frame& frame) {
  const Method& method = *frame.method;
  const DecodedMethod& code = codeOf(frame);
  const ControlFlow flow(method);
  const std::vector<Type> types = slotTypesAt(method, flow, frame.ip->bci);
  FrameValues values;
  for (int local = 0; local < method.maxLocals; ++local) values.locals.push_back({types[local], frame.slots[local]});

  std::vector<Operand> operands = theVm.interpreter->operandsDuring(method, flow, code, frame.ip);
  size_t depth = std::min(operands.size(), types.size() - method.maxLocals);
  if (const Slot* end = calleeSlotsOf(thread, frame))
    depth = std::clamp<ptrdiff_t>(end - operandStackOf(frame), 0, depth);
  for (size_t i = 0; i < depth; ++i) {
    const Operand& operand = operands[i];
    values.stack.push_back({types[method.maxLocals + i], operand.slot ? frame.slots[*operand.slot] : operand.constant});
  }
  return values;
}

}  // namespace vm
