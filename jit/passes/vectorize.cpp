// Loop vectorisation. A counted loop gets copies in front of it that do several iterations at a time, one in each lane
// of a vector. The original loop does whatever they leave, which is everything if the tests before them fail.
//
//                                                 if (n >= 8 && the arrays do not overlap badly) {
//                                                   for (; i <= n - 64; i += 64) four times a[i..i+15] = b[i..i+15] + k
//   for (; i < n; ++i) a[i] = b[i] + k     =>       for (; i <= n - 16; i += 16) a[i..i+15] = b[i..i+15] + k
//                                                   a[i..n-1] = b[i..n-1] + k, under a mask;  i = n
//                                                 }
//                                                 for (; i < n; ++i) a[i] = b[i] + k
//
// The copies have no frame states. If any lane would leave the loop or fail a guard, they stop before they have stored
// anything for those lanes, and the original loop runs into the exit.
//
// vector_plan.cpp, vector_reductions.cpp and vector_rolling.cpp analyse the loop, vector_checks.cpp makes the tests,
// and vector_body.cpp and vector_values.cpp translate the body. This file chooses the width and builds the loops.
#include "jit/passes/passes.h"
#include "jit/passes/vector_body.h"

namespace jit {
namespace {

constexpr int kLeastIterations = 8;         // fewer do not repay the tests and the final reduction
constexpr float kLeastTripsWithExits = 24;  // the original loop repeats the last vector's iterations
constexpr float kLeastVectorsToAlign = 24;  // an access that straddles two cache lines costs about as much as two
constexpr int kMostUnrolledNodes = 64;
constexpr int kMostCopies = 4;
constexpr int kMostPartials = 8;
constexpr float kMispredictionCost = 16;  // in nodes
constexpr float kVectorNodeCost = 1.5F;   // a processor has fewer units for vectors than for scalars
constexpr float kRarely = 0.02F;

struct Estimate {
  int nodes;
  int widestLane;
};

// Translates the body into a block that is then dropped. Null if the processor lacks something.
std::optional<Estimate> tryOut(Graph& graph, const VectorPlan& plan, int lanes) {
  Block setupBlock;
  Block codeBlock;
  VectorBuilder setup(graph, &setupBlock);
  VectorBuilder code(graph, &codeBlock);
  Node* number = graph.make(Op::Param, Type::I64);
  const VectorEntry entry{number, std::vector(plan.streams.size(), number)};
  std::vector<Node*> partials;
  for (const LoopReduction& each : plan.reductions) {
    const Access lane = VectorBody::laneOf(each.phi->type);
    partials.push_back(setup.splat(code.typeFor(lane, lanes), lane, 0));
    setup.reduce(*each.op, lane, partials.back());
  }
  VectorBody body(plan, entry, setup, code, lanes);
  body.begin(number, 0, nullptr, partials);
  body.findExits();
  body.finish();
  if (!setup.isSupported || !code.isSupported || code.widestBytes == 0) return std::nullopt;
  int nodes = 0;
  for (const Node* node : codeBlock.nodes()) nodes += isInteger(node->type) ? 0 : 1;
  return Estimate{std::max(nodes, 1), code.widestBytes / lanes};
}

float costOfIteration(const Loop& loop) {
  float cost = 0;
  for (const Block* block : loop.blocks) {
    const float share = block->frequency / loop.header->frequency;
    for (const Node* node : block->nodes()) cost += node->is(Op::Pi) || node->is(Op::Goto) ? 0 : share;
    if (block->last->is(Op::Branch))
      cost += share * kMispredictionCost * std::min(block->successors[0]->likelihood, block->successors[1]->likelihood);
  }
  return cost;
}

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const VectorPlan& plan)
      : graph_(graph),
        plan_(plan),
        trips_(plan.loop.trips * static_cast<float>(plan.copies)),
        code_(graph, nullptr),
        setup_(graph, nullptr) {}

