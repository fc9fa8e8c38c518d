// Only the operands of wide instructions are renumbered, so every instruction keeps its length.
#include "vm/analysis/frame_trimming.h"

#include <algorithm>
#include <vector>

#include "vm/analysis/control_flow.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"

namespace vm {
namespace {

// These locals keep their numbers. They include the arguments, and every local that an instruction can name without
// wide: a long in local 255 ends in local 256.
constexpr int kLocalsThatStay = 257;

int deepestStack(const Method& method, const ControlFlow& flow) {
  int deepest = 0;
  for (const BasicBlock& block : flow.blocks()) {
    if (!block.isReachable()) continue;
    int depth = block.stackDepth;
    deepest = std::max(deepest, depth);
    for (Bytecode at(method.code(), block.start); at.bci() < block.end; at = at.next()) {
      const StackEffect effect = stackEffectOf(at, method.pool());
      depth += effect.pushes - effect.pops;
      deepest = std::max(deepest, depth);
    }
  }
  return deepest;
}

// Returns the original numbers in ascending order, so that the halves of a long or double stay adjacent.
std::vector<uint16_t> localsToKeep(const Method& method) {
  std::vector<bool> isUsed(method.maxLocals);
  for (Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    if (at.rawOp() != Op::Wide) continue;
    const int end = at.local() + std::max<int>({1, at.info().pops, at.info().pushes});
    for (int local = at.local(); local < std::min<int>(end, method.maxLocals); ++local) isUsed[local] = true;
  }
  std::vector<uint16_t> kept;
  for (int local = 0; local < method.maxLocals; ++local) {
    if (local < kLocalsThatStay || isUsed[local]) kept.push_back(local);
  }
  return kept;
}

void dropUnusedLocals(Method& method) {
  const std::vector<uint16_t> kept = localsToKeep(method);
  if (kept.size() == method.maxLocals) return;
  Arena& arena = method.arena();
  const std::span<uint8_t> code = arena.copy(method.code());
  for (Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    if (at.rawOp() != Op::Wide) continue;
    const size_t local = std::ranges::lower_bound(kept, at.local()) - kept.begin();
    code[at.bci() + 2] = local >> 8;
    code[at.bci() + 3] = local & 0xff;
  }
  method.codeStart = code.data();
  method.maxLocals = kept.size();
  method.originalLocals = arena.copy<uint16_t>(kept).data();
}

}  // namespace

void trimOversizedFrame(Method& method) {
  const ControlFlow flow(method);
  if (flow.frameSlots() <= kMaxFrameSlots) return;
  method.maxStack = std::min<int>(method.maxStack, deepestStack(method, flow));
  dropUnusedLocals(method);
}

}  // namespace vm
