#include "jit/passes/loops.h"

namespace jit {

constexpr float kRareShare = 0.1F;           // of a loop's iterations
constexpr int64_t kLargestIndexFactor = 64;  // small factors keep every product of a LinearIndex within 64 bits

LoopWrites::LoopWrites(const Loop& loop) {
  float clobberFrequency = 0;
  for (const Block* block : loop.blocks) {
    bool blockClobbers = false;
    for (const Node* node : block->nodes()) {
      blockClobbers |= node->clobbersMemory();
      if (node->is(Op::Store) || node->storesVector() || node->is(Op::CopyArray))
        aliases_.push_back(aliasWrittenBy(node));
    }
    clobbers_ |= blockClobbers;
    if (blockClobbers) clobberFrequency += block->frequency;
  }
  oftenClobbers_ = clobberFrequency > loop.header->frequency * kRareShare;
  std::sort(aliases_.begin(), aliases_.end());
}

bool LoopWrites::mayChange(const Node* load) const {
  const MemoryAccess& memory = load->memory();
  if (memory.alias == Alias::Immutable) return false;
  return !memory.isPlain() || (clobbers_ && !memory.isFinalField) ||
         std::binary_search(aliases_.begin(), aliases_.end(), memory.alias);
}

uint32_t sizeOf(const Block* block) {
  uint32_t size = 0;
  for (const Node* node : block->nodes()) {
    const bool isFree = node->is(Op::Pi) || node->is(Op::Checkpoint) || node->is(Op::KeepAlive) || node->is(Op::Goto);
    constexpr uint32_t kSizeOfExpansion = 6;
    if (!isFree) size += node->is(Op::Call) || node->isAllocation() || node->is(Op::Box) ? kSizeOfExpansion : 1;
  }
  return size;
}

uint32_t sizeOf(const Loop& loop) {
  uint32_t size = 0;
  for (const Block* block : loop.blocks) size += sizeOf(block);
  return size;
}

void CountedLoop::expectFewIterations() const {
  constexpr float kAgain = 0.65F;
  for (Block* successor : tester()->successors) successor->likelihood = successor == body ? kAgain : 1 - kAgain;
}

bool changeEachLoop(Graph& graph, bool (*change)(Graph&, const Loop&)) {
  constexpr float kLeastFrequency = 0.1F;
  std::vector<const Block*> headers;
  headers.reserve(graph.loops.size());
  for (const Loop* loop : graph.loops) headers.push_back(loop->header);
  bool changed = false;
  for (const Block* header : headers) {
    if (graph.holds(header) && header->isLoopHeader() && header->frequency >= kLeastFrequency)
      changed |= change(graph, *header->loop);
  }
  return changed;
}

// A Java call polls only if its callee makes calls, and a C function never does. Nor is their time bounded.
bool takesUnknownTime(const Node* node) {
  if (node->is(Op::Call)) return node->callee().kind != CallKind::Leaf || node->callee().touchesHeap;
  return node->is(Op::CopyArray) || node->is(Op::Mismatch);
}

Node* pollIn(const Block* block) {
  for (Node* node : block->nodes()) {
    if (node->is(Op::Poll)) return node;
  }
  return nullptr;
}

Node* pollOf(const Loop& loop) { return pollIn(loop.header); }

const Node* checkpointBefore(const Loop& loop) {
  // Deoptimising repeats all that follows the checkpoint, so no effect may lie between it and the loop.
  for (const Node* node = loop.preheader()->last->previous; node != nullptr; node = node->previous) {
    if (node->is(Op::Checkpoint)) return node;
    // Escape analysis materialises objects here. Nothing has seen them yet, and the frame state can rebuild them.
    const bool initializes = node->has(PayloadBit::Place) && node->place().alias == Alias::Initializing;
    if (!node->isDroppable() && !node->is(Op::Guard) && !initializes) break;
  }
  return nullptr;
}

const Node* checkpointForHoisting(const Loop& loop) {
  const Node* checkpoint = checkpointBefore(loop);
  return checkpoint != nullptr && checkpoint->loopEntry().takesGuards ? checkpoint : nullptr;
}

FrameState* stateForHoisting(const Loop& loop) {
  const Node* checkpoint = checkpointForHoisting(loop);
  return checkpoint != nullptr ? checkpoint->state : nullptr;
}

bool runsEveryIteration(const Loop& loop, const Block* block) {
  const List<Block*>& predecessors = loop.header->predecessors;
  return std::all_of(predecessors.begin() + 1, predecessors.end(),
                     [=](const Block* latch) { return block->dominates(latch); });
}

Node* shortenedLimit(Graph& graph, const Loop& loop, const CountedLoop& counted, int iterations) {
  const Inserter make(graph, loop.preheader()->last);
  const bool rises = counted.step > 0;
  int32_t reach = (iterations - 1) * counted.step;
  if (counted.cond != counted.strictCond()) reach -= rises ? 1 : -1;
  const Type type = counted.counter->type;
  const int64_t largest = type == Type::I64 ? INT64_MAX : INT32_MAX;
  Node* furthest = graph.constant(type, (rises ? -largest - 1 : largest) + reach);
  return make(Op::Sub, make(rises ? Op::Max : Op::Min, counted.limit, furthest), graph.constant(type, reach));
}

Block* prependLoop(Graph& graph, const Loop& loop) {
  Block* header = graph.newBlock();
  loop.preheader()->successors[0] = header;
  header->predecessors.push(graph.arena, loop.preheader());
  return header;
}

void Inserter::require(const Condition& condition, FrameState* state, Reason reason) const {
  const auto [cond, a, b] = condition;
  if (a->isConst() && b->isConst() && holdsFor(cond, a->type, a->bits(), b->bits())) return;
  Node* guard = graph_.insertBefore(place_, Op::Guard, a->type, {a, b});
  guard->test().cond = cond;
  guard->speculation().reason = reason;
  guard->state = state;
}

void requireFarFromOverflow(Graph& graph, const Loop& loop, const CountedLoop& counted, FrameState* state) {
  const Inserter make(graph, loop.preheader()->last);
  for (Node* end : {counted.counter->in(0)->root(), counted.limit})
    make.require({Cond::Below, make(Op::Add, end, graph.i64(kFarEnd)), graph.i64(2 * kFarEnd)}, state);
}

std::optional<int32_t> stepOf(const Node* phi) {
  const Node* next = phi->in(1)->root();
  for (size_t i = 1; i < phi->inputCount; ++i) {
    const Node* each = phi->in(i)->root();
    if (!each->is(Op::Add) || each->in(0)->root() != phi || !each->in(1)->isConst() || each->in(1) != next->in(1))
      return std::nullopt;
  }
  constexpr int64_t kLongestStep = 1 << 16;
  const int64_t step = next->in(1)->bits();
  return step != 0 && -kLongestStep <= step && step <= kLongestStep ? std::optional<int32_t>(step) : std::nullopt;
}

std::optional<CountedLoop> CountedLoop::of(const Loop& loop, Type counterType) {
  for (const Block* block : loop.blocks) {
    const Node* test = block->last;
    if (block->loop != &loop || !test->is(Op::Branch) || test->in(0)->type != counterType || isTypeTest(test->cond()))
      continue;
    const bool staysIfTrue = loop.contains(block->successors[0]);
    if (staysIfTrue == loop.contains(block->successors[1]) || !runsEveryIteration(loop, block)) continue;
    Condition condition{staysIfTrue ? test->cond() : negate(test->cond()), test->in(0)->root(), test->in(1)->root()};
    if (!loop.defines(condition.a)) condition = {swapOperands(condition.cond), condition.b, condition.a};
    if (!condition.a->is(Op::Phi) || condition.a->block != loop.header || loop.defines(condition.b)) continue;
    const std::optional<int32_t> step = stepOf(condition.a);
    if (!step) continue;
    const bool rises =
        condition.cond == Cond::Lt || condition.cond == Cond::Le || (condition.cond == Cond::Ne && *step == 1);
    const bool falls = condition.cond == Cond::Gt || condition.cond == Cond::Ge;
    if (*step > 0 ? rises : falls)
      return CountedLoop{condition.a, condition.b, condition.cond, *step, block->successors[staysIfTrue ? 0 : 1]};
  }
  return std::nullopt;
}

std::optional<CountedLoop> CountedLoop::ofIntOrLong(const Loop& loop) {
  const std::optional<CountedLoop> counted = of(loop);
  return counted ? counted : of(loop, Type::I64);
}

void CountedLoop::testAgainst(Node* bound) const {
  Node* test = tester()->last;
  test->test().cond = indexOfBody() == 0 ? cond : negate(cond);
  test->inputs[0] = counter;
  test->inputs[1] = bound;
}

std::optional<LinearIndex> LinearIndex::of(Node* value, const Loop& loop, const Node* counter, int depth) {
  value = value->root();
  if (value == counter) return LinearIndex{1};
  if (value->isConst()) return LinearIndex{0, value->bits()};
  if (!loop.defines(value)) return LinearIndex{0, 0, value};
  if (depth == 0 || !(value->is(Op::Add) || value->is(Op::Sub) || value->is(Op::Mul) || value->is(Op::Shl)))
    return std::nullopt;
  const std::optional<LinearIndex> a = of(value->in(0), loop, counter, depth - 1);
  const std::optional<LinearIndex> b = of(value->in(1), loop, counter, depth - 1);
  if (!a || !b) return std::nullopt;
  if (value->is(Op::Add) || value->is(Op::Sub)) {
    if (a->invariant != nullptr && b->invariant != nullptr) return std::nullopt;
    const int sign = value->is(Op::Add) ? 1 : -1;
    return LinearIndex{a->scale + sign * b->scale, a->offset + sign * b->offset,
                       a->invariant != nullptr ? a->invariant : b->invariant,
                       b->invariant != nullptr ? sign * b->sign : a->sign};
  }
  const int64_t factor = value->is(Op::Mul) ? b->offset : int64_t{1} << (b->offset & 31);
  if (!value->in(1)->root()->isConst() || a->invariant != nullptr || std::abs(factor) > kLargestIndexFactor)
    return std::nullopt;
  return LinearIndex{a->scale * factor, a->offset * factor};
}

static int64_t factorOf(const Node* product) {
  const int64_t constant = product->in(1)->bits();
  return product->is(Op::Mul) ? constant : static_cast<int64_t>(uint64_t{1} << (constant & 63));
}

std::optional<int64_t> longScaleOf(Node* value, const Loop& loop, const CountedLoop& counted, int depth) {
  auto isSmall = [](int64_t scale) { return -kLargestLongScale <= scale && scale <= kLargestLongScale; };
  value = value->root();
  if (!loop.defines(value)) return 0;
  if (counted.isWideCounter(value)) return 1;
  const bool isSum = value->is(Op::Add) || value->is(Op::Sub);
  const bool isProduct = (value->is(Op::Mul) || value->is(Op::Shl)) && value->in(1)->isConst();
  if (depth == 0 || (!isSum && !isProduct)) return std::nullopt;
  const std::optional<int64_t> a = longScaleOf(value->in(0), loop, counted, depth - 1);
  const std::optional<int64_t> b = isSum ? longScaleOf(value->in(1), loop, counted, depth - 1) : factorOf(value);
  if (!a || !b || !isSmall(*b)) return std::nullopt;
  const int64_t scale = isProduct ? *a * *b : (value->is(Op::Add) ? *a + *b : *a - *b);
  return isSmall(scale) ? std::optional(scale) : std::nullopt;
}

}  // namespace jit