  // Returns whether vectors can do the loop, and would gain.
  bool chooseWidth() {
    const std::optional<Estimate> narrowest = tryOut(graph_, plan_, 2);
    if (!narrowest) return false;
    lanes_ = graph_.vectors.bytes / narrowest->widestLane;
    while (lanes_ > 2 && static_cast<float>(lanes_) > trips_ * (graph_.vectors.hasMasks ? kMostCopies : 1)) lanes_ /= 2;
    // Twice the lanes, because a load of what the last vector has just stored would have to wait for the cache.
    if (!mayBeIndependent(plan_, 2 * lanes_)) return false;
    const bool shuffles = std::ranges::any_of(
        plan_.accesses, [](const LoopAccess& each) { return each.members > 1 && !each.isPacked(); });
    hasMaskedTail_ = graph_.vectors.hasMasks && !shuffles;
    const std::optional<Estimate> estimate = tryOut(graph_, plan_, lanes_);
    if (!estimate || (!hasMaskedTail_ && lanes_ % plan_.copies != 0)) return false;
    nodes_ = estimate->nodes;
    return static_cast<float>(nodes_ * plan_.copies) * kVectorNodeCost <
           costOfIteration(plan_.loop) * static_cast<float>(lanes_);
  }

  void run() {
    Block* preheader = plan_.loop.preheader();
    graph_.origin = plan_.counted.body->last->origin;
    Graph::remove(preheader->last);
    preheader->successors.truncate(0);
    code_.block = preheader;
    const bool hasHalfStep =
        !hasMaskedTail_ && lanes_ >= kLeastIterations && lanes_ / 2 % plan_.copies == 0 && plan_.reductions.empty();
    const int least = hasMaskedTail_ ? kLeastIterations : (hasHalfStep ? lanes_ / 2 : lanes_);
    std::vector<Block*> failed;
    entry_ = addEntryChecks(code_, plan_, lanes_, least, failed);
    setup_.block = code_.block;
    Progress progress{nullptr, graph_.i64(0), neutralPartials()};
    join({{code_.block, progress.done, progress.partials}});

    VectorBody body(plan_, entry_, setup_, code_, lanes_);
    const float vectors = trips_ / static_cast<float>(lanes_);
    if (hasMaskedTail_ && plan_.exits.empty() && vectors >= kLeastVectorsToAlign) align(body, progress);
    if (const int copies = copiesFor(vectors); copies > 1)
      addLoop(body, progress, lanes_, copies, vectors / static_cast<float>(copies));
    addLoop(body, progress, lanes_, 1, std::clamp<float>(vectors, 2, kMostCopies));
    if (hasMaskedTail_) addMaskedTail(body, progress);
    if (hasHalfStep) {
      VectorBody half(plan_, entry_, setup_, code_, lanes_ / 2);
      addLoop(half, progress, lanes_ / 2, 1, 1);
    }
    progress.block = code_.block;
    stopped_.push_back(progress);
    resumeOriginal(join(stopped_), failed);
    graph_.origin = nullptr;
  }

 private:
  // The state of the vector loops at the end of a block.
  struct Progress {
    Block* block;
    Node* done;  // how many iterations, as a long
    std::vector<Node*> partials;
  };

  [[nodiscard]] int copiesFor(float vectors) const {
    int copies = plan_.exits.empty() || !plan_.hasStores() ? kMostCopies : 1;
    while (copies > 1 && (copies * nodes_ > kMostUnrolledNodes || static_cast<float>(2 * copies) > vectors ||
                          copies * std::ssize(plan_.reductions) > kMostPartials))
      copies /= 2;
    return copies;
  }

  // An operation such as min gives the same if each lane starts with the initial value.
  static bool isIdempotent(LaneOp op) { return op != LaneOp::Add && op != LaneOp::Mul && op != LaneOp::Xor; }

  std::vector<Node*> neutralPartials() {
    std::vector<Node*> partials;
    for (const LoopReduction& each : plan_.reductions) {
      const Access lane = VectorBody::laneOf(each.phi->type);
      Node* start = isIdempotent(*each.op) ? each.phi->in(0) : graph_.i32(each.op == LaneOp::Mul ? 1 : 0);
      partials.push_back(setup_.broadcast(setup_.typeFor(lane, lanes_), lane, start));
    }
    return partials;
  }

  Node* newPhi(Node* first) {
    Node* phi = graph_.newPhi(code_.block, first->type);
    graph_.addInput(phi, first);
    return phi;
  }

