// Decides conditions from stamps, from the tests that dominate them, and from the ranges of integers.
#include "jit/ir/facts.h"

#include "vm/model/class.h"
#include "vm/runtime/allocation.h"

namespace jit {
namespace {

static_assert(kLengthOffset == offsetof(gc::Array, length) && kClassOffset == offsetof(gc::Object, shapeAddress));

// Whether an object with that stamp is an instance of the class, if the stamp decides it. The object is not null.
std::optional<bool> isInstance(const Stamp& stamp, const vm::Class& type) {
  if (type.superclass == nullptr && !type.isPrimitive()) return true;
  const vm::Class* known = stamp.klass;
  if (known == nullptr) return std::nullopt;
  if (known->isSubtypeOf(type)) return true;
  if (stamp.exact) return false;
  const bool areClasses = !known->isInterface() && !type.isInterface() && !known->isArray() && !type.isArray();
  return areClasses && !type.isSubtypeOf(*known) ? std::optional(false) : std::nullopt;
}

std::optional<bool> decideTypeTest(Cond cond, const Node* a, const Node* b) {
  if (cond == Cond::IsArray) return a->proves(stampOfTest(cond, b)) ? std::optional(true) : std::nullopt;
  if (a->isNull() && cond != Cond::HasClass) return cond == Cond::CastsTo;
  if (cond == Cond::Subclass && a == b) return true;
  if (b->constantClass() == nullptr) return std::nullopt;
  const vm::Class& type = *b->constantClass();
  if (cond == Cond::Subclass)
    return a->constantClass() != nullptr ? std::optional(a->constantClass()->isSubtypeOf(type)) : std::nullopt;
  if (cond == Cond::HasClass) {
    if (a->stamp.exact) return a->stamp.klass == &type;
    return a->stamp.klass != nullptr && !type.isSubtypeOf(*a->stamp.klass) ? std::optional(false) : std::nullopt;
  }
  const std::optional<bool> instance = isInstance(a->stamp, type);
  return instance && (a->stamp.nonNull || *instance == (cond == Cond::CastsTo)) ? instance : std::nullopt;
}

std::optional<bool> decideIdentity(Node* a, Node* b) {
  if (b->isNull() && a->stamp.nonNull) return false;
  auto isDistinct = [](const Node* node) { return node->isAllocation() || node->isConst(); };
  const bool oneIsNew = a->root()->isAllocation() || b->root()->isAllocation();
  if (oneIsNew && isDistinct(a->root()) && isDistinct(b->root())) return false;
  return std::nullopt;
}

// A set of the outcomes of comparing two integers.
constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;

// The outcomes for which the condition holds. It is one of those from Eq to BelowEq.
unsigned outcomesOf(Cond cond) {
  const Cond positive = positiveOf(cond);
  const bool isLess = positive == Cond::Lt || positive == Cond::Below;
  const unsigned outcome = positive == Cond::Eq ? kEqual : (isLess ? kLess : kGreater);
  return isPositive(cond) ? outcome : (kLess | kEqual | kGreater) & ~outcome;
}

bool implies(Cond known, Cond wanted, Type type) {
  if (known == wanted) return true;
  if (known == Cond::InstanceOf) return wanted == Cond::CastsTo;
  if (!isInteger(type) || known > Cond::BelowEq || wanted > Cond::BelowEq) return false;
  const bool sameOrder = known <= Cond::Ne || wanted <= Cond::Ne || (known >= Cond::Below) == (wanted >= Cond::Below);
  return sameOrder && (outcomesOf(known) & ~outcomesOf(wanted)) == 0;
}

IntRange rangeOfAccess(Access access) {
  switch (access) {
    case Access::I8:
      return {INT8_MIN, INT8_MAX};
    case Access::U8:
      return {0, UINT8_MAX};
    case Access::I16:
      return {INT16_MIN, INT16_MAX};
    case Access::U16:
      return {0, UINT16_MAX};
    default:
      return {};
  }
}

// Whether the node is a phi of two values that is not at a loop header. Loops are not known yet while the graph is
// being built, but dominators are.
bool joinsTwoPaths(const Node* node) {
  return node->is(Op::Phi) && node->inputCount == 2 && !node->block->dominates(node->block->predecessors[1]);
}

IntRange unlessOverflowing(int64_t low, int64_t high) {
  return low >= INT32_MIN && high <= INT32_MAX ? IntRange{low, high} : IntRange{};
}

}  // namespace

Stamp stampOfTest(Cond cond, const Node* b) {
  if (cond == Cond::IsArray) return instanceOf(static_cast<ArrayKind>(b->bits()));
  Stamp stamp;
  stamp.nonNull = cond == Cond::InstanceOf || cond == Cond::HasClass || cond == Cond::FailsCast ||
                  (cond == Cond::Ne && b->isNull());
  const bool namesClass = cond == Cond::InstanceOf || cond == Cond::CastsTo || cond == Cond::HasClass;
  if (namesClass && b->constantClass() != nullptr) {
    stamp.klass = b->constantClass();
    stamp.exact = cond == Cond::HasClass || hasNoSubtypes(*stamp.klass);
  }
  return stamp;
}

// Where neither class includes the other, the known class is kept before an interface, because accesses need classes.
Stamp refineStamp(const Condition& condition) {
  const Stamp& known = condition.a->stamp;
  if (condition.a->type != Type::Ref) return known;
  const Stamp tested = stampOfTest(condition.cond, condition.b);
  const bool testsInterface = tested.klass != nullptr && tested.klass->innermostElement().isInterface();
  return testsInterface ? strengthen(known, tested) : strengthen(tested, known);
}

Stamp meetStamps(std::span<Node* const> values) {
  std::optional<Stamp> common;
  bool mayBeNull = false;
  for (const Node* value : values) {
    mayBeNull |= value->isNull();
    if (!value->isNull()) common = common ? meet(*common, value->stamp) : value->stamp;
  }
  return mayBeNull ? common.value_or(Stamp{}).orNull() : common.value_or(Stamp{});
}

void Facts::attach(Node* subject, const Fact& fact) {
  if (subject->isConst() && fact.witness == nullptr) return;
  if (facts_.size() <= subject->id) facts_.resize(subject->id + 256);
  Fact* added = arena_.make<Fact>(fact);
  added->next = std::exchange(facts_[subject->id], added);
}

void Facts::add(const Condition& condition, Block* block, Node* witness) {
  const auto [cond, a, b] = condition;
  if (witness != nullptr && witness->mayChangeOperand()) witness = nullptr;
  attach(a->root(), {cond, b->root(), block, witness});
  if (!isTypeTest(cond)) attach(b->root(), {swapOperands(cond), a->root(), block, nullptr});
}

// The fact is only there to carry the Pi. Its condition, that the value equals itself, decides nothing.
void Facts::addRefinement(Node* pi) { attach(pi->root(), {Cond::Eq, pi->root(), pi->block, pi}); }

// Only a value's newest facts are looked at, which keeps compile time linear.
template <typename Visit>
void Facts::forEachFact(Node* value, const Block* block, Visit visit) const {
  constexpr int kMostFacts = 24;
  const uint32_t id = value->root()->id;
  int left = kMostFacts;
  for (const Fact* fact = id < facts_.size() ? facts_[id] : nullptr; fact != nullptr && left-- > 0; fact = fact->next) {
    if (fact->block->dominates(block) && visit(*fact)) return;
  }
}

Node* Facts::refine(Node* value, const Block* block) const {
  if (value->type != Type::Ref || value->isConst()) return value;
  Node* latest = value;
  forEachFact(value, block, [&](const Fact& fact) {
    if (fact.witness != nullptr) latest = fact.witness;
    return fact.witness != nullptr;
  });
  return latest == value || latest->proves(value->stamp) ? latest : value;
}

IntRange Facts::rangeByOperation(Node* value, const Block* block, int depth) const {
  if (value->isLoadOf(Alias::Immutable) && value->place().offset == kLengthOffset && value->in(0)->type == Type::Ref) {
    return {0, vm::kMaxArrayLength};
  }
  if (value->is(Op::Load) || value->is(Op::Extend)) return rangeOfAccess(extendedFrom(value));
  if (value->is(Op::Compare)) return {-1, 1};
  if (value->op >= Op::LeadingZeros && value->op <= Op::BitCount) return {0, 64};
  if (depth == 0) return {};
  if (value->is(Op::Select) || joinsTwoPaths(value)) {
    // Facts of this block say nothing of what a phi's inputs were on an earlier visit.
    const Block* where = value->block;
    const IntRange a =
        rangeOf(value->in(value->inputCount - 2), where->dominator != nullptr ? where->dominator : where, depth - 1);
    const IntRange b = rangeOf(value->lastInput(), where->dominator != nullptr ? where->dominator : where, depth - 1);
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  }
  if (value->is(Op::Abs)) {
    const IntRange operand = rangeOf(value->in(0), block, depth - 1);
    return unlessOverflowing(0, std::max(-operand.low, operand.high));
  }
  if (value->inputCount != 2 || !value->hasEffect(kPure) || value->in(0)->type != Type::I32) return {};
  const IntRange a = rangeOf(value->in(0), block, depth - 1);
  const IntRange b = rangeOf(value->in(1), block, depth - 1);
  const bool byConstant = b.low == b.high;
  switch (value->op) {
    case Op::Add:
      return unlessOverflowing(a.low + b.low, a.high + b.high);
    case Op::Sub:
      return unlessOverflowing(a.low - b.high, a.high - b.low);
    case Op::Mul:
      return a.low >= 0 && b.low >= 0 ? unlessOverflowing(a.low * b.low, a.high * b.high) : IntRange{};
    case Op::And:
      if (a.low < 0 && b.low < 0) return {};
      return {0, std::min(a.low >= 0 ? a.high : INT32_MAX, b.low >= 0 ? b.high : INT32_MAX)};
    case Op::Or:
    case Op::Xor:
      if (a.low < 0 || b.low < 0) return {};
      return {0, static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max(a.high, b.high) + 1)) - 1};
    case Op::Shl:
      return byConstant && a.low >= 0 ? unlessOverflowing(a.low << (b.low & 31), a.high << (b.low & 31)) : IntRange{};
    case Op::Sar:
      return byConstant ? IntRange{a.low >> (b.low & 31), a.high >> (b.low & 31)} : IntRange{};
    case Op::Shr:
      return byConstant && (b.low & 31) != 0 ? IntRange{0, (a.low >= 0 ? a.high : UINT32_MAX) >> (b.low & 31)}
                                             : IntRange{};
    case Op::Div:
      return b.low > 0 ? IntRange{std::min<int64_t>(a.low, 0) / b.low, std::max<int64_t>(a.high, 0) / b.low}
                       : IntRange{};
    case Op::Rem:
      return b.low > 0 ? IntRange{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : IntRange{};
    case Op::Min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    default:
      return {};
  }
}

