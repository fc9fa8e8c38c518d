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

void Emitter::jumpTo(const Block* block) {
  if (skipEmpty(block) != nextBlock_) jmp(labelOf(block));
}

void Emitter::emitPrologue() {
  const bool calls = !allocation_.calls.empty();
  code_.frameBytes = allocation_.frameBytes;
  if (calls && code_.frameBytes % 16 == 0) code_.frameBytes += 8;
  entry_ = newLabel();
  bind(entry_);
  constexpr uint32_t kSmallFrame = 4096;
  if (options_.method != nullptr && (calls || code_.frameBytes > kSmallFrame)) {
    // One test serves for both stack overflow and safepoints. The runtime tells which it is, and calls the method
    // again.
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
    Location from = allocation_.parameters[node->parameter().index];
    if (from.isStack())
      from.index += static_cast<int32_t>(code_.frameBytes + sizeof(void*));  // past the return address
    moves.push_back({from, allocation_.locationAt(node, 0), node->type, nullptr});
  }
  moveAll(moves);
}

void Emitter::emitEpilogue(bool threw) {
  // Some processors run all code more slowly while the upper half of a 512-bit register is in use.
  if (allocation_.widestVector == Type::V512) vzeroupper();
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
    if (node->isFolded) continue;
    if (node->is(Op::Goto)) moveAll(info.exitMoves);
    sites_.beginPosition(node->origin, offset());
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
    case Op::SetFlag:
      return emitSetFlag();
    case Op::Address:
      lea(out(), addressOf(node));
      return;
    case Op::Prefetch:
      prefetchw(addressOf(node));
      return;
    case Op::CompareAndSet:
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd:
      return emitAtomic();
    case Op::Fence:
      return emitFence(node->ordering().order);
    case Op::CopyArray:
      return emitCopyArray();
    case Op::Mismatch:
      return emitMismatch();
    case Op::MatchBytes:
      return emitMatchBytes();
    case Op::SlowCall:
      return emitSlowCall();
    case Op::Call:
      return emitCall();
    case Op::Caught:
      mov(out(), x86::eax);
      return;
    case Op::Guard:
      return emitGuard();
    case Op::Count:
      inc(x86::ptr_abs(node->profileSlot().address, 4));
      return;
    case Op::ProfileClass:
    case Op::ProfileReceiver:
      return emitProfileClass();
    case Op::Poll:
      return emitPoll();
    case Op::CountDown:
      return emitCountDown();
    case Op::KeepAlive:
    case Op::Blackhole:
      return;
    case Op::Goto:
    case Op::Catch:
      return jumpTo(node->block->successors[0]);
    case Op::Branch:
      return emitBranch();
    case Op::Switch:
      return emitSwitch({node->switchTable().cases.begin(), node->switchTable().cases.size()});
    case Op::Return:
    case Op::Unwind:
      if (node->inputCount != 0) {
        const Node* value = node->in(0);
        move(resultLocation(value->type), locationOf(value), value->type, value);
      }
      return emitEpilogue(node->is(Op::Unwind));
    case Op::Deopt:
      return emitDeopt();
    case Op::Convert:
      return emitConvert();
    case Op::Compare:
      return emitThreeWay();
    case Op::Select:
      return emitSelect();
    case Op::Machine:
      return emitMachine();
    case Op::VectorConst:
      return emitVectorConstant();
    case Op::Resize:
      return move(result(), locationOf(node->in(0)), std::min(node->type, node->in(0)->type));
    case Op::VectorLoad:
    case Op::VectorStore:
      return emitVectorAccess();
    case Op::MaskedLoad:
    case Op::MaskedStore:
      return emitMaskedAccess();
    case Op::Gather:
      return emitGather();
    default:
      break;
  }
  isFloat(node->type) ? emitFloatOperation() : emitIntegerOperation();
}

MachineCode Emitter::run() {
  outOfLine_.reserve(allocation_.safepoints.size());
  labels_.resize(graph_.blocks.size());
  const std::vector<const Block*> order = emissionOrder(graph_, allocation_, options_.isOptimized);
  for (const Block* block : order) labels_[block->order] = newLabel();
  unwind_ = newLabel();
  emitPrologue();
  const Loop* aligned = nullptr;
  for (size_t i = 0; i < order.size(); ++i) {
    const Block* block = order[i];
    nextBlock_ = i + 1 < order.size() ? order[i + 1] : nullptr;
    if (options_.isOptimized && block->loop != aligned && isInLoopWorthAligning(block)) {
      constexpr uint32_t kFetchBytes = 32;
      align(asmjit::AlignMode::kCode, kFetchBytes);
      aligned = block->loop;
    }
    emitBlock(block);
  }
  bind(unwind_);
  if (!allocation_.calls.empty()) emitEpilogue(true);
  nextBlock_ = nullptr;
  for (size_t i = 0; i < outOfLine_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    const OutOfLine piece = std::move(outOfLine_[i]);
    node_ = piece.node;
    sites_.beginPosition(node_->origin, offset());
    bind(piece.label);
    piece.write();
  }
  int3();
  sites_.finish(offset());
  code_.instructionBytes = offset();
  emitPools();
  for (const auto& [at, label] : addresses_)
    code_.addresses.push_back({at, static_cast<uint32_t>(code()->labelOffset(label))});
  VM_CHECK(!code()->hasUnresolvedLinks());
  code_.bytes.assign(bufferData(), bufferData() + offset());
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
