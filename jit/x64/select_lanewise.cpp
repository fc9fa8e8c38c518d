// Arithmetic on the lanes of vectors: a table of the operations that are one instruction, and sequences for the rest.
#include "jit/x64/vector_selector.h"

namespace jit {
namespace {

using namespace asmjit::x86::Inst;  // NOLINT(google-build-using-namespace): the names of instructions

struct Entry {
  LaneOp op;
  bool commutes;
  InstructionRow withAvx2;
  InstructionRow addedByAvx512{};
};

// clang-format off
constexpr Entry kEntries[] = {
    {LaneOp::Add, true, {kIdVpaddb, kIdVpaddw, kIdVpaddd, kIdVpaddq, kIdVaddps, kIdVaddpd}},
    {LaneOp::Sub, false, {kIdVpsubb, kIdVpsubw, kIdVpsubd, kIdVpsubq, kIdVsubps, kIdVsubpd}},
    {LaneOp::Mul, true, {0, kIdVpmullw, kIdVpmulld, 0, kIdVmulps, kIdVmulpd}, {0, 0, 0, kIdVpmullq}},
    {LaneOp::Div, false, {0, 0, 0, 0, kIdVdivps, kIdVdivpd}},
    {LaneOp::And, true, {kIdVandps, kIdVandps, kIdVandps, kIdVandps, kIdVandps, kIdVandps}},
    {LaneOp::Or, true, {kIdVorps, kIdVorps, kIdVorps, kIdVorps, kIdVorps, kIdVorps}},
    {LaneOp::Xor, true, {kIdVxorps, kIdVxorps, kIdVxorps, kIdVxorps, kIdVxorps, kIdVxorps}},
    {LaneOp::Min, true, {kIdVpminsb, kIdVpminsw, kIdVpminsd}, {0, 0, 0, kIdVpminsq}},
    {LaneOp::Max, true, {kIdVpmaxsb, kIdVpmaxsw, kIdVpmaxsd}, {0, 0, 0, kIdVpmaxsq}},
    {LaneOp::MinUnsigned, true, {kIdVpminub, kIdVpminuw, kIdVpminud}, {0, 0, 0, kIdVpminuq}},
    {LaneOp::MaxUnsigned, true, {kIdVpmaxub, kIdVpmaxuw, kIdVpmaxud}, {0, 0, 0, kIdVpmaxuq}},
    {LaneOp::AddSaturating, true, {kIdVpaddsb, kIdVpaddsw}},
    {LaneOp::SubSaturating, false, {kIdVpsubsb, kIdVpsubsw}},
    {LaneOp::AddSaturatingUnsigned, true, {kIdVpaddusb, kIdVpaddusw}},
    {LaneOp::SubSaturatingUnsigned, false, {kIdVpsubusb, kIdVpsubusw}},
    // These four take a distance for each lane.
    {LaneOp::Shl, false, {0, 0, kIdVpsllvd, kIdVpsllvq}, {0, kIdVpsllvw}},
    {LaneOp::Sar, false, {0, 0, kIdVpsravd}, {0, kIdVpsravw, 0, kIdVpsravq}},
    {LaneOp::Shr, false, {0, 0, kIdVpsrlvd, kIdVpsrlvq}, {0, kIdVpsrlvw}},
    {LaneOp::Rol, false, {}, {0, 0, kIdVprolvd, kIdVprolvq}},
    {LaneOp::Abs, false, {kIdVpabsb, kIdVpabsw, kIdVpabsd}, {0, 0, 0, kIdVpabsq}},
    {LaneOp::Sqrt, false, {0, 0, 0, 0, kIdVsqrtps, kIdVsqrtpd}},
    {LaneOp::LeadingZeros, false, {}, {0, 0, kIdVplzcntd, kIdVplzcntq}},
    {LaneOp::BitCount, false, {}, {kIdVpopcntb, kIdVpopcntw, kIdVpopcntd, kIdVpopcntq}},
    {LaneOp::Compress, false, {}, {kIdVpcompressb, kIdVpcompressw, kIdVpcompressd, kIdVpcompressq, kIdVcompressps, kIdVcompresspd}},
    {LaneOp::Expand, false, {}, {kIdVpexpandb, kIdVpexpandw, kIdVpexpandd, kIdVpexpandq, kIdVexpandps, kIdVexpandpd}},
};
// clang-format on

const Entry* entryOf(LaneOp op) {
  const Entry* found = std::ranges::find(kEntries, op, &Entry::op);
  return found != std::end(kEntries) ? found : nullptr;
}

asmjit::InstId instructionFor(LaneOp op, Access lane, bool hasAvx512) {
  const Entry* entry = entryOf(op);
  if (entry == nullptr) return kIdNone;
  const asmjit::InstId id = entry->withAvx2[columnOf(lane)];
  return id == kIdNone && hasAvx512 ? entry->addedByAvx512[columnOf(lane)] : id;
}

int64_t signOf(Access lane) { return static_cast<int64_t>(uint64_t{1} << (bitsOf(lane) - 1)); }

}  // namespace

bool hasLanewise(const VectorUnit& unit, LaneOp op, Access lane, bool shiftsByLane) {
  if (instructionFor(op, lane, unit.hasMasks) != kIdNone) return true;
  if (isShift(op))
    return !isFloat(lane) && (!shiftsByLane || instructionFor(LaneOp::Shr, lane, unit.hasMasks) != kIdNone);
  switch (op) {
    case LaneOp::Mul:
    case LaneOp::Min:
    case LaneOp::Max:
    case LaneOp::Neg:
    case LaneOp::Abs:
    case LaneOp::Permute:
      return true;
    case LaneOp::MinUnsigned:
    case LaneOp::MaxUnsigned:
    case LaneOp::TrailingZeros:
    case LaneOp::BitCount:
    case LaneOp::ByteSwap:
      return !isFloat(lane);
    case LaneOp::RoundToEven:
    case LaneOp::RoundDown:
    case LaneOp::RoundUp:
    case LaneOp::Fma:
      return isFloat(lane);
    default:
      return false;
  }
}

Node* VectorSelector::lanewise(LaneOp op, Access lane, Node* a, Node* b) {
  const Type type = a->type;
  if (op == LaneOp::Rol) return rotate(lane, a, b);
  if (isShift(op)) return shift(op, lane, a, b);
  if (const InstId id = instructionFor(op, lane, hasAvx512_)) {
    if (op >= LaneOp::Compress) return machine(id, type, {a, maskRegister(lane, b, true)}, kMasked | kZeroes);
    if (b == nullptr) return machine(id, type, {a}, kReadsMemory);
    return machine(id, type, {a, b}, kReadsMemory | (entryOf(op)->commutes ? kCommutes : 0));
  }
  switch (op) {
    case LaneOp::Mul:
      return multiply(lane, a, b);
    case LaneOp::Neg:
      return isFloat(lane) ? bitwise(LaneOp::Xor, a, splat(type, lane, signOf(lane)))
                           : lanewise(LaneOp::Sub, lane, splat(type, lane, 0), a);
    case LaneOp::Abs:
      return isFloat(lane) ? bitwise(LaneOp::And, a, splat(type, lane, ~signOf(lane)))
                           : extreme(LaneOp::Max, lane, a, lanewise(LaneOp::Neg, lane, a));
    case LaneOp::RoundToEven:
    case LaneOp::RoundDown:
    case LaneOp::RoundUp: {
      constexpr int kSuppressInexact = 8;
      const InstId id = lane == Access::F32 ? (hasAvx512_ ? kIdVrndscaleps : kIdVroundps)
                                            : (hasAvx512_ ? kIdVrndscalepd : kIdVroundpd);
      return withImmediate(id, a, (static_cast<int>(op) - static_cast<int>(LaneOp::RoundToEven)) | kSuppressInexact);
    }
    case LaneOp::TrailingZeros:  // they are the ones of ~a & (a - 1)
      return lanewise(LaneOp::BitCount, lane,
                      binary(kIdVandnps, a, lanewise(LaneOp::Add, lane, a, splat(type, lane, -1))));
    case LaneOp::BitCount:
      return countBits(lane, a);
    case LaneOp::ByteSwap:
      return binary(kIdVpshufb, a, constant(type, Access::I8, [=](int i) { return i ^ (sizeOf(lane) - 1); }));
    case LaneOp::Permute:
      return permute(lane, a, b);
    default:
      return extreme(op, lane, a, b);
  }
}

// Bytes are multiplied as shorts, the even and the odd ones apart. Longs are multiplied by halves.
Node* VectorSelector::multiply(Access lane, Node* a, Node* b) {
  if (lane == Access::I8) {
    Node* evenBytes = splat(a->type, Access::I16, UINT8_MAX);
    Node* odd = binary(kIdVpmullw, shift(LaneOp::Shr, Access::I16, a, bitsOf(lane)), binary(kIdVandnps, evenBytes, b));
    return bitwise(LaneOp::Or, bitwise(LaneOp::And, binary(kIdVpmullw, a, b), evenBytes), odd);
  }
  constexpr int kHalf = 32;
  Node* crossed = lanewise(LaneOp::Add, lane, binary(kIdVpmuludq, shift(LaneOp::Shr, lane, a, kHalf), b),
                           binary(kIdVpmuludq, a, shift(LaneOp::Shr, lane, b, kHalf)));
  return lanewise(LaneOp::Add, lane, binary(kIdVpmuludq, a, b), shift(LaneOp::Shl, lane, crossed, kHalf));
}

Node* VectorSelector::shift(LaneOp op, Access lane, Node* a, Node* distance) {
  if (op == LaneOp::Sar && (lane == Access::I8 || (lane == Access::I64 && !hasAvx512_))) {
    // After a logical shift, flipping the sign bit and subtracting it extends the sign.
    Node* sign = shift(LaneOp::Shr, lane, splat(a->type, lane, signOf(lane)), distance);
    return lanewise(LaneOp::Sub, lane, bitwise(LaneOp::Xor, shift(LaneOp::Shr, lane, a, distance), sign), sign);
  }
  if (isVector(distance->type)) return binary(instructionFor(op, lane, hasAvx512_), a, distance);
  if (lane == Access::I8) {  // as shorts, and then without the bits that have crossed into the next byte
    Node* kept = scalar(op == LaneOp::Shl ? Op::Shl : Op::Shr, Type::I32, {graph_.i32(UINT8_MAX), distance});
    return bitwise(LaneOp::And, shift(op, Access::I16, a, distance), broadcast(a->type, lane, kept));
  }
  static constexpr InstructionRow kUniform[] = {
      {0, kIdVpsllw, kIdVpslld, kIdVpsllq}, {0, kIdVpsraw, kIdVpsrad, kIdVpsraq}, {0, kIdVpsrlw, kIdVpsrld, kIdVpsrlq}};
  const InstId id = kUniform[static_cast<size_t>(op) - static_cast<size_t>(LaneOp::Shl)][columnOf(lane)];
  if (distance->isConst()) return withImmediate(id, a, static_cast<int>(distance->bits()));
  return machine(id, a->type, {a, machine(kIdVmovd, Type::V128, {distance})});
}

Node* VectorSelector::rotate(Access lane, Node* a, Node* distance) {
  const bool isByLane = isVector(distance->type);
  if (const InstId id = instructionFor(LaneOp::Rol, lane, hasAvx512_))
    return binary(id, a,
                  isByLane ? distance
                           : broadcast(a->type, lane,
                                       lane == Access::I64 ? scalar(Op::Convert, Type::I64, {distance}) : distance));
  const int last = bitsOf(lane) - 1;
  Node* back = isByLane ? bitwise(LaneOp::And, lanewise(LaneOp::Neg, lane, distance), splat(a->type, lane, last))
                        : scalar(Op::And, Type::I32, {scalar(Op::Neg, Type::I32, {distance}), graph_.i32(last)});
  return bitwise(LaneOp::Or, shift(LaneOp::Shl, lane, a, distance), shift(LaneOp::Shr, lane, a, back));
}

// Given a NaN or two zeros, the instructions for floats yield their second operand. So they are run in both orders. The
// union of the two results' bits is a NaN if either is, and -0 for unlike zeros. For the maximum, subtracting the bits
// that differ makes that +0, and changes no other result.
Node* VectorSelector::extreme(LaneOp op, Access lane, Node* a, Node* b) {
  const bool isMin = op == LaneOp::Min || op == LaneOp::MinUnsigned;
  if (!isFloat(lane)) {
    Node* isAbove = compare(op >= LaneOp::MinUnsigned ? Cond::Above : Cond::Gt, lane, a, b);
    return isMin ? blend(lane, isAbove, b, a) : blend(lane, isAbove, a, b);
  }
  const InstId id = lane == Access::F32 ? (isMin ? kIdVminps : kIdVmaxps) : (isMin ? kIdVminpd : kIdVmaxpd);
  Node* first = binary(id, a, b);
  Node* second = binary(id, b, a);
  Node* either = bitwise(LaneOp::Or, first, second);
  return isMin ? either : lanewise(LaneOp::Sub, lane, either, bitwise(LaneOp::Xor, first, second));
}

// Looks each half of a byte up in a table, and adds up the bytes of a lane.
Node* VectorSelector::countBits(Access lane, Node* a) {
  constexpr int kNibble = 0xf;
  const Type type = a->type;
  Node* table =
      constant(std::max(type, Type::V128), Access::I8, [](int i) { return std::popcount<unsigned>(i & kNibble); });
  auto lookUp = [&](Node* nibbles) { return machine(kIdVpshufb, type, {table, nibbles}); };
  Node* counts = lanewise(LaneOp::Add, Access::I8, lookUp(bitwise(LaneOp::And, a, splat(type, Access::I8, kNibble))),
                          lookUp(shift(LaneOp::Shr, Access::I8, a, 4)));
  if (lane == Access::I64) return binary(kIdVpsadbw, counts, splat(type, lane, 0));
  if (lane != Access::I8) counts = binary(kIdVpmaddubsw, counts, splat(type, Access::I8, 1));
  return lane == Access::I32 ? binary(kIdVpmaddwd, counts, splat(type, Access::I16, 1)) : counts;
}

Node* VectorSelector::permute(Access lane, Node* a, Node* indexes) {
  static constexpr InstId kPermutes[] = {kIdVpermb, kIdVpermw, kIdVpermd, kIdVpermq};
  const Type type = a->type;
  lane = integerLaneLike(lane);
  if (type > Type::V128 && (hasAvx512_ || lane == Access::I32)) return binary(kPermutes[sizeShiftOf(lane)], indexes, a);
  if (lane == Access::I32) return binary(kIdVpermilps, a, indexes);
  if (lane != Access::I8) {  // as pairs of lanes of half the size: index i becomes 2i and 2i + 1
    const Access half = integerLaneOfSize(sizeOf(lane) / 2);
    Node* twice =
        bitwise(LaneOp::Or, shift(LaneOp::Shl, lane, indexes, 1), shift(LaneOp::Shl, lane, indexes, bitsOf(half) + 1));
    return permute(half, a, bitwise(LaneOp::Or, twice, splat(type, lane, int64_t{1} << bitsOf(half))));
  }
  if (type <= Type::V128) return binary(kIdVpshufb, a, indexes);
  // AVX2 shuffles bytes only within each half of a vector, so each half in turn is copied to both.
  constexpr int kBothHigh = 0x11;
  auto fromHalf = [&](int choice) {
    return binary(kIdVpshufb, machine(kIdVperm2i128, type, {a, a}, kHasImmediate, choice), indexes);
  };
  return blend(lane, compare(Cond::Gt, lane, indexes, splat(type, lane, bytesOf(Type::V128) - 1)), fromHalf(kBothHigh),
               fromHalf(0));
}

}  // namespace jit
