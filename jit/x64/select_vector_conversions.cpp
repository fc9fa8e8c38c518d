// Conversions of lanes, with the results of Java's casts.
#include <cmath>

#include "jit/x64/vector_selector.h"

namespace jit {

using namespace asmjit::x86::Inst;  // NOLINT(google-build-using-namespace): the names of instructions

Node* VectorSelector::convertWith(InstId id, Access from, Access to, Node* vector) {
  const Type type = vectorOfBytes(lanesIn(vector->type, from) * sizeOf(to));
  return machine(id, type, {vector}, sizeOf(to) >= sizeOf(from) ? kReadsMemory : kRegistersOnly);
}

Node* VectorSelector::convert(Access from, Access to, Node* vector) {
  if (plainLane(from) == to) return vector;
  if (isFloat(from) && isFloat(to))
    return convertWith(to == Access::F64 ? kIdVcvtps2pd : kIdVcvtpd2ps, from, to, vector);
  if (isFloat(from)) {
    const Access whole = to == Access::I64 ? to : Access::I32;
    return convert(whole, to, truncate(from, whole, vector));
  }
  if (isFloat(to)) {
    const Access whole = typeOf(from) == Type::I64 ? Access::I64 : Access::I32;
    const InstId id = whole == Access::I32 ? (to == Access::F32 ? kIdVcvtdq2ps : kIdVcvtdq2pd)
                                           : (to == Access::F32 ? kIdVcvtqq2ps : kIdVcvtqq2pd);
    return convertWith(id, whole, to, convert(from, whole, vector));
  }
  if (sizeOf(to) < sizeOf(from)) return narrow(from, to, vector);
  // By the size of the source, then of the result.
  static constexpr InstId kSigned[3][4] = {
      {0, kIdVpmovsxbw, kIdVpmovsxbd, kIdVpmovsxbq}, {0, 0, kIdVpmovsxwd, kIdVpmovsxwq}, {0, 0, 0, kIdVpmovsxdq}};
  static constexpr InstId kUnsigned[3][4] = {
      {0, kIdVpmovzxbw, kIdVpmovzxbd, kIdVpmovzxbq}, {0, 0, kIdVpmovzxwd, kIdVpmovzxwq}, {0, 0, 0, kIdVpmovzxdq}};
  return convertWith((isUnsigned(from) ? kUnsigned : kSigned)[sizeShiftOf(from)][sizeShiftOf(to)], from, to, vector);
}

Node* VectorSelector::narrow(Access from, Access to, Node* vector) {
  static constexpr InstId kNarrowings[4][3] = {
      {}, {kIdVpmovwb}, {kIdVpmovdb, kIdVpmovdw}, {kIdVpmovqb, kIdVpmovqw, kIdVpmovqd}};
  if (hasAvx512_) return convertWith(kNarrowings[sizeShiftOf(from)][sizeShiftOf(to)], from, to, vector);
  // Each half of the vector shuffles the bytes that it keeps to where they belong, and clears the others.
  constexpr int kHalf = bytesOf(Type::V128);
  constexpr int kClear = 0x80;
  const int keptInHalf = kHalf * sizeOf(to) / sizeOf(from);
  const Type result = vectorOfBytes(lanesIn(vector->type, from) * sizeOf(to));
  Node* shuffled =
      binary(kIdVpshufb, vector, constant(vector->type, Access::I8, [=](int i) {
               const int kept = i % kHalf - i / kHalf * keptInHalf;
               return kept < 0 || kept >= keptInHalf ? kClear : kept / sizeOf(to) * sizeOf(from) + kept % sizeOf(to);
             }));
  if (vector->type <= Type::V128) return resize(result, shuffled);
  return bitwise(LaneOp::Or, resize(result, shuffled), machine(kIdVextracti128, result, {shuffled}, kHasImmediate, 1));
}

// The instructions give the least integer for whatever is out of range. Its complement is the greatest, which Java
// wants for large numbers, and for NaN it wants zero.
Node* VectorSelector::truncate(Access from, Access to, Node* vector) {
  const InstId id = to == Access::I32 ? (from == Access::F32 ? kIdVcvttps2dq : kIdVcvttpd2dq)
                                      : (from == Access::F32 ? kIdVcvttps2qq : kIdVcvttpd2qq);
  const double limit = std::ldexp(1.0, bitsOf(to) - 1);
  Node* limits =
      splat(vector->type, from,
            from == Access::F32 ? std::bit_cast<int32_t>(static_cast<float>(limit)) : std::bit_cast<int64_t>(limit));
  auto where = [&](Cond cond, Node* other) {
    return convert(integerLaneLike(from), to, compare(cond, from, vector, other));
  };
  Node* saturated = bitwise(LaneOp::Xor, convertWith(id, from, to, vector), where(Cond::OrderedGe, limits));
  return bitwise(LaneOp::And, saturated, where(Cond::Eq, vector));
}

}  // namespace jit
