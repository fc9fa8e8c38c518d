// A method from its prologue to its out-of-line code: the order of blocks, and what emits each node.
#include "jit/x64/emitter.h"

namespace jit {

void Emitter::callFixed(const void* target) {
  db(0xe8);
  code_.calls.push_back({static_cast<uint32_t>(offset()), vm::lowAddress(target)});
  dd(0);
}

void Emitter::jumpFixed(const void* target) {
  db(0xe9);
  code_.calls.push_back({static_cast<uint32_t>(offset()), vm::lowAddress(target)});
  dd(0);
}

Label Emitter::outOfLine(std::function<void()> write) {
  outOfLine_.push_back({newLabel(), node_, std::move(write)});
  return outOfLine_.back().label;
}

const Block* Emitter::skipEmpty(const Block* block) const {
  while (block->first->is(Op::Goto) && block->phis.empty() && !block->isLoopHeader() && block != graph_.entry()) {
    const Allocation::BlockInfo& info = allocation_.blocks[block->order];
    if (!info.entryMoves.empty() || !info.exitMoves.empty() || !allocation_.stepOf(block->first).moves.empty()) break;
    block = block->successors[0];
  }
  return block;
}

void Emitter::jumpTo(const Block* block) {
  if (skipEmpty(block) != nextBlock_) jmp(labelOf(block));
}

// A loop that tests at its top is turned, so that each iteration takes one jump and not two.
std::vector<const Block*> Emitter::emissionOrder() {
  std::vector<const Block*> order;
  for (const Block* block : allocation_.order) {
    if (skipEmpty(block) == block) order.push_back(block);
  }
  if (!options_.isOptimized) return order;
  for (const Loop* loop : graph_.loops) {
    const Block* header = loop->header;
    if (!header->last->is(Op::Branch) || loop->trips < 2) continue;
    if (loop->contains(header->successors[0]) == loop->contains(header->successors[1])) continue;
    const auto top = std::find(order.begin(), order.end(), header);
    const auto end = std::find_if(top, order.end(), [&](const Block* block) { return !loop->contains(block); });
    const Block* bottom = end[-1];
    if (bottom->last->is(Op::Goto) && skipEmpty(bottom->successors[0]) == header) std::rotate(top, top + 1, end);
  }
  return order;
}

void Emitter::emitPrologue() {
  const bool calls = !allocation_.calls.empty();
  code_.frameBytes = allocation_.frameBytes;
  if (calls && code_.frameBytes % 16 == 0) code_.frameBytes += 8;
  entry_ = newLabel();
  bind(entry_);
  constexpr uint32_t kSmallFrame = 4096;
  if (options_.method != nullptr && (calls || code_.frameBytes > kSmallFrame)) {
    // One test serves for both stack overflow and safepoints. The runtime sorts them out and calls again.
    cmp(x86::rsp, threadField(offsetof(vm::Thread, safepoint.pollLimit)));
    db(0x0f), db(0x86);  // jbe
    code_.calls.push_back({static_cast<uint32_t>(offset()), vm::lowAddress(stubs().interpret)});
    dd(0);
  }
  if (code_.frameBytes != 0) sub(x86::rsp, code_.frameBytes);
  code_.prologueBytes = offset();
  std::vector<Move> moves;
  for (const Node* node : graph_.entry()->nodes()) {
    if (!node->is(Op::Param)) continue;
    const Location from = node->scale != 0
                              ? Location::inRegister(node->scale)
                              : Location::onStack(static_cast<int32_t>(code_.frameBytes + 8 + node->value));
    moves.push_back({from, allocation_.locationAt(node, 0), node->type, nullptr});
  }
  moveAll(moves);
}

void Emitter::emitEpilogue(bool threw) {
  if (code_.frameBytes != 0) add(x86::rsp, code_.frameBytes);  // clears the carry flag
  if (threw) stc();
  if (!threw && code_.frameBytes == 0) clc();
  ret();
}

void Emitter::emitBlock(const Block* block) {
  auto storeIfSpilled = [&](const Node* value) {
    const Lifetime* lifetime = allocation_.lifetimes[value->id];
    if (lifetime->storedAtDefinition)
      move(Location::onStack(lifetime->slot), lifetime->locationOf(lifetime->pieces[0]), value->type);
  };
  const Allocation::BlockInfo& info = allocation_.blocks[block->order];
  bind(labels_[block->order]);
  moveAll(info.entryMoves);
  for (const Node* phi : block->phis) storeIfSpilled(phi);
  for (const Node* node : block->nodes()) {
    if (node->is(Op::Param)) storeIfSpilled(node);
  }
  for (const Node* node : block->nodes()) {
    if (node->is(Op::Param)) continue;
    node_ = node;
    moveAll(allocation_.stepOf(node).moves);
    moveAll(allocation_.stepOf(node).spills);
    if (node->is(Op::Load) && node->has(kFolded)) continue;
    if (node->is(Op::Goto)) moveAll(info.exitMoves);
    beginPosition(node->origin);
    emitNode();
    if (hasInterval(node)) storeIfSpilled(node);
  }
}

void Emitter::emitNode() {
  const Node* node = node_;
  switch (node->op) {
    case Op::Copy:
      return move(result(), locationOf(node->in(0)), node->type, node->in(0));
    case Op::Load:
      return emitLoad();
    case Op::Store:
      return emitStore();
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd:
      return emitAtomic();
    case Op::Fence:
      if (node->value != 0) lock().add(x86::dword_ptr(x86::rsp, -64), 0);
      return;
    case Op::CopyArray:
      return emitCopyArray();
    case Op::Mismatch:
      return emitMismatch();
    case Op::New:
    case Op::NewArray:
      return emitNew();
    case Op::Box:
      return emitBox();
    case Op::Lock:
      return emitLock();
    case Op::Unlock:
      return emitUnlock();
    case Op::Call:
      return emitCall();
    case Op::Caught:
      mov(out(), x86::eax);
      return;
    case Op::Guard:
      return emitGuard();
    case Op::Count:
      inc(x86::ptr_abs(node->value, 4));
      return;
    case Op::ProfileClass:
      return emitProfileClass();
    case Op::Poll:
    case Op::CountDown: {
      if (node->is(Op::Poll) && node->value != 0) return;  // only its state matters
      const Label back = newLabel();
      const Label slow = outOfLine([this, back] {
        if (node_->is(Op::CountDown)) mov(x86::eax, node_->value);
        callSlowPath(node_->is(Op::Poll) ? SlowPath::Poll : SlowPath::CountedDown, vm::SiteKind::SlowPath);
        jmp(back);
      });
      if (node->is(Op::Poll)) {
        cmp(threadField(offsetof(vm::Thread, safepoint.pollLimit)), 0);
        jl(slow);
      } else {
        dec(x86::ptr_abs(node->value, 4));
        jle(slow);
      }
      bind(back);
      return;
    }
    case Op::Goto:
    case Op::Catch:
      return jumpTo(node->block->successors[0]);
    case Op::Branch:
      return emitBranch();
    case Op::Switch:
      return emitSwitch();
    case Op::Return:
    case Op::Unwind:
      if (node->inputCount != 0) {
        const Node* value = node->in(0);
        move(Location::inRegister(isFloat(value->type) ? kFirstXmm : unsigned{kRax}), locationOf(value), value->type,
             value);
      }
      return emitEpilogue(node->is(Op::Unwind));
    case Op::Deopt:
      return emitDeopt();
    case Op::Convert:
      return node->type == Type::Vec ? emitVectorOperation() : emitConvert();
    case Op::Compare:
      return emitThreeWay();
    case Op::Select:
      return emitSelect();
    case Op::Reduce:
      return emitReduce();
    default:
      break;
  }
  if (node->type == Type::Vec) return emitVectorOperation();
  isFloat(node->type) ? emitFloatOperation() : emitIntegerOperation();
}

MachineCode Emitter::run() {
  labels_.resize(graph_.blocks.size());
  const std::vector<const Block*> order = emissionOrder();
  for (const Block* block : order) labels_[block->order] = newLabel();
  unwind_ = newLabel();
  emitPrologue();
  const Loop* aligned = nullptr;
  for (size_t i = 0; i < order.size(); ++i) {
    const Block* block = order[i];
    nextBlock_ = i + 1 < order.size() ? order[i + 1] : nullptr;
    const Loop* loop = block->loop;
    if (options_.isOptimized && loop != nullptr && loop != aligned && loop->isInnermost && loop->trips > 4 &&
        !block->isCold) {
      align(asmjit::AlignMode::kCode, 32);
      aligned = loop;
    }
    emitBlock(block);
  }
  bind(unwind_);
  if (!allocation_.calls.empty()) emitEpilogue(true);
  nextBlock_ = nullptr;
  for (size_t i = 0; i < outOfLine_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    const OutOfLine piece = std::move(outOfLine_[i]);
    node_ = piece.node;
    beginPosition(node_->origin);
    bind(piece.label);
    piece.write();
  }
  int3();
  endPosition();
  code_.instructionBytes = offset();
  emitPools();
  for (const auto& [at, label] : addresses_)
    code_.addresses.push_back({at, static_cast<uint32_t>(code()->labelOffset(label))});
  VM_CHECK(!code()->hasUnresolvedLinks());
  code_.bytes.assign(bufferData(), bufferData() + offset());
  code_.debugInfo = recorder_.finish();
  code_.statistics = recorder_.statistics();
  return std::move(code_);
}

MachineCode emitCode(Graph& graph, const Allocation& allocation, const CodeOptions& options) {
  asmjit::CodeHolder holder;
  FatalErrors errors;
  holder.init(asmjit::Environment::host());
  holder.setErrorHandler(&errors);
  Emitter emitter(&holder, graph, allocation, options);
  return emitter.run();
}

}  // namespace jit