  void addEdge(const Progress& phis, const Progress& from) {
    graph_.jump(from.block, phis.block);
    graph_.addInput(phis.done, from.done);
    for (size_t i = 0; i < from.partials.size(); ++i) graph_.addInput(phis.partials[i], from.partials[i]);
  }

  // Makes the blocks lead to a new current block. A single one may get further predecessors, if it asks for phis.
  Progress join(const std::vector<Progress>& paths, bool needsPhis = false) {
    Progress joined = paths[0];
    joined.block = code_.block = graph_.newBlock();
    graph_.jump(paths[0].block, joined.block);
    if (paths.size() == 1 && !needsPhis) return joined;
    joined.done = newPhi(joined.done);
    for (Node*& partial : joined.partials) partial = newPhi(partial);
    for (size_t i = 1; i < paths.size(); ++i) addEdge(joined, paths[i]);
    return joined;
  }

  // Goes on where the condition holds, and returns the block in which it does not.
  Block* continueIf(Cond cond, Node* a, Node* b, float likelihood) {
    graph_.branch(code_.block, cond, a, b, likelihood);
    Block* otherwise = code_.block->successors[1];
    code_.block = code_.block->successors[0];
    return otherwise;
  }

  Block* continueIfNone(const VectorBody::Mask& leaving) {
    return continueIf(Cond::Eq, code_.maskToBits(leaving.lane, leaving.vector), graph_.i64(0), 1 - kRarely);
  }

  void addStep(VectorBody& body, Progress& progress, Node* active, Node* next) {
    body.begin(progress.done, 0, active, progress.partials);
    if (const VectorBody::Mask leaving = body.findExits(); leaving.vector != nullptr)
      stopped_.push_back({continueIfNone(leaving), progress.done, progress.partials});
    progress.partials = body.finish();
    progress.done = next;
    progress.block = code_.block;
  }

  // Does so many iterations that the widest access, a store if possible, goes on at a multiple of its vector's size.
  void align(VectorBody& body, Progress& progress) {
    auto rank = [&](const LoopAccess& each) { return std::pair(std::abs(plan_.strideOf(each)), each.isStore()); };
    if (plan_.accesses.empty()) return;
    const LoopAccess& access = std::ranges::max(plan_.accesses, {}, rank);
    const int64_t stride = plan_.strideOf(access);
    if (stride == 0) return;
    Node* edge =
        code_.scalar(Op::Add, entry_.pointers[access.stream], access.groupOffset() - std::min<int64_t>(stride, 0));
    Node* bytes = stride > 0 ? code_.scalar(Op::Neg, Type::I64, {edge}) : edge;
    Node* active =
        code_.scalar(Op::And, code_.scalar(Op::Shr, bytes, std::countr_zero<uint64_t>(std::abs(stride))), lanes_ - 1);
    active = code_.scalar(Op::Min, active, entry_.count);
    addStep(body, progress, active, active);
  }

  // Each copy has partial results of its own, so that it need not wait for the one before. The test is unsigned, which
  // keeps the unroller from taking this for a counted loop.
  void addLoop(VectorBody& body, Progress& progress, int lanes, int copies, float trips) {
    const auto each = std::ssize(progress.partials);
    std::vector<Node*> partials = progress.partials;
    const std::vector<Node*> neutral = copies > 1 ? neutralPartials() : std::vector<Node*>();
    for (int copy = 1; copy < copies; ++copy) partials.insert(partials.end(), neutral.begin(), neutral.end());
    const int step = lanes * copies;
    Node* limit = code_.scalar(Op::Max, code_.scalar(Op::Sub, entry_.count, step - 1), graph_.i64(0));
    const Progress phis = join({{code_.block, progress.done, partials}}, true);
    Block* exit = continueIf(Cond::Below, phis.done, limit, trips / (trips + 1));
    Progress next = phis;
    if (copies == 1) {
      addStep(body, next, nullptr, nullptr);
    } else {
      VectorBody::Mask leaving;
      for (int copy = 0; copy < copies; ++copy) {
        body.begin(phis.done, copy * lanes, nullptr, std::span(phis.partials).subspan(copy * each, each));
        const VectorBody::Mask here = body.findExits();
        leaving = leaving.vector != nullptr ? body.combine(LaneOp::Or, leaving, here) : here;
        std::ranges::copy(body.finish(), next.partials.begin() + copy * each);
      }
      if (leaving.vector != nullptr) {  // the next loop finds out which vector it was
        Block* found = continueIfNone(leaving);
        Block* both = graph_.newBlock();
        graph_.jump(std::exchange(exit, both), both);
        graph_.jump(found, both);
      }
    }
    addEdge(phis, {code_.block, code_.scalar(Op::Add, phis.done, step), next.partials});
    code_.block = exit;
    progress = {exit, phis.done, {phis.partials.begin(), phis.partials.begin() + each}};
    for (auto i = each; i < std::ssize(phis.partials); ++i) {
      const LoopReduction& reduction = plan_.reductions[i % each];
      Node*& total = progress.partials[i % each];
      total = code_.lanewise(*reduction.op, VectorBody::laneOf(reduction.phi->type), {total, phis.partials[i]});
    }
  }

