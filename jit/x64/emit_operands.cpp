// Values as operands of instructions, and moves between their locations.
#include "jit/codegen/parallel_moves.h"
#include "jit/ir/vectors.h"
#include "jit/x64/emitter.h"

namespace jit {
namespace {

x86::Mem stackSlot(Location location, Type type) {
  return x86::ptr(x86::rsp, location.index, isVector(type) ? bytesOf(type) : (isWide(type) ? 8 : 4));
}

}  // namespace

x86::Gp Emitter::general(Location location, Type type) {
  VM_CHECK(location.isRegister() && !isXmm(location));
  return isWide(type) ? x86::Gp(x86::gpq(location.index)) : x86::Gp(x86::gpd(location.index));
}

Operand Emitter::registerOperand(Location location, Type type) {
  if (!isXmm(location)) return general(location, type);
  if (type == Type::V512) return x86::zmm(location.index - kFirstXmm);
  if (type == Type::V256) return x86::ymm(location.index - kFirstXmm);
  return x86::xmm(location.index - kFirstXmm);
}

x86::Gp Emitter::temporary(size_t index) const {
  return x86::gpq(allocation_.stepOf(node_).temporaries[index]->pieces[0]->reg);
}

Operand Emitter::operand(size_t input) {
  const Node* value = node_->in(input);
  if (value->isFolded) return value->is(Op::VectorConst) ? pooledVector(value) : addressOf(value);
  if (value->isConst()) {
    if (isFloat(value->type)) return pooled(value->bits(), isWide(value->type) ? 8 : 4);
    if (value->type == Type::Ref && !value->isNull()) return gpOrScratch(value);
    if (value->bits() == static_cast<int32_t>(value->bits())) return Imm(value->bits());
    return pooled(value->bits(), 8);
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

// A rotation, unlike a shift, leaves its input and the flags alone. The bits that come round are zero.
void Emitter::decode(const x86::Gp& address, const x86::Gp& reference) {
  rorx(address, reference.r64(), 64 - gc::referenceShift);
}

// An x86 address scales a register by 8 at most, so a wide reference must be decoded first.
x86::Mem Emitter::inObject(const x86::Gp& reference, int32_t offset, uint32_t size, const x86::Gp& scratch) {
  if (gc::isNarrow()) return x86::ptr_abs(offset, reference.r64(), gc::kNarrowShift, size);
  decode(scratch, reference);
  return x86::ptr(scratch, offset, size);
}

x86::Mem Emitter::inObject(const x86::Gp& reference, const x86::Gp& index, int32_t offset, uint32_t size,
                           const x86::Gp& scratch) {
  if (gc::isNarrow()) return x86::ptr(index.r64(), reference.r64(), gc::kNarrowShift, offset, size);
  decode(scratch, reference);
  return x86::ptr(scratch, index.r64(), 0, offset, size);
}

x86::Mem Emitter::addressOf(const Node* access, const x86::Gp& scratch) {
  const Place& place = access->place();
  const Node* base = access->base();
  const Node* index = access->index();
  const Type moved = access->storesVector() ? storedVectorOf(access)->type : access->type;
  const uint32_t size = isVector(moved) ? bytesOf(moved) : 1U << sizeShiftOf(place.access);
  const int32_t offset = place.offset;
  if (base->isConst() && base->type == Type::I32 && index == nullptr) return x86::ptr_abs(base->bits() + offset, size);
  if (base->isNull() && index != nullptr && place.scale == 0)
    return x86::ptr(general(locationOf(index), Type::I64), offset, size);
  const x86::Gp start = gpOrScratch(base).r64();
  if (index == nullptr)
    return base->type == Type::Ref ? inObject(start, offset, size, scratch) : x86::ptr(start, offset, size);
  const x86::Gp step = general(locationOf(index), Type::I64);
  if (base->type != Type::Ref) return x86::ptr(start, step, place.scale, offset, size);
  if (place.scale == 0) return inObject(start, step, offset, size, scratch);
  decode(scratch, start);
  return x86::ptr(scratch, step, place.scale, offset, size);
}

x86::Mem Emitter::pooledWords(const std::vector<uint64_t>& words, uint32_t size) {
  auto [entry, isNew] = pool_.try_emplace({words.size(), words});
  if (isNew) entry->second = newLabel();
  return x86::ptr(entry->second, 0, size);
}

x86::Mem Emitter::pooledVector(const Node* constant) {
  std::vector<uint64_t> words(constant->inputCount);
  for (size_t i = 0; i < words.size(); ++i) words[i] = constant->in(i)->bits();
  return pooledWords(words, bytesOf(constant->type));
}

// Changes the flags.
void Emitter::loadConstant(Location to, const Node* constant) {
  const Type type = constant->type;
  if (to.isStack() && !(type == Type::Ref && !constant->isNull()) &&
      constant->bits() == static_cast<int32_t>(constant->bits())) {
    mov(stackSlot(to, type), constant->bits());
  } else if (to.isStack()) {
    loadConstant(Location::inRegister(kRax), constant);
    mov(stackSlot(to, type), general(Location::inRegister(kRax), type));
  } else if (isXmm(to)) {
    const x86::Xmm target = x86::xmm(to.index - kFirstXmm);
    if (constant->bits() == 0) {
      vxorps(target, target, target);
    } else {
      emit(isWide(type) ? Inst::kIdVmovsd : Inst::kIdVmovss, target, pooled(constant->bits(), isWide(type) ? 8 : 4));
    }
  } else if (constant->bits() == 0) {
    xor_(x86::gpd(to.index), x86::gpd(to.index));
  } else if (type == Type::Ref) {
    mov(x86::gpd(to.index), 0);
    code_.references.push_back({static_cast<uint32_t>(offset() - 4), static_cast<uint32_t>(constant->bits())});
  } else if (!isWide(type) || constant->bits() == static_cast<uint32_t>(constant->bits())) {
    mov(x86::gpd(to.index), static_cast<uint32_t>(constant->bits()));
  } else {
    mov(x86::gpq(to.index), constant->bits());
  }
}

void Emitter::move(Location to, Location from, Type type, const Node* constant) {
  if (to == from) return;
  if (from.kind == Location::Kind::Constant) return loadConstant(to, constant);
  if (to.isStack() && from.isStack()) {
    const Location scratch = Location::inRegister(isVector(type) ? kScratchXmm : unsigned{kRax});
    move(scratch, from, type);
    return move(to, scratch, type);
  }
  if (isVector(type)) type = std::max(type, Type::V128);  // a slot has room for that
  const Operand target = to.isStack() ? stackSlot(to, type) : registerOperand(to, type);
  const Operand source = from.isStack() ? stackSlot(from, type) : registerOperand(from, type);
  InstId instruction = Inst::kIdMov;
  if (isVector(type) || (isXmm(to) && isXmm(from))) {
    instruction = Inst::kIdVmovups;
  } else if (isXmm(to) || isXmm(from)) {
    instruction = isWide(type) ? Inst::kIdVmovq : Inst::kIdVmovd;
  }
  emit(instruction, target, source);
}

void Emitter::moveAll(std::span<const Move> moves) {
  if (moves.size() == 1) return move(moves[0].to, moves[0].from, moves[0].type, moves[0].constant);
  std::vector<Move>& pending = pendingMoves_;
  pending.assign(moves.begin(), moves.end());
  // The spare is a scratch register unless another move needs that, and else below the stack pointer, where signal
  // handlers write nothing.
  auto chooseSpare = [&](const Move& broken) {
    const bool needsRax =
        std::ranges::any_of(pending, [](const Move& each) { return each.to.isStack() && each.from.isStack(); });
    if (needsRax || isVector(broken.type) || broken.from.isStack()) return Location::onStack(-kMostVectorBytes);
    return Location::inRegister(isXmm(broken.from) ? kScratchXmm : unsigned{kRax});
  };
  sequenceMoves(
      pending, [this](const Move& each) { move(each.to, each.from, each.type, each.constant); }, chooseSpare);
}

void Emitter::emitPools() {
  for (auto entry = pool_.rbegin(); entry != pool_.rend(); ++entry) {
    const std::vector<uint64_t>& words = entry->first.second;
    align(asmjit::AlignMode::kZero, words.size() * sizeof(uint64_t));
    bind(entry->second);
    embed(words.data(), words.size() * sizeof(uint64_t));
  }
}

}  // namespace jit
