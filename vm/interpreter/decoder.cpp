// The translator chooses the instructions. This file copies them into the loader's arena, and links their branches.
#include "vm/interpreter/decoder.h"

#include <algorithm>

#include "port/memory.h"
#include "vm/analysis/frame_trimming.h"
#include "vm/classes/loading.h"
#include "vm/interpreter/frames.h"
#include "vm/interpreter/handlers.h"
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

// Threads may race to decode a method. All of them use the result that is published first.
DecodedMethod& decode(Method& method, const ControlFlow& flow, bool fold) {
  Arena& arena = method.arena();
  Translation translation = translate(method, flow, fold);
  DecodedMethod& code = *arena.make<DecodedMethod>();
  code.instructions = arena.copy<Instruction>(translation.instructions);
  code.hasProbes = !fold && theVm.settings.isDebuggable;
  code.body = code.instructions.data() + (method.access.isSynchronized() ? 1 : 0) + (method.isWatched ? 1 : 0) +
              (code.hasProbes ? 1 : 0);
  code.monitorSlots = flow.monitorSlots();
  code.isFolded = fold;
  placeTargets(translation, code, arena);
  Low<DecodedMethod>& home = fold ? method.decoded : method.decodedPlainly;
  compareAndSet(home, nullptr, &code);
  return *home;
}

// Decodes the method and starts its counters. Returns false if the frame would be too large. A method from a snapshot
// may be decoded already, but its counters still need to be set.
bool makeRunnable(Method& method) {
  const port::MemoryScope memory(port::MemoryCategory::Classes);
  if (acquire(method.firstInstruction) != nullptr) return true;
  const bool needsProbes = theVm.settings.isDebuggable;
  if (acquire(method.decoded) == nullptr || needsProbes) {
    ControlFlow flow(method);
    if (flow.frameSlots() > kMaxFrameSlots) return false;
    method.frameBytes = frameBytesFor(flow.frameSlots());
    publish(method.decoded, &decode(method, flow, !needsProbes));
  }
  if (theVm.compiler != nullptr) {
    method.callCountdown = theVm.compiler->thresholds().calls;
    method.loopCountdown = theVm.compiler->thresholds().iterations;
  }
  publish(method.firstInstruction, method.decoded->instructions.data());
  return true;
}

}  // namespace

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

void forgetQuickenedCalls(Method& body) {
  for (DecodedMethod* code : {body.decoded.get(), body.decodedPlainly.get()}) {
    if (code == nullptr) continue;
    const Translation fresh = translate(body, ControlFlow(body), code->isFolded);
    for (size_t i = 0; i < fresh.instructions.size(); ++i) {
      if (fresh.instructions[i].handler() == resolvingCallHandler()) code->instructions[i] = fresh.instructions[i];
    }
  }
}

DecodedMethod& plainCodeOf(Method& method) {
  if (DecodedMethod* known = acquire(method.decodedPlainly)) return *known;
  makeRunnable(method);
  return method.decoded->hasProbes ? *method.decoded : decode(method, ControlFlow(method), false);
}

}  // namespace vm
