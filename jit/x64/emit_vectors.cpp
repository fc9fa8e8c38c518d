// Vector instructions. Instruction selection has left one node for each, so little is decided here.
#include "jit/ir/vectors.h"
#include "jit/x64/emitter.h"
#include "jit/x64/vector_forms.h"

namespace jit {

void Emitter::emitMaskRegister(const Node* producer) {
  auto input = [&](size_t index) {
    return registerOperand(locationOf(producer->in(index)), producer->in(index)->type);
  };
  const Instruction& instruction = producer->instruction();
  producer->inputCount == 1 ? emit(instruction.id, x86::k1, input(0))
                            : emit(instruction.id, x86::k1, input(0), input(1), Imm(instruction.immediate));
}

void Emitter::emitMachine() {
  const Instruction& instruction = node_->instruction();
  const bool usesMask = hasForm(node_, kMasked | kReadsMask);
  if (usesMask) emitMaskRegister(node_->lastInput());
  const size_t first = hasForm(node_, kAccumulates) ? 1 : 0;
  const size_t end = node_->inputCount - (usesMask ? 1 : 0);
  Location target = result();
  if (hasForm(node_, kAccumulates) && locationOf(node_->in(0)) != target) {
    for (size_t i = first; i < end; ++i) {
      if (!node_->in(i)->isFolded && locationOf(node_->in(i)) == result()) target = Location::inRegister(kScratchXmm);
    }
    move(target, locationOf(node_->in(0)), node_->type);
  }
  std::array<Operand, asmjit::Globals::kMaxOpCount> operands{registerOperand(target, node_->type)};
  size_t count = 1;
  for (size_t i = first; i < end; ++i) operands[count++] = operand(i);
  if (hasForm(node_, kReadsMask)) operands[count++] = x86::k1;
  if (hasForm(node_, kHasImmediate)) operands[count++] = Imm(instruction.immediate);
  if (hasForm(node_, kMasked)) k(x86::k1);
  if (hasForm(node_, kZeroes)) z();
  emitOpArray(instruction.id, operands.data(), count);
  move(result(), target, node_->type);
}

static asmjit::InstId moveOf(Type vector) {
  if (vector >= Type::V128) return Inst::kIdVmovups;
  return vector == Type::V64 ? Inst::kIdVmovq : Inst::kIdVmovd;
}

void Emitter::emitVectorConstant() {
  if (std::all_of(node_->inputs, node_->inputs + node_->inputCount,
                  [](const Node* word) { return word->isConst(0); })) {
    vxorps(outXmm(), outXmm(), outXmm());
    return;
  }
  const Type type = std::max(node_->type, Type::V64);
  x86::Mem source = pooledVector(node_);
  source.setSize(bytesOf(type));
  emit(moveOf(type), registerOperand(result(), type), source);
}

void Emitter::emitVectorAccess() {
  const bool isLoad = node_->is(Op::VectorLoad);
  const Type type = isLoad ? node_->type : node_->lastInput()->type;
  const Operand vector = registerOperand(isLoad ? result() : locationOf(node_->lastInput()), type);
  const x86::Mem memory = addressOf(node_);
  recordFault();
  if (type == Type::V16) {
    isLoad ? emit(Inst::kIdVpbroadcastw, vector, memory) : emit(Inst::kIdVpextrw, memory, vector, Imm(0));
  } else {
    isLoad ? emit(moveOf(type), vector, memory) : emit(moveOf(type), memory, vector);
  }
}

void Emitter::emitMaskedAccess() {
  const bool isLoad = node_->is(Op::MaskedLoad);
  const Node* mask = node_->lastInput();
  const Type type = std::max(isLoad ? node_->type : storedVectorOf(node_)->type, Type::V128);
  const Operand vector = registerOperand(isLoad ? result() : locationOf(storedVectorOf(node_)), type);
  if (mask->isFolded) emitMaskRegister(mask);
  x86::Mem memory = addressOf(node_);
  memory.setSize(bytesOf(type));
  recordFault();
  const unsigned shift = sizeShiftOf(node_->place().access);
  if (mask->isFolded) {
    static constexpr InstId kMoves[] = {Inst::kIdVmovdqu8, Inst::kIdVmovdqu16, Inst::kIdVmovdqu32, Inst::kIdVmovdqu64};
    isLoad ? k(x86::k1).z().emit(kMoves[shift], vector, memory) : k(x86::k1).emit(kMoves[shift], memory, vector);
  } else {
    // A mask for longs is also one for pairs of ints.
    const Operand lanes = registerOperand(locationOf(mask), type);
    isLoad ? emit(Inst::kIdVpmaskmovd, vector, lanes, memory) : emit(Inst::kIdVpmaskmovd, memory, lanes, vector);
  }
}

// The instruction takes a mask, which it clears.
void Emitter::emitGather() {
  const Place& place = node_->place();
  const InstId instruction = sizeOf(place.access) == sizeof(int64_t) ? Inst::kIdVpgatherdq : Inst::kIdVpgatherdd;
  x86::Gp base = gp(0).r64();
  if (node_->base()->type == Type::Ref) decode(x86::rax, std::exchange(base, x86::rax));
  const Operand indexes = registerOperand(locationOf(node_->in(1)), node_->in(1)->type);
  const x86::Mem elements = x86::ptr(base, indexes.as<x86::Vec>(), place.scale, place.offset);
  const Operand target = registerOperand(result(), node_->type);
  vxorps(outXmm(), outXmm(), outXmm());
  if (node_->type == Type::V512) {
    kxnorw(x86::k1, x86::k0, x86::k0);
    k(x86::k1).emit(instruction, target, elements);
  } else {
    const Operand all = registerOperand(Location::inRegister(kScratchXmm), node_->type);
    emit(Inst::kIdVpcmpeqd, all, all, all);
    emit(instruction, target, elements, all);
  }
}

}  // namespace jit
