#include "jit/passes/linear.h"

namespace jit {
namespace {

int64_t multiplyAdd(int64_t sum, int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

bool isSmall(int64_t factor) { return -kLargestLongScale <= factor && factor <= kLargestLongScale; }

std::optional<Linear> linearOfOperation(Node* value, const Loop& loop, std::vector<Linear>* mustFit, int depth) {
  const bool isSum = value->is(Op::Add) || value->is(Op::Sub);
  const bool isProduct = (value->is(Op::Mul) || value->is(Op::Shl)) && value->in(1)->isConst();
  if (depth == 0 || !(isSum || isProduct || value->is(Op::Convert) || value->is(Op::Neg))) return std::nullopt;
  const std::optional<Linear> a = linearOf(value->in(0), loop, mustFit, depth - 1);
  if (!a) return std::nullopt;
  if (isSum) {
    const std::optional<Linear> b = linearOf(value->in(1), loop, mustFit, depth - 1);
    return b ? std::optional(a->plus(*b, value->is(Op::Add) ? 1 : -1)) : std::nullopt;
  }
  if (value->is(Op::Neg)) return a->times(-1);
  if (isProduct) {
    const int64_t operand = value->in(1)->bits();
    const int64_t factor =
        value->is(Op::Mul) ? operand : lowBits(static_cast<int>(operand & (value->type == Type::I64 ? 63 : 31)));
    return isSmall(factor) ? std::optional(a->times(value->is(Op::Mul) ? factor : factor + 1)) : std::nullopt;
  }
  if (value->type == Type::I32) return a;
  if (mustFit == nullptr) return std::nullopt;
  mustFit->push_back(*a);
  return a;
}

}  // namespace

Linear Linear::plus(const Linear& other, int64_t factor) const {
  Linear sum{multiplyAdd(constant, other.constant, factor), multiplyAdd(step, other.step, factor), terms};
  for (const auto& [id, term] : other.terms) {
    Term& total = sum.terms[id];
    total = {term.value, multiplyAdd(total.factor, term.factor, factor)};
    if (total.factor == 0) sum.terms.erase(id);
  }
  return sum;
}

Node* Linear::first(VectorBuilder& code) const {
  Node* sum = code.graph.i64(0);
  for (const auto& [id, term] : terms)
    sum = code.scalar(Op::Add, sum, code.scalar(Op::Mul, code.cast(Type::I64, term.value), term.factor));
  return code.scalar(Op::Add, sum, constant);
}

std::optional<int64_t> inductionStepOf(const Node* phi) {
  const Node* next = phi->in(1)->root();
  if (!isInteger(phi->type) || !next->is(Op::Add) || next->in(0)->root() != phi || !next->in(1)->isConst())
    return std::nullopt;
  return isSmall(next->in(1)->bits()) ? std::optional(next->in(1)->bits()) : std::nullopt;
}

std::optional<Linear> linearOf(Node* value, const Loop& loop, std::vector<Linear>* mustFit, int depth) {
  value = value->root();
  if (!isInteger(value->type)) return std::nullopt;
  if (value->isConst()) return Linear{value->bits()};
  if (!loop.defines(value)) return Linear{0, 0, {{value->id, {value, 1}}}};
  if (value->is(Op::Phi)) {
    const std::optional<int64_t> step = value->block == loop.header ? inductionStepOf(value) : std::nullopt;
    return step ? std::optional(linearOf(value->in(0), loop, mustFit)->plus({0, *step}, 1)) : std::nullopt;
  }
  std::optional<Linear> linear = linearOfOperation(value, loop, mustFit, depth);
  return linear && isSmall(linear->step) ? linear : std::nullopt;
}

}  // namespace jit
