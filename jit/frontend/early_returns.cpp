#include "jit/frontend/early_returns.h"

#include "jit/frontend/method_shape.h"
#include "vm/linking/resolution.h"
#include "vm/model/class.h"

namespace jit {
namespace {

using Code = vm::Op;

constexpr int kLargestHelper = 35;
constexpr int kDeepestHelper = 2;
constexpr size_t kMostBlocks = 16;  // that are looked at

bool onlyComputes(Compilation& compilation, vm::Method& method, int depth);

// A call must name its target outright, so that the callee is known to have no effects either.
bool hasEffect(Compilation& compilation, vm::Method& method, const vm::Bytecode& at, int depth) {
  const Code op = at.op();
  if (vm::isBetween(op, Code::Invokevirtual, Code::Invokestatic)) {
    const std::optional<vm::CallTarget> target = vm::peekCall(method, at.bci());
    return !target || target->dispatch != vm::CallTarget::Dispatch::Direct || depth == 0 ||
           !onlyComputes(compilation, target->method->current(), depth - 1);
  }
  if (op == Code::Getstatic || op == Code::Getfield) {
    const vm::Field* field = vm::peekField(method, at.bci());
    return field == nullptr || field->isReadWatched;
  }
  const bool isHarmless = vm::isBetween(op, Code::Nop, Code::Astore) || vm::isBetween(op, Code::Pop, Code::Return) ||
                          op == Code::Arraylength || op == Code::Checkcast || op == Code::Instanceof ||
                          op == Code::Ifnull || op == Code::Ifnonnull;
  return !isHarmless;
}

bool hasEffect(Compilation& compilation, vm::Method& method, const MethodShape::BlockShape& block, int depth) {
  for (vm::Bytecode at(method.code(), block.start); at.bci() < block.end; at = at.next()) {
    if (hasEffect(compilation, method, at, depth)) return true;
  }
  return block.isLoopHeader;
}

// Tools would see such a method entered twice.
bool mayBeRepeated(const Compilation& compilation, vm::Method& method) {
  return isCompilable(method, compilation.options) && !method.access.isSynchronized() && method.handlerCount == 0 &&
         !method.isWatched && !method.hasBreakpoints && !method.isConstructor();
}

// Whether the method is short, and does nothing but compute its result.
bool onlyComputes(Compilation& compilation, vm::Method& method, int depth) {
  if (method.codeLength > kLargestHelper || !mayBeRepeated(compilation, method)) return false;
  // A redefinition could give it effects.
  compilation.dependOnBody(method);
  return std::ranges::none_of(compilation.shapes.of(method).blocks(),
                              [&](const auto& block) { return hasEffect(compilation, method, block, depth); });
}

}  // namespace

EarlyReturns findEarlyReturns(Compilation& compilation, vm::Method& method, const ScopeProfile& profile) {
  if (!mayBeRepeated(compilation, method)) return {};
  const MethodShape& shape = compilation.shapes.of(method);
  const std::vector<MethodShape::BlockShape>& blocks = shape.blocks();
  EarlyReturns found{std::vector<bool>(blocks.size())};
  std::vector<float> shares(blocks.size());
  shares[0] = 1;
  for (size_t index = 0, seen = 0; index < blocks.size() && seen < kMostBlocks; ++index) {
    if (shares[index] == 0 || hasEffect(compilation, method, blocks[index], kDeepestHelper)) continue;
    ++seen;
    found.blocks[index] = true;
    const vm::Bytecode last = shape.lastIn(blocks[index]);
    const std::vector<int> targets = successorsOf(last);
    const Successors odds = profile.successorsAt(last.bci(), targets.size(), last.bci());
    for (size_t i = 0; i < targets.size(); ++i) shares[shape.blockAt(targets[i])] += shares[index] * odds.likelihood(i);
    if (targets.empty()) found.share += shares[index];
  }
  for (size_t index = blocks.size(); index-- > 0;) {
    const std::vector<int>& successors = blocks[index].successors;
    const bool leadsToReturn =
        successors.empty() || std::ranges::any_of(successors, [&](int each) { return found.blocks[each]; });
    found.blocks[index] = found.blocks[index] && leadsToReturn;
    if (found.blocks[index]) found.size += blocks[index].end - blocks[index].start;
  }
  return found;
}

}  // namespace jit
