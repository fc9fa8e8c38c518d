// Strength reduction of integer division by a constant, with the method of Granlund and Montgomery.
//
//   %q = div.i32 %x 7     =>     %q = ((long) %x * m >> 34) - (%x >> 31)
//
// For a divisor d and a width of w bits, let l = ceil(log2 d) and m = floor(2^(w-1+l) / d) + 1. Then m * x shifted
// right by w-1+l is the quotient rounded down, for every w-bit x. Adding one for a negative x rounds it towards zero,
// as Java requires, and is left out if x is known not to be negative. A remainder is x - q * d.
#include "jit/ir/facts.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

bool mayBeNegative(Graph& graph, Node* value, const Block* block) {
  if (value->type != Type::I32) return true;
  value = value->root();
  if (value->is(Op::Phi) && value->block->isLoopHeader()) {
    const std::optional<CountedLoop> counted = CountedLoop::of(*value->block->loop);
    if (counted && counted->counter == value && counted->step > 0 && !counted->mayOverflow()) value = value->in(0);
  }
  return Facts(graph.arena).rangeOf(value, block).low < 0;
}

Node* divideByPositive(Graph& graph, const Inserter& make, Node* x, bool mayBeNegative, uint64_t divisor) {
  const int width = x->type == Type::I64 ? 64 : 32;
  const auto log = static_cast<int>(std::bit_width(divisor - 1));
  Node* sign = mayBeNegative ? make(Op::Sar, x, graph.i32(width - 1)) : graph.constant(x->type, 0);
  if (std::has_single_bit(divisor))
    return make(Op::Sar, make(Op::Add, x, make(Op::Shr, sign, graph.i32(width - log))), graph.i32(log));
  __extension__ using Wide = unsigned __int128;
  Node* magic = graph.i64(static_cast<int64_t>((Wide{1} << (width - 1 + log)) / divisor + 1));
  // In 64 bits the multiplier has its top bit set and reads as 2^64 less, which adding x makes up for.
  if (width == 64)
    return make(Op::Sub, make(Op::Sar, make(Op::Add, make(Op::MulHigh, x, magic), x), graph.i32(log - 1)), sign);
  Node* product = make(Op::Mul, make(Op::Convert, Type::I64, {x}), magic);
  return make(Op::Sub, make(Op::Convert, Type::I32, {make(Op::Sar, product, graph.i32(31 + log))}), sign);
}

}  // namespace

// Whether a remainder by a power of two is zero does not depend on the sign, so a mask will do for that test.
static void maskRemainderIn(Graph& graph, Node* test) {
  const Node* remainder = test->in(0);
  if (test->cond() > Cond::Ne || !remainder->is(Op::Rem) || !isInteger(remainder->type) || !test->in(1)->isConst(0))
    return;
  const Node* divisor = remainder->in(1)->root();
  if (!divisor->isConst() || divisor->bits() <= 0 || !std::has_single_bit<uint64_t>(divisor->bits())) return;
  test->inputs[0] =
      Inserter(graph, test)(Op::And, remainder->in(0), graph.constant(remainder->type, divisor->bits() - 1));
}

void reduceDivisions(Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->hasCondition() && (!node->is(Op::Guard) || node->mayChangeOperand())) maskRemainderIn(graph, node);
    }
  }
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (!(node->is(Op::Div) || node->is(Op::Rem)) || !isInteger(node->type) || !node->in(1)->root()->isConst())
        continue;
      const int64_t divisor = node->in(1)->root()->bits();
      if ((divisor >= -1 && divisor <= 1) || divisor == (node->type == Type::I64 ? INT64_MIN : INT32_MIN)) continue;
      const Inserter make(graph, node);
      Node* x = node->in(0);
      Node* quotient = divideByPositive(graph, make, x, mayBeNegative(graph, x, block), std::abs(divisor));
      if (node->is(Op::Rem)) {
        graph.replace(node, make(Op::Sub, x, make(Op::Mul, quotient, graph.constant(node->type, std::abs(divisor)))));
      } else {
        graph.replace(node, divisor > 0 ? quotient : make(Op::Neg, node->type, {quotient}));
      }
    }
  }
}

}  // namespace jit
