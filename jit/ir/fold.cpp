// Constant folding and algebraic simplification, one node at a time.
//
// Every rule obeys three laws. It keeps Java's exact result, NaNs and signed zeros included. It makes no new node but a
// constant. It either moves a constant to the right or replaces an input with an earlier one, so folding always ends.
#include "jit/ir/fold.h"

#include <cmath>
#include <limits>
#include <optional>

#include "jit/ir/views.h"

namespace jit {
namespace {

double realOf(Type type, int64_t bits) {
  return type == Type::F32 ? std::bit_cast<float>(static_cast<int32_t>(bits)) : std::bit_cast<double>(bits);
}

int64_t extend(Access access, int64_t value) {
  switch (access) {
    case Access::I8:
      return static_cast<int8_t>(value);
    case Access::U8:
      return static_cast<uint8_t>(value);
    case Access::I16:
      return static_cast<int16_t>(value);
    case Access::U16:
      return static_cast<uint16_t>(value);
    default:
      return static_cast<uint32_t>(value);
  }
}

template <typename Signed>
std::optional<int64_t> computeInteger(Op op, Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  const auto x = static_cast<Unsigned>(a);
  const auto y = static_cast<Unsigned>(b);
  const int count = static_cast<int>(y % (sizeof(Signed) * 8));
  switch (op) {
    case Op::Add:
      return x + y;
    case Op::Sub:
      return x - y;
    case Op::Mul:
      return x * y;
    case Op::Div:
      return b == 0 ? std::nullopt : std::optional<int64_t>(b == -1 ? static_cast<Signed>(0 - x) : a / b);
    case Op::Rem:
      return b == 0 ? std::nullopt : std::optional<int64_t>(b == -1 ? 0 : a % b);
    case Op::And:
      return x & y;
    case Op::Or:
      return x | y;
    case Op::Xor:
      return x ^ y;
    case Op::Shl:
      return x << count;
    case Op::Sar:
      return a >> count;
    case Op::Shr:
      return x >> count;
    case Op::Rol:
      return std::rotl(x, count);
    case Op::Min:
      return std::min(a, b);
    case Op::Max:
      return std::max(a, b);
    case Op::Neg:
      return 0 - x;
    case Op::Abs:
      return a < 0 ? 0 - x : x;
    case Op::LeadingZeros:
      return std::countl_zero(x);
    case Op::TrailingZeros:
      return std::countr_zero(x);
    case Op::BitCount:
      return std::popcount(x);
    case Op::Compare:
      return (a > b) - (a < b);
    default:
      return std::nullopt;
  }
}

// A float computed as a double and then rounded is exact for these operations.
std::optional<double> computeReal(Op op, double a, double b) {
  switch (op) {
    case Op::Add:
      return a + b;
    case Op::Sub:
      return a - b;
    case Op::Mul:
      return a * b;
    case Op::Div:
      return a / b;
    case Op::Neg:
      return -a;
    case Op::Sqrt:
      return std::sqrt(a);
    case Op::Convert:
      return a;
    default:
      return std::nullopt;
  }
}

Node* foldConstants(Graph& graph, Node* node) {
  const Type from = node->in(0)->type;
  const int64_t a = node->in(0)->bits();
  const int64_t b = node->lastInput()->bits();
  if (node->is(Op::Bitcast)) return graph.constant(node->type, a);
  if (node->is(Op::Extend)) return graph.constant(node->type, extend(node->extension().from, a));
  if (isInteger(from) && node->is(Op::Convert)) {
    if (node->type == Type::F32) return graph.f32(static_cast<float>(a));
    return node->type == Type::F64 ? graph.f64(static_cast<double>(a)) : graph.constant(node->type, a);
  }
  if (isInteger(from)) {
    const auto result =
        from == Type::I32 ? computeInteger<int32_t>(node->op, a, b) : computeInteger<int64_t>(node->op, a, b);
    return result ? graph.constant(node->type, *result) : node;
  }
  if (!isFloat(from) || !isFloat(node->type)) return node;
  const std::optional<double> result = computeReal(node->op, realOf(from, a), realOf(from, b));
  if (!result || std::isnan(*result)) return node;
  return node->type == Type::F32 ? graph.f32(static_cast<float>(*result)) : graph.f64(*result);
}

Node* rewrite(Graph& graph, Node* node, Op op, Node* a, Node* b) {
  node->become(op);
  node->inputs[0] = a;
  node->inputs[1] = b;
  return fold(graph, node);
}

Node* foldWithConstant(Graph& graph, Node* node, Node* a, int64_t k) {
  const Type type = node->type;
  const int64_t widthMask = type == Type::I64 ? 63 : 31;
  const bool associates =
      node->hasEffect(kCommutative) && a->op == node->op && a->in(1)->isConst() && !node->is(Op::MulHigh);
  if (associates) {
    const int64_t both = *computeInteger<int64_t>(node->op, a->in(1)->bits(), k);
    return rewrite(graph, node, node->op, a->in(0), graph.constant(type, both));
  }
  switch (node->op) {
    case Op::Add:
    case Op::Xor:
      return k == 0 ? a : node;
    case Op::Or:
      return k == 0 ? a : (k == -1 ? node->in(1) : node);
    case Op::And:
      return k == -1 ? a : (k == 0 ? node->in(1) : node);
    case Op::Sub:
      return rewrite(graph, node, Op::Add, a, graph.constant(type, static_cast<int64_t>(0 - static_cast<uint64_t>(k))));
    case Op::Mul:
      if (k == 0) return node->in(1);
      return k > 0 && std::has_single_bit<uint64_t>(k)
                 ? rewrite(graph, node, Op::Shl, a, graph.i32(std::countr_zero<uint64_t>(k)))
                 : node;
    case Op::Div:
      return k == 1 ? a : node;
    case Op::Rem:
      return k == 1 || k == -1 ? graph.constant(type, 0) : node;
    case Op::Shl:
    case Op::Sar:
    case Op::Shr:
    case Op::Rol:
      node->inputs[1] = graph.i32(static_cast<int32_t>(k & widthMask));
      return (k & widthMask) == 0 ? a : node;
    default:
      return node;
  }
}

Node* foldIntegerPair(Graph& graph, Node* node) {
  Node* a = node->in(0);
  Node* b = node->in(1);
  if (b->isConst()) return foldWithConstant(graph, node, a, b->bits());
  if (a == b && (node->is(Op::Sub) || node->is(Op::Xor))) return graph.constant(node->type, 0);
  if (a == b && (node->is(Op::And) || node->is(Op::Or) || node->is(Op::Min) || node->is(Op::Max))) return a;
  if (node->is(Op::Sub) && a->is(Op::Add) && (a->in(0) == b || a->in(1) == b)) return a->in(a->in(0) == b ? 1 : 0);
  const int64_t width = node->type == Type::I64 ? 64 : 32;
  const bool isShift = node->is(Op::Shl) || node->is(Op::Sar) || node->is(Op::Shr);
  if (isShift && b->is(Op::And) && b->in(1)->isConst(width - 1)) return rewrite(graph, node, node->op, a, b->in(0));
  if (node->is(Op::Or)) {
    if (a->is(Op::Shr)) std::swap(a, b);
    const bool rotates = a->is(Op::Shl) && b->is(Op::Shr) && a->in(0) == b->in(0) && a->in(1)->isConst() &&
                         b->in(1)->isConst(width - a->in(1)->bits());
    if (rotates) return rewrite(graph, node, Op::Rol, a->in(0), a->in(1));
  }
  return node;
}

// Division by a power of two is multiplication by its exact reciprocal.
Node* foldRealPair(Graph& graph, Node* node) {
  if (!node->is(Op::Div) || !node->in(1)->isConst()) return node;
  const double divisor = realOf(node->type, node->in(1)->bits());
  constexpr int kLargestExponent = 100;  // so that the reciprocal is a normal number, even as a float
  int exponent = 0;
  const bool isPowerOfTwo = std::abs(std::frexp(divisor, &exponent)) == 0.5;
  if (!isPowerOfTwo || std::abs(exponent) > kLargestExponent) return node;
  Node* reciprocal = node->type == Type::F32 ? graph.f32(static_cast<float>(1 / divisor)) : graph.f64(1 / divisor);
  return rewrite(graph, node, Op::Mul, node->in(0), reciprocal);
}

Node* foldLoad(Graph& graph, Node* node) {
  Node* base = node->in(0)->root();
  const Place& place = node->place();
  if (base->is(Op::Box) && place.offset == kBoxValueOffset && place.access == base->elements().access &&
      node->index() == nullptr)
    return as<Op::Box>(base).value();
  if (place.alias != Alias::Immutable || base->type != Type::Ref) return node;
  if (place.offset == kLengthOffset) return base->is(Op::NewArray) ? as<Op::NewArray>(base).length() : node;
  if (place.offset != kClassOffset) return node;
  if (node->in(0)->stamp.exact) return graph.classConstant(*node->in(0)->stamp.klass);
  return base->is(Op::NewArray) ? as<Op::NewArray>(base).type() : node;
}

Node* foldSelect(Node* node) {
  const Condition condition = simplify({node->cond(), node->in(0), node->in(1)});
  node->test().cond = condition.cond;
  node->inputs[0] = condition.a;
  node->inputs[1] = condition.b;
  if (node->in(2) == node->in(3)) return node->in(2);
  if (isTypeTest(condition.cond) || !condition.a->isConst() || !condition.b->isConst()) return node;
  return node->in(holdsFor(condition.cond, condition.a->type, condition.a->bits(), condition.b->bits()) ? 2 : 3);
}

bool canStandFor(const Node* a, const Node* b) {
  if (a->op != b->op || a->type != b->type || a->inputCount != b->inputCount) return false;
  // Loads of immutable memory give the same value through any Pi of their base, but one may have the stronger stamp.
  if (a->is(Op::Load))
    return a->place() == b->place() && a->base()->root() == b->base()->root() && a->index() == b->index() &&
           a->proves(b->stamp);
  if (a->payload.words != b->payload.words) return false;
  for (size_t i = 0; i < a->inputCount; ++i) {
    if (a->in(i) != b->in(i)) return false;
  }
  return true;
}

}  // namespace

Access extendedFrom(const Node* node) {
  if (node->is(Op::Load)) return node->place().access;
  return node->is(Op::Extend) ? node->extension().from : Access::None;
}

Node* fold(Graph& graph, Node* node) {
  if (node->is(Op::Load)) {
    Node* folded = foldLoad(graph, node);
    return folded->proves(node->stamp) ? folded : node;
  }
  if (node->is(Op::Select)) return foldSelect(node);
  if (node->is(Op::UnboxVector)) {
    const Node* box = node->in(0)->root();
    return box->is(Op::BoxVector) && box->in(0)->type == node->type ? box->in(0) : node;
  }
  if (!node->hasEffect(kPure) || isVector(node->type) || node->inputCount == 0 || node->inputCount > 2) return node;
  // Look through the guards and Pis of a constant. Zero is the exception, since a division by it must stay below its
  // guard.
  for (size_t i = 0; i < node->inputCount; ++i) {
    Node* root = node->in(i)->root();
    if (root->isConst() && isInteger(root->type) && root->bits() != 0) node->inputs[i] = root;
  }
  if (node->in(0)->isConst() && node->lastInput()->isConst()) return foldConstants(graph, node);
  Node* a = node->in(0);
  if (node->inputCount == 2) {
    if (node->hasEffect(kCommutative) && a->isConst()) std::swap(node->inputs[0], node->inputs[1]);
    if (node->is(Op::Compare) || node->is(Op::AddScaled)) return node;
    return isInteger(node->type) ? foldIntegerPair(graph, node) : foldRealPair(graph, node);
  }
  const bool undoes = a->inputCount == 1 && a->in(0)->type == node->type;
  if (node->is(Op::Convert) && node->type == Type::I32 && a->type == Type::I64 && undoes &&
      (a->is(Op::Convert) || a->is(Op::Extend))) {
    return a->in(0);
  }
  if ((node->is(Op::Bitcast) || node->is(Op::Neg)) && a->op == node->op) return a->in(0);
  const bool isMasked = a->is(Op::And) && a->type == node->type && a->in(1)->isConst() && a->in(1)->bits() >= 0;
  if (!node->is(Op::Extend)) return node;
  const Access from = node->extension().from;
  return extendedFrom(a) == from || (isMasked && extend(from, a->in(1)->bits()) == a->in(1)->bits()) ? a : node;
}

bool holdsFor(Cond cond, Type type, int64_t a, int64_t b) {
  if (!isPositive(cond)) return !holdsFor(negate(cond), type, a, b);
  auto compare = [cond](auto x, auto y) {
    switch (cond) {
      case Cond::Eq:
        return x == y;
      case Cond::Lt:
      case Cond::Below:
        return x < y;
      case Cond::Gt:
      case Cond::Above:
        return x > y;
      case Cond::OrderedLe:
        return x <= y;
      default:
        return x >= y;
    }
  };
  if (isFloat(type)) return compare(realOf(type, a), realOf(type, b));
  if (cond == Cond::NoBits) return (a & b) == 0;
  if (cond == Cond::SumFits || cond == Cond::ProductFits) {
    int64_t result = 0;
    const bool overflows =
        cond == Cond::SumFits ? __builtin_add_overflow(a, b, &result) : __builtin_mul_overflow(a, b, &result);
    return !overflows && (type == Type::I64 || result == static_cast<int32_t>(result));
  }
  return cond == Cond::Below || cond == Cond::Above ? compare(static_cast<uint64_t>(a), static_cast<uint64_t>(b))
                                                    : compare(a, b);
}

Condition simplify(Condition condition) {
  auto& [cond, a, b] = condition;
  if (isTypeTest(cond)) return condition;
  if (a->isConst() && !b->isConst()) condition = {swapOperands(cond), b, a};
  if (!b->isConst() || b->type != Type::I32) return condition;
  if (a->is(Op::Compare) && b->bits() == 0 && cond <= Cond::Le) {
    Cond direct = cond;
    if (isFloat(a->in(0)->type) && cond > Cond::Ne) {
      const bool holdsForNaN = holdsFor(cond, Type::I32, a->threeWay().ifUnordered, 0);
      if (cond == Cond::Lt && holdsForNaN) direct = Cond::UnorderedLt;
      if (cond == Cond::Gt && holdsForNaN) direct = Cond::UnorderedGt;
      if (cond == Cond::Le && !holdsForNaN) direct = Cond::OrderedLe;
      if (cond == Cond::Ge && !holdsForNaN) direct = Cond::OrderedGe;
    }
    return simplify({direct, a->in(0), a->in(1)});
  }
  if (a->is(Op::Select) && a->in(2)->isConst() && a->in(3)->isConst()) {
    const bool ifChosen = holdsFor(cond, Type::I32, a->in(2)->bits(), b->bits());
    if (ifChosen != holdsFor(cond, Type::I32, a->in(3)->bits(), b->bits()))
      return {ifChosen ? a->cond() : negate(a->cond()), a->in(0), a->in(1)};
  }
  return condition;
}

Node* ValueTable::share(Node* node, const Block* block) {
  uint64_t mixed = static_cast<uint64_t>(node->op) + node->payload.words[0] * 256;
  for (size_t i = 0; i < node->inputCount; ++i) mixed = (mixed + node->in(i)->root()->id) * kHashMultiplier;
  const auto hash = static_cast<uint32_t>(mixed >> 32);
  if (count_ * 2 > entries_.size()) {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(entries_.size() * 4))) {
      if (entry.node == nullptr) continue;
      size_t index = entry.hash;
      while (entries_[index & (entries_.size() - 1)].node != nullptr) ++index;
      entries_[index & (entries_.size() - 1)] = entry;
    }
  }
  for (size_t index = hash;; ++index) {
    Entry& entry = entries_[index & (entries_.size() - 1)];
    Node* other = entry.node;
    if (other == nullptr) {
      ++count_;
    } else if (entry.hash != hash || !canStandFor(other, node)) {
      continue;
    } else if (other->block->dominates(block)) {
      return other;
    }
    entry = {node, hash};
    return node;
  }
}

}  // namespace jit
