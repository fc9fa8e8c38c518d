// Loop predication for the 64-bit checks that guard each access to a memory segment: bounds, overflow and alignment.
//
//                                                guard 8 * (n - 1) < size
//   for (i = 0; i < n; ++i) {                    guard (base & 7) == 0
//     guard 8 * i below size           =>        for (i = 0; i < n; ++i) {
//     guard ((base + 8 * i) & 7) == 0              load base + 8 * i
//     load base + 8 * i                          }
//   }
//
// The counter may be an int or a long. As in bounds.cpp, a value that is linear in the counter obeys a bound throughout
// the loop if it does so at one end. There is no wider type to compute in here, so further guards keep the counter and
// the value so far from the ends of a long that nothing wraps. A value that grows by a multiple of its alignment stays
// aligned, even if it wraps.
#include <bit>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// With these limits and kLargestLongScale, a value changes by at most 2^61 in the course of a loop, and starts within
// 2^62 of zero.
constexpr int64_t kLargestDistance = int64_t{1} << 41;
constexpr int64_t kLargestStart = int64_t{1} << 62;

class LongPredicator {
 public:
  LongPredicator(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph),
        loop_(loop),
        counted_(counted),
        make_(graph, loop.preheader()->last),
        state_(stateForHoisting(loop)) {}

  void run() {
    const Node* limit = counted_.limit;
    const bool isEndless = limit->isConst() && (limit->bits() >= kLargestDistance || limit->bits() < -kLargestDistance);
    if (state_ == nullptr || counted_.cond == Cond::Ne || isEndless) return;
    for (const Block* block : loop_.blocks) {
      if (block->loop != &loop_ || !counted_.body->dominates(block) || !runsEveryIteration(loop_, block)) continue;
      for (Node* node : block->nodes()) {
        if (node->is(Op::Guard) && node->type == Type::I64 && prove(node)) Graph::turnIntoPi(node);
      }
    }
  }

 private:
  // Computes a value that has a scale before the loop, for one value of the counter.
  Node* valueAt(Node* value, Node* counter) {
    value = value->root();
    if (!loop_.defines(value)) return value;
    if (counted_.isWideCounter(value)) return counter;
    return make_(value->op, valueAt(value->in(0), counter), valueAt(value->in(1), counter));
  }

  Node* plus(Node* value, int64_t constant) { return make_(Op::Add, value, graph_.i64(constant)); }

  void require(Cond cond, Node* a, Node* b) { make_.require({cond, a, b}, state_); }

  // Computes the counter's first and last values. If the loop makes no iteration, the last lies before the first.
  void findEnds() {
    const int64_t step = counted_.step;
    const bool rises = step > 0;
    first_ = make_.widened(counted_.counter->in(0));
    Node* limit = make_.widened(counted_.limit);
    if (counted_.counter->type == Type::I64) {
      requireFarFromOverflow(graph_, loop_, counted_, state_);
    } else if (counted_.mayOverflow()) {
      require(rises ? Cond::Le : Cond::Ge, limit, graph_.i64((rises ? INT32_MAX : INT32_MIN) - step));
    }
    // One step past the last value that passes the loop's test, were the counter to take every value.
    Node* beyond = plus(limit, step + (counted_.cond != counted_.strictCond() ? 0 : (rises ? -1 : 1)));
    Node* distance = rises ? make_(Op::Sub, beyond, first_) : make_(Op::Sub, first_, beyond);
    if (counted_.counter->type == Type::I64) require(Cond::Lt, distance, graph_.i64(kLargestDistance));
    Node* trips = make_(Op::Div, distance, graph_.i64(std::abs(step)));
    last_ = plus(make_(Op::Add, first_, make_(Op::Mul, trips, graph_.i64(step))), -step);
  }

  // Returns whether the guard always passes, after adding any guards before the loop that this takes.
  bool prove(const Node* guard) {
    Condition test{guard->cond(), guard->in(0)->root(), guard->in(1)->root()};
    if (test.cond > Cond::BelowEq) return false;
    if (!loop_.defines(test.a)) test = {swapOperands(test.cond), test.b, test.a};
    if (loop_.defines(test.b)) return false;
    return test.cond == Cond::Eq ? proveAligned(test.a, test.b) : proveBounded(test);
  }

  bool proveAligned(Node* masked, Node* remainder) {
    if (!masked->is(Op::And) || !masked->in(1)->isConst()) return false;
    const auto mask = static_cast<uint64_t>(masked->in(1)->bits());
    const std::optional<int64_t> scale = longScaleOf(masked->in(0), loop_, counted_);
    if (!scale || !std::has_single_bit(mask + 1) || (static_cast<uint64_t>(*scale * counted_.step) & mask) != 0)
      return false;
    require(Cond::Eq, make_(Op::And, valueAt(masked->in(0), make_.widened(counted_.counter->in(0))), masked->in(1)),
            remainder);
    return true;
  }

  bool proveBounded(const Condition& test) {
    const auto [cond, value, bound] = test;
    const bool isUnsigned = cond == Cond::Below || cond == Cond::BelowEq;
    const bool isLowerBound = cond == Cond::Ge || cond == Cond::Gt;
    const std::optional<int64_t> scale = longScaleOf(value, loop_, counted_);
    if (!scale || *scale == 0 || (!isUnsigned && !isLowerBound && cond != Cond::Lt && cond != Cond::Le)) return false;
    if (first_ == nullptr) findEnds();
    const bool rises = (*scale > 0) == (counted_.step > 0);
    Node* least = valueAt(value, rises ? first_ : last_);
    Node* greatest = valueAt(value, rises ? last_ : first_);
    require(Cond::Ge, plus(least, kLargestStart), graph_.i64(0));
    if (isUnsigned) {
      require(Cond::Ge, least, graph_.i64(0));
      require(cond == Cond::Below ? Cond::Lt : Cond::Le, greatest, bound);
    } else {
      require(cond, isLowerBound ? least : greatest, bound);
    }
    return true;
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Inserter make_;
  FrameState* state_;
  Node* first_ = nullptr;
  Node* last_ = nullptr;
};

}  // namespace

void hoistLongChecks(Graph& graph) {
  for (const Loop* loop : graph.loops) {
    for (const Type type : {Type::I32, Type::I64}) {
      if (const std::optional<CountedLoop> counted = CountedLoop::of(*loop, type))
        LongPredicator(graph, *loop, *counted).run();
    }
  }
}

}  // namespace jit
