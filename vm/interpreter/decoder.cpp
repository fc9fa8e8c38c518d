#include "vm/interpreter/decoder.h"

#include <algorithm>

#include "port/memory.h"
#include "vm/analysis/frame_trimming.h"
#include "vm/classes/loading.h"
#include "vm/interpreter/frames.h"
#include "vm/interpreter/translator.h"
#include "vm/linking/initialization.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/upcalls/compiler.h"

namespace vm {
namespace {

// Turns the translator's bcis and indexes into addresses.
void placeTargets(const Translation& translation, DecodedMethod& code, Arena& arena) {
  auto addressOf = [&](Target target) {
    return target.isInstruction ? &code.instructions[target.value] : code.at(target.value);
  };
  for (const auto& [index, target] : translation.branches) code.instructions[index].x = lowAddress(addressOf(target));
  for (const Translation::Switch& pending : translation.switches) {
    auto* table = arena.make<SwitchTable>(pending.cases.size() * sizeof(SwitchTable::Case));
    *table = {static_cast<uint32_t>(pending.cases.size()), addressOf(pending.fallback)};
    SwitchTable::Case* slot = table->cases();
    for (const auto& [key, target] : pending.cases) *slot++ = {key, addressOf(target)};
    code.instructions[pending.instruction].x = lowAddress(table);
  }
}

// Threads may race to decode; the first result stands.
DecodedMethod& decode(Method& method, const ControlFlow& flow, bool fold) {
  Arena& arena = method.holder->loader->arena;
  Translation translation = translate(method, flow, fold);
  DecodedMethod& code = *arena.make<DecodedMethod>();
  code.instructions = arena.copy<Instruction>(translation.instructions);
  code.body = code.instructions.data() + (method.access.isSynchronized() ? 1 : 0) + (method.isWatched ? 1 : 0);
  code.monitorSlots = flow.monitorSlots();
  code.isFolded = fold;
  placeTargets(translation, code, arena);
  Low<DecodedMethod>& home = fold ? method.decoded : method.decodedPlainly;
  compareAndSet(home, nullptr, &code);
  return *home;
}

// False if the frame would be too large. A method from a snapshot is decoded, but its counting has not begun.
bool makeRunnable(Method& method) {
  const port::MemoryScope memory(port::MemoryCategory::Classes);
  if (acquire(method.firstInstruction) != nullptr) return true;
  if (acquire(method.decoded) == nullptr) {
    ControlFlow flow(method);
    if (flow.frameSlots() > kMaxFrameSlots) return false;
    method.frameBytes = frameBytesFor(flow.frameSlots());
    decode(method, flow, true);
  }
  if (theVm.compiler != nullptr) {
    method.callCountdown = theVm.compiler->thresholds().calls;
    method.loopCountdown = theVm.compiler->thresholds().iterations;
  }
  publish(method.firstInstruction, method.decoded->instructions.data());
  return true;
}

FrameMap* makeFrameMap(const Method& method, const DecodedMethod& code, const Instruction* ip) {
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
  Arena& arena = method.holder->loader->arena;
  auto* map = arena.make<FrameMap>();
  *map = {arena.copy<uint16_t>(slots), static_cast<uint32_t>(monitorDepth)};
  return map;
}

}  // namespace

const Instruction* DecodedMethod::at(int bci) const {
  const Instruction* end = instructions.data() + instructions.size();
  return std::partition_point(body, end, [&](const Instruction& instruction) { return instruction.bci < bci; });
}

Result<> prepareToInterpret(Thread& thread, Method& method) {
  TRY(linkClass(thread, *method.holder));
  if (!makeRunnable(method)) {
    return raise(thread, errors::kLinkage, "{} needs more than {} slots for its locals and operand stack",
                 method.qualifiedName(), kMaxFrameSlots);
  }
  compareAndSet(method.entry, MethodEntry::Undecoded,
                theVm.compiler == nullptr ? MethodEntry::Interpreted : MethodEntry::Counted);
  return {};
}

DecodedMethod& plainCodeOf(Method& method) {
  if (DecodedMethod* known = acquire(method.decodedPlainly)) return *known;
  makeRunnable(method);
  return decode(method, ControlFlow(method), false);
}

const FrameMap& frameMapAt(const Method& method, DecodedMethod& code, const Instruction* ip) {
  if (acquire(code.frameMaps) == nullptr) {
    compareAndSet(code.frameMaps, nullptr,
                  method.holder->loader->arena.makeArray<Low<FrameMap>>(code.instructions.size()).data());
  }
  Low<FrameMap>& map = code.frameMaps[ip - code.instructions.data()];
  if (acquire(map) == nullptr) publish(map, makeFrameMap(method, code, ip));
  return *map;
}

}  // namespace vm
