// Values as operands of instructions, and moves between their locations.
#include "jit/x64/emitter.h"

namespace jit {
namespace {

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

void Emitter::emitPools() {
  for (auto entry = pool_.rbegin(); entry != pool_.rend(); ++entry) {
    const auto [isMask, bits] = entry->first;
    align(asmjit::AlignMode::kZero, isMask ? 32 : 8);
    bind(entry->second);
    embedUInt64(bits, isMask ? 4 : 1);
  }
}

}  // namespace jit
