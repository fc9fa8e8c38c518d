#include "jit/frontend/method_shape.h"

#include "vm/interpreter/frames.h"
#include "vm/model/vm.h"

namespace jit {
namespace {

using vm::Bytecode;
using vm::overwritesLocal;
using vm::readsLocal;

}  // namespace

std::vector<int> successorsOf(const Bytecode& at) {
  std::vector<int> targets;
  at.forEachTarget([&](int target) { targets.push_back(target); });
  std::ranges::sort(targets);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  if (at.fallsThrough()) targets.push_back(at.nextBci());
  return targets;
}

MethodShape::MethodShape(const vm::Method& method)
    : method_(method),
      flow_(method),
      words_((method.maxLocals + kWordBits - 1) / kWordBits),
      live_(words_ * (method.codeLength + 1)) {
  if (vm::theVm.settings.isDebuggable) visible_ = vm::localVariablesOf(method);
  orderBlocks();
  bool hasLoops = false;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    if (blocks_[i].isLoopHeader) findLoop(static_cast<int>(i));
    hasLoops |= blocks_[i].isLoopHeader;
  }
  // In an irreducible method a header is parsed more than once, and a path back to an earlier copy of it may pass
  // through any block. So any local may have been assigned.
  for (BlockShape& block : blocks_) {
    if (isIrreducible_ && block.isLoopHeader) block.assignedInLoop.assign(method.maxLocals, true);
  }
  // Liveness flows backwards. Without loops, one sweep in postorder reaches the fixed point.
  std::vector<int> bcis;
  bcis.reserve(method.codeLength);
  std::vector<uint64_t> live(words_);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = blocks_.size(); i-- > 0;) changed |= flowLiveness(blocks_[i], bcis, live) && hasLoops;
  }
}

Bytecode MethodShape::lastIn(const BlockShape& block) const {
  Bytecode last(method_.code(), block.start);
  while (last.nextBci() < block.end) last = last.next();
  return last;
}

size_t MethodShape::interpreterBytes() const { return vm::frameBytesFor(flow_.frameSlots()); }

// A depth-first search with an explicit stack, since a method may have thousands of blocks.
void MethodShape::orderBlocks() {
  const std::vector<vm::BasicBlock>& all = flow_.blocks();
  std::vector<std::vector<int>> successors(all.size());
  auto findSuccessors = [&](int index) {
    std::vector<int>& found = successors[index];
    for (Bytecode at(method_.code(), all[index].start); at.bci() < all[index].end; at = at.next()) {
      flow_.forEachHandlerOf(
          at, [&](const vm::ExceptionHandler& each) { found.push_back(flow_.indexOfBlockAt(each.handler)); });
      if (at.nextBci() < all[index].end) continue;
      at.forEachTarget([&](int target) { found.push_back(flow_.indexOfBlockAt(target)); });
      if (at.fallsThrough()) found.push_back(index + 1);
    }
    // Later successors are searched first, which keeps the order close to the bytecode's.
    std::sort(found.begin(), found.end(), std::greater<>());
    found.erase(std::unique(found.begin(), found.end()), found.end());
  };
  indexOf_.assign(all.size(), -1);
  std::vector<int> postorder;
  std::vector<std::pair<int, size_t>> path;
  postorder.reserve(all.size());
  path.reserve(all.size());
  path.emplace_back(0, 0);
  indexOf_[0] = 0;
  findSuccessors(0);
  while (!path.empty()) {
    auto& [index, next] = path.back();
    if (next == successors[index].size()) {
      postorder.push_back(index);
      path.pop_back();
    } else if (const int successor = successors[index][next++]; indexOf_[successor] < 0) {
      indexOf_[successor] = 0;
      findSuccessors(successor);
      path.emplace_back(successor, 0);
    }
  }
  blocks_.reserve(postorder.size());
  for (auto index = postorder.rbegin(); index != postorder.rend(); ++index) {
    indexOf_[*index] = static_cast<int>(blocks_.size());
    blocks_.push_back({all[*index].start, all[*index].end, std::move(successors[*index])});
  }
  for (int i = 0; i < static_cast<int>(blocks_.size()); ++i) {
    for (int& successor : blocks_[i].successors) {
      successor = indexOf_[successor];
      blocks_[successor].predecessors.push_back(i);
      blocks_[successor].isLoopHeader |= successor <= i;
    }
  }
}