IntRange Facts::rangeOf(Node* value, const Block* block, int depth) const {
  value = value->root();
  if (value->isConst()) return {value->bits(), value->bits()};
  IntRange range = rangeByOperation(value, block, depth);
  forEachFact(value, block, [&](const Fact& fact) {
    if (fact.cond > Cond::BelowEq) return false;
    Node* bound = fact.other->root();
    const IntRange other =
        bound->isConst() ? IntRange{bound->bits(), bound->bits()} : rangeByOperation(bound, block, 0);
    const unsigned outcomes = outcomesOf(fact.cond);
    const int64_t strictly = (outcomes & kEqual) == 0 ? 1 : 0;
    if (fact.cond == Cond::Ne) {
      if (other.low == other.high && other.low == range.low) ++range.low;
    } else if (fact.cond < Cond::Below) {
      if ((outcomes & kGreater) == 0) range.high = std::min(range.high, other.high - strictly);
      if ((outcomes & kLess) == 0) range.low = std::max(range.low, other.low + strictly);
    } else if ((outcomes & kGreater) == 0 && other.low >= 0) {
      range = {std::max<int64_t>(range.low, 0), std::min(range.high, other.high - strictly)};
    }
    return false;
  });
  return range;
}

std::optional<bool> Facts::decideByRanges(const Condition& condition, const Block* block) const {
  const auto [cond, a, b] = condition;
  if (cond > Cond::BelowEq) return std::nullopt;
  const IntRange x = rangeOf(a, block);
  if (x.low == INT32_MIN && x.high == INT32_MAX) return std::nullopt;
  const IntRange y = rangeOf(b, block);
  if (cond >= Cond::Below && (x.low < 0 || y.low < 0)) return std::nullopt;
  unsigned possible = (x.low < y.high ? kLess : 0) | (x.low <= y.high && y.low <= x.high ? kEqual : 0) |
                      (x.high > y.low ? kGreater : 0);
  // Neither is negative if the comparison is unsigned, so what is known of the signed order serves too.
  forEachFact(a, block, [&](const Fact& fact) {
    const bool applies = fact.cond < Cond::Below || (fact.cond <= Cond::BelowEq && x.low >= 0 && y.low >= 0);
    if (applies && fact.other->root() == b->root()) possible &= outcomesOf(fact.cond);
    return false;
  });
  // `hash & (length - 1)` is less than a positive length. This removes the bounds checks of hash tables.
  if (const Node* masked = a->root(); masked->is(Op::And) && y.low > 0) {
    for (const Node* mask : {masked->in(0), masked->in(1)}) {
      if (mask->is(Op::Add) && mask->in(0)->root() == b->root() && mask->in(1)->isConst(-1)) possible &= kLess;
    }
  }
  if ((possible & ~outcomesOf(cond)) == 0) return true;
  return (possible & outcomesOf(cond)) == 0 ? std::optional(false) : std::nullopt;
}

