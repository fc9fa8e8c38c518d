// Masks. In the IR and with AVX2 a mask is a vector. AVX-512 wants it in a mask register, so each instruction that
// takes one repeats the comparison that made it. The mask as a vector is then mostly unused, and is removed.
#include "jit/x64/vector_selector.h"

namespace jit {
namespace {

using namespace asmjit::x86::Inst;  // NOLINT(google-build-using-namespace): the names of instructions

// The immediate operands of the comparing instructions.
int predicateOf(Cond cond, Access lane) {
  // By Cond: Eq, Ne, Lt, Ge, Gt, Le, the four unsigned ones, OrderedLe, UnorderedGt, OrderedGe, UnorderedLt.
  static constexpr uint8_t kForIntegers[] = {0, 4, 1, 5, 6, 2, 1, 5, 6, 2};
  static constexpr uint8_t kForFloats[] = {0x00, 0x04, 0x11, 0x15, 0x1e, 0x1a, 0, 0, 0, 0, 0x12, 0x16, 0x1d, 0x19};
  return (isFloat(lane) ? kForFloats : kForIntegers)[static_cast<size_t>(cond)];
}

bool isUnsigned(Cond cond) { return cond >= Cond::Below && cond <= Cond::BelowEq; }

}  // namespace

Node* VectorSelector::foldedMask(InstId id, std::initializer_list<Node*> inputs, int immediate) {
  Node* node = makeMachine(id, Type::I64, inputs, kRegistersOnly, immediate);
  node->isFolded = true;
  node_->block->insertBefore(node_, node);
  return node;
}

Node* VectorSelector::compareIntoRegister(Cond cond, Access lane, Node* a, Node* b) {
  static constexpr InstructionRow kSigned = {kIdVpcmpb, kIdVpcmpw, kIdVpcmpd, kIdVpcmpq, kIdVcmpps, kIdVcmppd};
  static constexpr InstructionRow kUnsigned = {kIdVpcmpub, kIdVpcmpuw, kIdVpcmpud, kIdVpcmpuq};
  return foldedMask((isUnsigned(cond) ? kUnsigned : kSigned)[columnOf(lane)], {a, b}, predicateOf(cond, lane));
}

Node* VectorSelector::maskRegister(Access lane, Node* mask, bool isExact) {
  if (isExact && mask->type < Type::V128) return foldedMask(kIdKmovq, {maskToBits(lane, mask)});
  // A mask register is the same for lanes of any size, so a change of size is looked through.
  for (auto found = replaced_.find(mask); found != replaced_.end(); found = replaced_.find(found->second->in(0))) {
    const Node* producer = found->second;
    // Narrow vectors leave undefined bits in the register, just above those that count.
    if (isExact && producer->type < Type::V128) break;
    if (producer->is(Op::BitsToMask)) return foldedMask(kIdKmovq, {producer->in(0)});
    if (producer->is(Op::CompareLanes) && lanesIn(producer->type, producer->lanes().lane) == lanesIn(mask->type, lane))
      return compareIntoRegister(producer->laneTest().cond, producer->lanes().lane, producer->in(0), producer->in(1));
    if (!producer->is(Op::ConvertLanes) || isFloat(producer->lanes().lane) ||
        producer->laneConversion().from != integerLaneLike(producer->laneConversion().from))
      break;
  }
  static constexpr InstId kFromSigns[] = {kIdVpmovb2m, kIdVpmovw2m, kIdVpmovd2m, kIdVpmovq2m};
  return foldedMask(kFromSigns[sizeShiftOf(lane)], {mask});
}

Node* VectorSelector::fromMaskRegister(Type type, Access lane, Node* producer) {
  static constexpr InstId kToLanes[] = {kIdVpmovm2b, kIdVpmovm2w, kIdVpmovm2d, kIdVpmovm2q};
  return machine(kToLanes[sizeShiftOf(lane)], type, {producer}, kReadsMask);
}

// For integers AVX2 has only "equal" and "greater", and the latter only with signs.
Node* VectorSelector::compare(Cond cond, Access lane, Node* a, Node* b) {
  const Type type = a->type;
  const bool hasInstruction = isFloat(lane) || (isPositive(cond) && !isUnsigned(cond));
  if (type == Type::V512 || (hasAvx512_ && !hasInstruction))
    return fromMaskRegister(type, lane, compareIntoRegister(cond, lane, a, b));
  if (isFloat(lane))
    return machine(lane == Access::F32 ? kIdVcmpps : kIdVcmppd, type, {a, b}, kHasImmediate | kReadsMemory,
                   predicateOf(cond, lane));
  if (!isPositive(cond)) return invert(compare(negate(cond), lane, a, b));
  if (isUnsigned(cond)) {
    Node* sign = splat(type, lane, static_cast<int64_t>(uint64_t{1} << (bitsOf(lane) - 1)));
    return compare(cond == Cond::Below ? Cond::Lt : Cond::Gt, lane, bitwise(LaneOp::Xor, a, sign),
                   bitwise(LaneOp::Xor, b, sign));
  }
  static constexpr InstId kEqual[] = {kIdVpcmpeqb, kIdVpcmpeqw, kIdVpcmpeqd, kIdVpcmpeqq};
  static constexpr InstId kGreater[] = {kIdVpcmpgtb, kIdVpcmpgtw, kIdVpcmpgtd, kIdVpcmpgtq};
  if (cond == Cond::Eq) return machine(kEqual[sizeShiftOf(lane)], type, {a, b}, kReadsMemory | kCommutes);
  return cond == Cond::Gt ? binary(kGreater[sizeShiftOf(lane)], a, b) : binary(kGreater[sizeShiftOf(lane)], b, a);
}

Node* VectorSelector::blend(Access lane, Node* mask, Node* ifTrue, Node* ifFalse) {
  static constexpr InstId kBlends[] = {kIdVpblendmb, kIdVpblendmw, kIdVpblendmd, kIdVpblendmq};
  if (!hasAvx512_) return machine(kIdVpblendvb, mask->type, {ifFalse, ifTrue, mask});
  return machine(kBlends[sizeShiftOf(lane)], mask->type, {ifFalse, ifTrue, maskRegister(lane, mask)},
                 kMasked | kReadsMemory);
}

Node* VectorSelector::maskToBits(Access lane, Node* mask) {
  Node* bits = nullptr;
  if (hasAvx512_) {
    bits = machine(kIdKmovq, Type::I64, {maskRegister(lane, mask)}, kReadsMask);
  } else {
    static constexpr InstId kSigns[] = {kIdVpmovmskb, kIdVpmovmskb, kIdVmovmskps, kIdVmovmskpd};
    constexpr int32_t kEvenBits = 0x55555555;
    bits = machine(kSigns[sizeShiftOf(lane)], Type::I32, {mask});
    if (lane == Access::I16) bits = machine(kIdPext, Type::I32, {bits, graph_.i32(kEvenBits)});
    bits = place(graph_.make(Op::Extend, Type::I64, {bits}));
    bits->extension().from = Access::U32;
  }
  // Only a comparison of whole registers is certain to leave no other bits.
  const auto found = replaced_.find(mask);
  const bool isClean = !hasAvx512_ || (found != replaced_.end() && found->second->is(Op::CompareLanes));
  if (isClean && mask->type >= Type::V128) return bits;
  return scalar(Op::And, Type::I64, {bits, graph_.i64(lowBits(lanesIn(mask->type, lane)))});
}

// Without AVX-512, each lane gets a copy of the bits, and tests its own.
Node* VectorSelector::bitsToMask(Type type, Access lane, Node* bits) {
  if (hasAvx512_) return fromMaskRegister(type, lane, foldedMask(kIdKmovq, {bits}));
  lane = integerLaneLike(lane);
  if (lane != Access::I64) bits = scalar(Op::Convert, Type::I32, {bits});
  Node* copies = lane == Access::I8 ? machine(kIdVpshufb, type,
                                              {broadcast(std::max(type, Type::V32), Access::I32, bits),
                                               constant(type, lane, [=](int i) { return i / bitsOf(lane); })})
                                    : broadcast(type, lane, bits);
  Node* ownBits = constant(type, lane, [=](int i) { return int64_t{1} << i % bitsOf(lane); });
  return compare(Cond::Eq, lane, bitwise(LaneOp::And, copies, ownBits), ownBits);
}

// The instructions access at least 16 bytes, so a narrower mask must rule the rest of those out.
Node* VectorSelector::maskForAccess(Access lane, Node* mask) {
  if (hasAvx512_) return maskRegister(lane, mask, true);
  if (mask->type >= Type::V128) return mask;
  const int bytes = bytesOf(mask->type);
  return bitwise(LaneOp::And, resize(Type::V128, mask),
                 constant(Type::V128, Access::I8, [=](int i) { return i < bytes ? -1 : 0; }));
}

}  // namespace jit
