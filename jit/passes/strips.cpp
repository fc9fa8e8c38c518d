// Loop strip mining: takes the safepoint poll out of an innermost counted loop, so that it can be unrolled and
// vectorised.
//
//                                            do {
//   for (; i < n; ++i) {                       end = min(i + strip, n)
//     poll                          =>         for (; i < end; ++i) body
//     body                                   } while (i < n && poll)
//   }
//
// A loop needs no poll of its own if it makes at most a strip of iterations between two other polls. Either its bounds
// show that it is that short, or a guard before it does, or it gets an outer loop as above. Starting the next strip
// repeats the part of an iteration that precedes the loop's test, so that part must have no effect.
#include "jit/ir/facts.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "options/option.h"

namespace jit {
namespace {

VM_OPTION options::Option<int32_t> kStripIterations{"-Xjit",
                                                    "strip=<N>",
                                                    1 << 15,
                                                    "the most iterations that a counted loop makes between two polls",
                                                    {.least = 1, .most = 1 << 24}};

constexpr float kShortLoopTrips = 500;  // below this, a loop is presumed never to pass a strip
constexpr float kTinyLoopTrips = 8;     // below this, its polls cost less than setting up a strip

class StripMiner {
 public:
  StripMiner(Graph& graph, const Loop& loop, const CountedLoop& counted, Node* poll)
      : graph_(graph),
        loop_(loop),
        counted_(counted),
        poll_(poll),
        rises_(counted.step > 0),
        span_(int64_t{(*graph.optionValues)[kStripIterations]} * counted.step),
        checkpoint_(checkpointForHoisting(loop)) {}

  // Returns whether the control flow changed.
  bool run() {
    if (!iterationsAreQuick()) return false;
    if (counted_.counter->type == Type::I64) return runForLong();
    const IntRange start = rangeOf(counted_.counter->in(0));
    const IntRange limit = rangeOf(counted_.limit);
    const int32_t safeLimit = (rises_ ? INT32_MAX : INT32_MIN) - counted_.step;
    const bool mayWrap = counted_.mayOverflow() && (rises_ ? limit.high > safeLimit : limit.low < safeLimit);
    const bool isShort = rises_ ? limit.high - start.low <= span_ : limit.low - start.high >= span_;
    const bool seemsShort =
        loop_.trips < kShortLoopTrips && checkpoint_ != nullptr && !checkpoint_->loopEntry().hasRunLong;
    const bool needsStrips = !isShort && !seemsShort;
    if (mayWrap && checkpoint_ == nullptr) return false;
    if (needsStrips && (loop_.trips < kTinyLoopTrips || !canRepeatTest())) return false;

    if (mayWrap) requireWithin(counted_.limit, graph_.i32(safeLimit), Reason::Hoisted);
    Graph::remove(poll_);
    if (needsStrips) {
      addOuterLoop();
    } else if (!isShort) {
      requireShort();
    }
    return needsStrips;
  }

 private:
  bool runForLong() {
    Node* start = counted_.counter->in(0)->root();
    Node* limit = counted_.limit;
    auto isFar = [](const Node* end) { return end->isConst() && (end->bits() >= kFarEnd || end->bits() < -kFarEnd); };
    if (isFar(start) || isFar(limit)) return false;
    if (start->isConst() && limit->isConst()) {
      const int64_t distance = limit->bits() - start->bits();
      if (rises_ ? distance <= span_ : distance >= span_) {
        Graph::remove(poll_);
        return false;
      }
    }
    if (checkpoint_ == nullptr || loop_.trips < kTinyLoopTrips || !canRepeatTest()) return false;
    requireFarFromOverflow(graph_, loop_, counted_, checkpoint_->state);
    Graph::remove(poll_);
    addOuterLoop();
    return true;
  }

  [[nodiscard]] IntRange rangeOf(Node* value) const { return Facts(graph_.arena).rangeOf(value, loop_.preheader()); }