std::optional<Facts::Verdict> Facts::decide(const Condition& condition, const Block* block) const {
  const Cond cond = condition.cond;
  Node* a = condition.a->root();
  Node* b = condition.b->root();
  const Cond positive = positiveOf(cond);
  std::optional<bool> outcome;
  if (isTypeTest(cond)) {
    outcome = decideTypeTest(positive, a->isConst() ? a : condition.a, b);
  } else if (a->isConst() && b->isConst()) {
    outcome = holdsFor(positive, a->type, a->bits(), b->bits());
  } else if (a == b && !isFloat(a->type) && cond <= Cond::BelowEq) {
    outcome = positive == Cond::Eq;
  } else if (a->type == Type::Ref) {
    outcome = decideIdentity(condition.a, condition.b);
  }
  if (outcome) return Verdict{*outcome == isPositive(cond), condition.a};

  std::optional<Verdict> verdict;
  forEachFact(a, block, [&](const Fact& fact) {
    if (fact.other->root() != b) return false;
    if (implies(fact.cond, cond, a->type)) verdict = {true, fact.witness};
    if (implies(fact.cond, negate(cond), a->type)) verdict = {false, nullptr};
    return verdict.has_value();
  });
  if (verdict || a->type != Type::I32) return verdict;
  outcome = decideByRanges(condition, block);
  return outcome ? std::optional(Verdict{*outcome, nullptr}) : std::nullopt;
}

}  // namespace jit