// Finds the blocks of a loop by walking backwards from its back edges. If the walk reaches a block that comes before
// the header, the loop has a second entry.
void MethodShape::findLoop(int header) {
  BlockShape& loop = blocks_[header];
  loop.assignedInLoop.resize(method_.maxLocals);
  std::vector<bool> seen(blocks_.size());
  std::vector<int> work{header};
  seen[header] = true;
  while (!work.empty()) {
    const int index = work.back();
    work.pop_back();
    isIrreducible_ |= index < header;
    loop.lastInLoop = std::max(loop.lastInLoop, index);
    for (Bytecode at(method_.code(), blocks_[index].start); at.bci() < blocks_[index].end; at = at.next()) {
      if (overwritesLocal(at.op()) || at.op() == vm::Op::Iinc) loop.assignedInLoop[at.local()] = true;
    }
    for (const int predecessor : blocks_[index].predecessors) {
      if (seen[predecessor] || (index == header && predecessor < header)) continue;
      seen[predecessor] = true;
      work.push_back(predecessor);
    }
  }
}

bool MethodShape::flowLiveness(const BlockShape& block, std::vector<int>& bcis, std::vector<uint64_t>& live) {
  auto addLiveAt = [&](int bci) {
    for (size_t i = 0; i < words_; ++i) live[i] |= live_[bci * words_ + i];
  };
  bcis.clear();
  for (Bytecode at(method_.code(), block.start); at.bci() < block.end; at = at.next()) bcis.push_back(at.bci());
  std::fill(live.begin(), live.end(), 0);
  const Bytecode last(method_.code(), bcis.back());
  last.forEachTarget(addLiveAt);
  if (last.fallsThrough()) addLiveAt(block.end);
  bool changed = false;
  for (auto bci = bcis.rbegin(); bci != bcis.rend(); ++bci) {
    const Bytecode at(method_.code(), *bci);
    const vm::Op op = at.op();
    if (overwritesLocal(op)) live[at.local() / kWordBits] &= ~(uint64_t{1} << (at.local() % kWordBits));
    if (readsLocal(op)) live[at.local() / kWordBits] |= uint64_t{1} << (at.local() % kWordBits);
    for (const vm::LocalVariable& variable : visible_) {
      if (variable.covers(method_.bciInClassFile(*bci)))
        live[variable.slot / kWordBits] |= uint64_t{1} << (variable.slot % kWordBits);
    }
    flow_.forEachHandlerOf(at, [&](const vm::ExceptionHandler& each) { addLiveAt(each.handler); });
    for (size_t i = 0; i < words_; ++i) changed |= std::exchange(live_[*bci * words_ + i], live[i]) != live[i];
  }
  return changed;
}

Type MethodShape::typeOfLocal(int block, int local) const {
  static constexpr Type kTypes[] = {Type::I32, Type::I64, Type::F32, Type::F64, Type::Ref};
  const std::optional<vm::Op> read = vm::nextReadOf(method_, flow_, blocks_[block].start, local);
  if (!read) return typeOfUnreadLocal(blocks_[block].start, local);
  return *read == vm::Op::Iinc ? Type::I32 : kTypes[vm::distance(vm::Op::Iload, *read)];
}

// The code decides what the slot holds. The variable, which is not verified, only tells a float from an int.
Type MethodShape::typeOfUnreadLocal(int bci, int local) const {
  const vm::Type held = vm::slotTypesAt(method_, flow_, bci)[local];
  const vm::LocalVariable* variable = vm::variableAt(visible_, method_, bci, local);
  const vm::Type declared = variable != nullptr ? vm::typeOf(variable->descriptor) : vm::Type::Void;
  if (held == vm::Type::Int) return declared == vm::Type::Float ? Type::F32 : Type::I32;
  if (held == vm::Type::Long) return declared == vm::Type::Double ? Type::F64 : Type::I64;
  return held == vm::Type::Reference ? Type::Ref : Type::Void;
}

const MethodShape& ShapeCache::of(const vm::Method& method) {
  constexpr size_t kOverheadInBytecodes = 32;  // the shape of even an empty method takes memory
  const auto [entry, isNew] = shapes_.try_emplace(&method, method);
  if (isNew) bytecodes_ += method.codeLength + kOverheadInBytecodes;
  return entry->second;
}

void ShapeCache::trim() {
  constexpr size_t kMostBytecodes = 150'000;
  if (bytecodes_ >= kMostBytecodes) clear();
}

void ShapeCache::clear() {
  shapes_.clear();
  bytecodes_ = 0;
}

}  // namespace jit