  [[nodiscard]] bool iterationsAreQuick() const {
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes()) {
        if (takesUnknownTime(node)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool canRepeatTest() const {
    for (const Block* block : loop_.blocks) {
      if (counted_.body->dominates(block)) continue;
      for (const Node* node : block->nodes()) {
        const bool isHarmless = node->isDroppable() || node->hasEffect(kTerminator) || node->is(Op::Guard) ||
                                node->is(Op::Poll) || node->is(Op::KeepAlive) || node->is(Op::Checkpoint);
        if (!isHarmless) return false;
      }
    }
    return true;
  }

  // `value` must not lie beyond `bound`, in the direction that the counter goes.
  void requireWithin(Node* value, Node* bound, Reason reason) {
    Inserter(graph_, loop_.preheader()->last)
        .require({rises_ ? Cond::Le : Cond::Ge, value, bound}, checkpoint_->state, reason);
  }

  void requireShort() {
    Node* start = counted_.counter->in(0)->root();
    if (start->isConst()) {
      const int64_t furthest = std::clamp<int64_t>(start->bits() + span_, INT32_MIN, INT32_MAX);
      return requireWithin(counted_.limit, graph_.i32(static_cast<int32_t>(furthest)), Reason::LongLoop);
    }
    const Inserter make(graph_, loop_.preheader()->last);
    requireWithin(make(Op::Sub, make.widened(counted_.limit), make.widened(start)), graph_.i64(span_),
                  Reason::LongLoop);
  }

  // Returns the new header, which then leads to the loop's own.
  Block* addOuterHeader() {
    Block* header = prependLoop(graph_, loop_);
    header->append(graph_.make(Op::Goto, Type::Void));
    header->successors.push(graph_.arena, loop_.header);
    loop_.header->predecessors[0] = header;
    for (Node* phi : loop_.header->phis) {
      Node* outer = graph_.newPhi(header, phi->type);
      outer->stamp = phi->stamp;
      graph_.addInput(outer, phi->in(0));
      graph_.addInput(outer, phi);
      phi->inputs[0] = outer;
    }
    return header;
  }

  void addOuterLoop() {
    constexpr float kAnotherStrip = 0.1F;
    Block* header = addOuterHeader();
    const Inserter make(graph_, header->last);
    Node* stripEnd = make(Op::Add, make.widened(counted_.counter->in(0)), graph_.i64(span_));
    stripEnd = make(rises_ ? Op::Min : Op::Max, stripEnd, make.widened(counted_.limit));
    if (counted_.counter->type == Type::I32) stripEnd = make(Op::Convert, Type::I32, {stripEnd});
    counted_.testAgainst(stripEnd);

    // The exit of the inner loop now tests the real limit first.
    Block* tester = counted_.body->predecessors[0];
    Block*& innerExit = tester->successors[tester->successors[0] == counted_.body ? 1 : 0];
    Block* exit = std::exchange(innerExit, graph_.newBlock());
    innerExit->likelihood = std::exchange(exit->likelihood, 1);
    innerExit->predecessors.push(graph_.arena, tester);
    graph_.branch(innerExit, counted_.cond, counted_.counter, counted_.limit, kAnotherStrip);
    innerExit->successors[0]->append(poll_);
    graph_.jump(innerExit->successors[0], header);
    exit->predecessors.truncate(0);
    graph_.jump(innerExit->successors[1], exit);
  }

  Graph& graph_;
  const Loop& loop_;
  CountedLoop counted_;
  Node* poll_;
  bool rises_;
  int64_t span_;  // how far the counter moves in a strip
  const Node* checkpoint_;
};

}  // namespace

void mineStrips(Graph& graph) {
  // All are found before any is changed, while the dominators and loops are those of the graph.
  std::vector<StripMiner> miners;
  for (const Loop* loop : graph.loops) {
    Node* poll = loop->isInnermost ? pollOf(*loop) : nullptr;
    const std::optional<CountedLoop> counted = poll != nullptr ? CountedLoop::ofIntOrLong(*loop) : std::nullopt;
    if (counted && counted->cond != Cond::Ne) miners.emplace_back(graph, *loop, *counted, poll);
  }
  bool changed = false;
  for (StripMiner& miner : miners) changed |= miner.run();
  if (changed) graph.analyze();
}

}  // namespace jit
