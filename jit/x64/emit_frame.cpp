#include "jit/x64/emitter.h"

namespace jit {

namespace {

bool isWide(Type type) { return type == Type::I64 || type == Type::Ptr || type == Type::F64; }
x86::Mem stackSlot(Location location, Type type) {
  return x86::ptr(x86::rsp, location.index, type == Type::Vec ? 32 : (isWide(type) ? 8 : 4));
}

}  // namespace

x86::Gp Emitter::general(Location location, Type type) {
  VM_CHECK(location.isRegister() && !location.isXmm());
  return isWide(type) ? x86::Gp(x86::gpq(location.index)) : x86::Gp(x86::gpd(location.index));
}

Operand Emitter::registerOperand(Location location, Type type) {
  if (!location.isXmm()) return general(location, type);
  if (type == Type::Vec) return x86::ymm(location.index - kFirstXmm);
  return x86::xmm(location.index - kFirstXmm);
}

x86::Gp Emitter::temporary(size_t index) const {
  return x86::gpq(allocation_.stepOf(node_).temporaries[index]->pieces[0]->reg);
}

Operand Emitter::operand(size_t input) {
  const Node* value = node_->in(input);
  if (value->is(Op::Load) && value->has(kFolded)) return addressOf(value);
  if (value->isConst()) {
    if (isFloat(value->type)) return pooled(value->value, isWide(value->type) ? 8 : 4);
    if (value->type == Type::Ref && !value->isNull()) return gpOrScratch(value);
    if (value->value == static_cast<int32_t>(value->value)) return Imm(value->value);
    return pooled(value->value, 8);
  }
  const Location location = locationOf(value);
  return location.isRegister() ? registerOperand(location, value->type) : stackSlot(location, value->type);
}

x86::Gp Emitter::gpOrScratch(const Node* value) {
  const Location location = locationOf(value);
  if (location.isRegister()) return general(location, value->type);
  move(Location::inRegister(kRax), location, value->type, value);
  return general(Location::inRegister(kRax), value->type);
}

x86::Mem Emitter::addressOf(const Node* access) {
  const Node* base = access->in(0);
  const Node* index = access->index();
  const bool isVector = access->type == Type::Vec || access->lastInput()->type == Type::Vec;
  const uint32_t size = isVector ? 32 : 1U << sizeShiftOf(access->access);
  const auto offset = static_cast<int32_t>(access->value);
  if (base->isConst() && base->type == Type::I32 && index == nullptr) return x86::ptr_abs(base->value + offset, size);
  const x86::Gp start = gpOrScratch(base).r64();
  if (index == nullptr) return base->type == Type::Ref ? inObject(start, offset, size) : x86::ptr(start, offset, size);
  const x86::Gp step = general(locationOf(index), Type::I64);
  if (base->type != Type::Ref) return x86::ptr(start, step, access->scale, offset, size);
  if (access->scale == 0) return x86::ptr(step, start, gc::kReferenceShift, offset, size);
  rorx(x86::rax, start, 64 - gc::kReferenceShift);
  return x86::ptr(x86::rax, step, access->scale, offset, size);
}

x86::Mem Emitter::pooled(uint64_t bits, uint32_t size) {
  auto [entry, isNew] = pool_.try_emplace({false, bits});
  if (isNew) entry->second = newLabel();
  return x86::ptr(entry->second, 0, size);
}

x86::Mem Emitter::pooledMask(uint64_t bits) {
  auto [entry, isNew] = pool_.try_emplace({true, bits});
  if (isNew) entry->second = newLabel();
  return x86::ptr(entry->second);
}

// Changes the flags.
void Emitter::loadConstant(Location to, const Node* constant) {
  const Type type = constant->type;
  if (to.isStack() && !(type == Type::Ref && !constant->isNull()) &&
      constant->value == static_cast<int32_t>(constant->value)) {
    mov(stackSlot(to, type), constant->value);
  } else if (to.isStack()) {
    loadConstant(Location::inRegister(kRax), constant);
    mov(stackSlot(to, type), general(Location::inRegister(kRax), type));
  } else if (to.isXmm()) {
    const x86::Xmm target = x86::xmm(to.index - kFirstXmm);
    if (constant->value == 0) {
      vxorps(target, target, target);
    } else {
      emit(isWide(type) ? Inst::kIdVmovsd : Inst::kIdVmovss, target, pooled(constant->value, isWide(type) ? 8 : 4));
    }
  } else if (constant->value == 0) {
    xor_(x86::gpd(to.index), x86::gpd(to.index));
  } else if (type == Type::Ref) {
    mov(x86::gpd(to.index), 0);
    code_.references.push_back({static_cast<uint32_t>(offset() - 4), static_cast<uint32_t>(constant->value)});
  } else if (!isWide(type) || constant->value == static_cast<uint32_t>(constant->value)) {
    mov(x86::gpd(to.index), static_cast<uint32_t>(constant->value));
  } else {
    mov(x86::gpq(to.index), constant->value);
  }
}

void Emitter::move(Location to, Location from, Type type, const Node* constant) {
  if (to == from) return;
  if (from.kind == Location::Kind::Constant) return loadConstant(to, constant);
  if (to.isStack() && from.isStack()) {
    const Location scratch = Location::inRegister(type == Type::Vec ? kScratchXmm : unsigned{kRax});
    move(scratch, from, type);
    return move(to, scratch, type);
  }
  const Operand target = to.isStack() ? stackSlot(to, type) : registerOperand(to, type);
  const Operand source = from.isStack() ? stackSlot(from, type) : registerOperand(from, type);
  InstId instruction = Inst::kIdMov;
  if (type == Type::Vec || (to.isXmm() && from.isXmm())) {
    instruction = Inst::kIdVmovups;
  } else if (to.isXmm() || from.isXmm()) {
    instruction = isWide(type) ? Inst::kIdVmovq : Inst::kIdVmovd;
  }
  emit(instruction, target, source);
}

void Emitter::moveAll(std::span<const Move> moves) {
  if (moves.size() == 1) return move(moves[0].to, moves[0].from, moves[0].type, moves[0].constant);
  std::vector<Move>& pending = pendingMoves_;
  pending.assign(moves.begin(), moves.end());
  std::erase_if(pending, [](const Move& each) { return each.from == each.to; });
  while (!pending.empty()) {
    const size_t before = pending.size();
    for (size_t i = pending.size(); i-- > 0;) {
      const Move each = pending[i];
      if (std::any_of(pending.begin(), pending.end(), [&](const Move& other) { return other.from == each.to; }))
        continue;
      move(each.to, each.from, each.type, each.constant);
      pending[i] = pending.back();
      pending.pop_back();
    }
    if (pending.size() < before) continue;
    // Only cycles are left. One value waits below the stack pointer, which signal handlers leave alone, or in rax.
    const Move broken = pending.back();
    const bool needsRax = std::any_of(pending.begin(), pending.end(),
                                      [](const Move& each) { return each.to.isStack() && each.from.isStack(); });
    const Location parked = needsRax || broken.type == Type::Vec || broken.from.isStack()
                                ? Location::onStack(-32)
                                : Location::inRegister(broken.from.isXmm() ? kScratchXmm : unsigned{kRax});
    move(parked, broken.from, broken.type);
    for (Move& each : pending) {
      if (each.from == broken.from) each.from = parked;
    }
  }
}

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
    cmp(x86::rsp, threadField(offsetof(vm::Thread, pollLimit)));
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
        cmp(threadField(offsetof(vm::Thread, pollLimit)), 0);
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

void Emitter::emitPools() {
  for (auto entry = pool_.rbegin(); entry != pool_.rend(); ++entry) {
    const auto [isMask, bits] = entry->first;
    align(asmjit::AlignMode::kZero, isMask ? 32 : 8);
    bind(entry->second);
    embedUInt64(bits, isMask ? 4 : 1);
  }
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

void MachineCode::copyTo(uint8_t* start) const {
  std::memcpy(start, bytes.data(), bytes.size());
  const uint32_t base = vm::lowAddress(start);
  auto write = [&](uint32_t offset, uint32_t word) { std::memcpy(start + offset, &word, sizeof word); };
  for (const Patch& patch : calls) write(patch.offset, patch.value - (base + patch.offset + 4));
  for (const Patch& patch : addresses) write(patch.offset, base + patch.value);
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
