// Range-check elimination by loop predication: replaces the bounds checks in a counted loop with guards before it.
//
//                                                guard 0 + k >= 0
//   for (i = 0; i < n; ++i) {                    guard (n - 1) + k < length
//     guard i + k below length       =>          for (i = 0; i < n; ++i) {
//     load a[i + k]                                load a[i + k]
//   }                                            }
//
// An index that is linear in the counter is in bounds throughout the loop if it is in bounds in the first and last
// iterations. The new guards compute in 64 bits, so nothing wraps. One may fail although the loop would have left
// early; the interpreter then runs the loop, and the next compilation keeps the checks inside it.
#include "jit/ir/facts.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

class Predicator {
 public:
  Predicator(Graph& graph, const Loop& loop, CountedLoop& counted)
      : graph_(graph),
        loop_(loop),
        counted_(counted),
        make_(graph, loop.preheader()->last),
        state_(stateForHoisting(loop)) {}

  void run() {
    if (counted_.cond == Cond::Ne && !testForLess()) return;
    for (const Block* block : loop_.blocks) {
      if (!counted_.body->dominates(block)) continue;
      for (Node* node : block->nodes()) {
        if (node->is(Op::Guard) && node->type == Type::I32 && prove(node)) Graph::turnIntoPi(node);
      }
    }
  }

 private:
  Node* wide(Node* value) { return make_.widened(value); }
  [[nodiscard]] IntRange rangeOf(Node* value) const { return Facts(graph_.arena).rangeOf(value, loop_.preheader()); }

  void require(Cond cond, Node* a, Node* b) { make_.require({cond, a, b}, state_); }

  // Iterators test `counter != limit`. If the counter starts at or below the limit, that is the same as `counter <
  // limit`.
  bool testForLess() {
    if (state_ == nullptr) return false;
    require(Cond::Le, counted_.counter->in(0), counted_.limit);
    counted_.cond = Cond::Lt;
    counted_.testAgainst(counted_.limit);
    return true;
  }

  // Computes the counter's first and last values. The step is a power of two, so a mask rounds down to a multiple of
  // it.
  void findEnds() {
    const bool isStrict = counted_.cond == Cond::Lt || counted_.cond == Cond::Gt;
    const int32_t step = counted_.step;
    first_ = wide(counted_.counter->in(0));
    last_ = make_(Op::Add, wide(counted_.limit), graph_.i64(isStrict ? (step > 0 ? -1 : 1) : 0));
    if (std::abs(step) > 1) {
      Node* distance = step > 0 ? make_(Op::Sub, last_, first_) : make_(Op::Sub, first_, last_);
      last_ = make_(step > 0 ? Op::Add : Op::Sub, first_, make_(Op::And, distance, graph_.i64(-std::abs(step))));
    }
    if (counted_.mayOverflow())
      require(step > 0 ? Cond::Le : Cond::Ge, counted_.limit, graph_.i32((step > 0 ? INT32_MAX : INT32_MIN) - step));
  }

  Node* indexAt(const LinearIndex& index, Node* counter) {
    Node* sum = make_(Op::Add, make_(Op::Mul, counter, graph_.i64(index.scale)), graph_.i64(index.offset));
    return index.invariant != nullptr ? make_(index.sign > 0 ? Op::Add : Op::Sub, sum, wide(index.invariant)) : sum;
  }

  // Returns whether the guard always passes, after adding any guards before the loop that this takes.
  bool prove(const Node* guard) {
    if (guard->cond() != Cond::Below && guard->cond() != Cond::Lt && guard->cond() != Cond::Ge) return false;
    Node* length = guard->in(1);
    const std::optional<LinearIndex> index = LinearIndex::of(guard->in(0), loop_, counted_.counter);
    if (!index || index->scale == 0 || loop_.defines(length)) return false;
    const bool isWholeArray = guard->cond() != Cond::Ge && *index == LinearIndex{1} && counted_.cond == Cond::Lt &&
                              counted_.step == 1 && counted_.limit == length->root();
    if (isWholeArray && (guard->cond() == Cond::Lt || rangeOf(counted_.counter->in(0)).low >= 0)) return true;
    if (state_ == nullptr || !std::has_single_bit<uint32_t>(std::abs(counted_.step)) ||
        !runsEveryIteration(loop_, guard->block))
      return false;
    if (first_ == nullptr) findEnds();
    const bool rises = (index->scale > 0) == (counted_.step > 0);
    const bool isLowerBound = guard->cond() == Cond::Ge;
    require(Cond::Ge, indexAt(*index, rises ? first_ : last_),
            isLowerBound ? wide(length) : graph_.i64(guard->cond() == Cond::Below ? 0 : INT32_MIN));
    if (!isWholeArray)
      require(Cond::Lt, indexAt(*index, rises ? last_ : first_),
              isLowerBound ? graph_.i64(int64_t{INT32_MAX} + 1) : wide(length));
    return true;
  }

  Graph& graph_;
  const Loop& loop_;
  CountedLoop& counted_;
  Inserter make_;
  FrameState* state_;
  Node* first_ = nullptr;
  Node* last_ = nullptr;
};

}  // namespace

void hoistBoundsChecks(Graph& graph) {
  for (const Loop* loop : graph.loops) {
    if (std::optional<CountedLoop> counted = CountedLoop::of(*loop)) Predicator(graph, *loop, *counted).run();
  }
}

}  // namespace jit