  void addMaskedTail(VectorBody& body, Progress& progress) {
    constexpr float kHasTail = 0.7F;
    stopped_.push_back({continueIf(Cond::Lt, progress.done, entry_.count, kHasTail), progress.done, progress.partials});
    addStep(body, progress, code_.scalar(Op::Sub, entry_.count, progress.done), entry_.count);
  }

  // The value that a phi of the original loop has after these iterations.
  Node* valueAfter(Node* phi, const Progress& progress) {
    const auto reduction = std::ranges::find(plan_.reductions, phi, &LoopReduction::phi);
    if (reduction == plan_.reductions.end()) {
      const int64_t step = *inductionStepOf(phi);
      Node* distance = step % plan_.copies == 0
                           ? code_.scalar(Op::Mul, progress.done, step / plan_.copies)
                           : code_.scalar(Op::Mul, code_.scalar(Op::Div, progress.done, plan_.copies), step);
      return code_.scalar(Op::Add, phi->in(0), code_.cast(phi->type, distance));
    }
    const LaneOp op = *reduction->op;
    Node* total =
        code_.reduce(op, VectorBody::laneOf(phi->type), progress.partials[reduction - plan_.reductions.begin()]);
    return isIdempotent(op)
               ? total
               : code_.scalar(op == LaneOp::Add ? Op::Add : (op == LaneOp::Mul ? Op::Mul : Op::Xor), total, phi->in(0));
  }

  void resumeOriginal(const Progress& progress, const std::vector<Block*>& failed) {
    Block* header = plan_.loop.header;
    Block* preheader = graph_.newBlock();
    for (Node* phi : header->phis) {
      Node* start = valueAfter(phi, progress);
      if (!failed.empty()) {
        Node* either = graph_.newPhi(preheader, phi->type);
        graph_.addInput(either, std::exchange(start, either));
        for (size_t i = 0; i < failed.size(); ++i) graph_.addInput(either, phi->in(0));
      }
      phi->inputs[0] = start;
    }
    graph_.jump(code_.block, preheader);
    for (Block* block : failed) graph_.jump(block, preheader);
    preheader->append(graph_.make(Op::Goto, Type::Void));
    preheader->successors.push(graph_.arena, header);
    header->predecessors[0] = preheader;
    plan_.counted.expectFewIterations();
  }

  Graph& graph_;
  const VectorPlan& plan_;
  float trips_;
  int lanes_ = 0;
  int nodes_ = 0;  // in one copy of the vector body
  bool hasMaskedTail_ = false;
  VectorBuilder code_;
  VectorBuilder setup_;
  VectorEntry entry_{};
  std::vector<Progress> stopped_;
};

}  // namespace

void vectorizeLoops(Graph& graph) {
  if (graph.vectors.bytes == 0) return;
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    const std::optional<VectorPlan> plan =
        2 * loop->trips >= kLeastIterations && !loop->header->isCold ? planVectorLoop(graph, *loop) : std::nullopt;
    if (!plan || loop->trips * static_cast<float>(plan->copies) <
                     (plan->exits.empty() ? kLeastIterations : kLeastTripsWithExits))
      continue;
    Vectorizer vectorizer(graph, *plan);
    if (!vectorizer.chooseWidth()) continue;
    vectorizer.run();
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace jit
