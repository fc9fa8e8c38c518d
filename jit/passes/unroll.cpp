// Loop unrolling. A small counted loop of one block gets a copy in front of it, which does several iterations for each
// test while that many are left. The original loop finishes the rest.
//
//                                        for (; i < n - 1; i += 2) { body(i); body(i + 1) }
//   for (; i < n; ++i) body(i)     =>    for (; i < n; ++i) body(i)
//
// The iterations run in their old order. Each copy of a guard has its own frame state, so it deoptimises to its own
// iteration.
#include <unordered_map>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr float kLeastTrips = 20;
constexpr int kMostUnrolledNodes = 48;  // in all the copies of a body together

// Returns 1 if the loop should be left alone.
int copiesFor(const Loop& loop, const CountedLoop& counted) {
  int size = 0;
  for (const Node* node : counted.body->nodes()) {
    const bool mayStop =
        node->state != nullptr && !node->is(Op::Guard) && !node->is(Op::KeepAlive) && !node->mayFault();
    if (node->type == Type::Vec || mayStop || node->is(Op::Call)) return 1;
    const bool isDisplacement = node->is(Op::Add) && node->type == Type::I64 && node->in(1)->isConst();
    if (!node->is(Op::Pi) && !node->is(Op::Barrier) && !node->is(Op::KeepAlive) && !isDisplacement) ++size;
  }
  if (loop.header->first != loop.header->last || loop.trips < kLeastTrips || 2 * size > kMostUnrolledNodes) return 1;
  return 4 * size > kMostUnrolledNodes ? 2 : 4;
}

class Unroller {
 public:
  Unroller(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  void run(int copies) {
    const List<Node*>& phis = loop_.header->phis;
    Node* limit = shortenedLimit(graph_, loop_, counted_, copies);
    Block* header = prependLoop(graph_, loop_);
    std::vector<Node*> newPhis;
    for (Node* phi : phis) {
      Node* added = newPhis.emplace_back(graph_.newPhi(header, phi->type));
      added->stamp = phi->stamp;
      graph_.addInput(added, phi->in(0));
      phi->inputs[0] = copies_[phi] = added;
    }
    body_ = closeLoop(graph_, loop_, header, {counted_.strictCond(), copies_[counted_.counter], limit},
                      loop_.trips / static_cast<float>(copies));
    std::vector<Node*> next(phis.size());
    for (int iteration = 0; iteration < copies; ++iteration) {
      for (Node* node : counted_.body->nodes()) {
        if (!node->is(Op::Goto)) copies_[node] = duplicate(node, iteration);
      }
      for (size_t i = 0; i < phis.size(); ++i) next[i] = copyOf(phis[i]->in(1));
      for (size_t i = 0; i < phis.size(); ++i) copies_[phis[i]] = next[i];
    }
    for (size_t i = 0; i < phis.size(); ++i) graph_.addInput(newPhis[i], next[i]);
  }

 private:
  Node* copyOf(Node* value) {
    const auto found = copies_.find(value);
    return found != copies_.end() ? found->second : value;
  }

  FrameState* duplicate(const FrameState* state) {
    FrameState* copy = graph_.clone(state);
    copy->caller = nullptr;
    copy->forEachSlot(graph_.newMark(), [&](Node*& slot) { slot = copyOf(slot); });
    if (state->caller != nullptr) copy->caller = duplicate(state->caller);
    return copy;
  }

  // How far an access's index moves in each iteration, if that is a small constant. An index of 32 bits is
  // zero-extended in an address, which is right only for an array: the first iteration's index is in bounds, and so not
  // negative.
  [[nodiscard]] std::optional<int64_t> strideOf(const Node* access) const {
    std::optional<int64_t> scale;
    if (access->index()->type == Type::I64) {
      scale = longScaleOf(access->index(), loop_, counted_);
    } else if (!access->place().isRaw() && counted_.counter->type == Type::I32) {
      if (const auto index = LinearIndex::of(access->index(), loop_, counted_.counter)) scale = index->scale;
    }
    if (!scale || std::abs(*scale * counted_.step) > kMostIndexOffset) return std::nullopt;
    return *scale * counted_.step;
  }

  // Later iterations use the first one's index, with a displacement.
  void shareIndex(const Node* original, Node* access, int iteration) {
    const std::optional<int64_t> stride = strideOf(original);
    if (!stride) return;
    if (iteration == 0) firstIndexes_[original] = access->in(1);
    access->inputs[1] = firstIndexes_[original];
    access->place().offset += static_cast<int32_t>(iteration * *stride * (1 << access->place().scale));
  }

  Node* duplicate(const Node* node, int iteration) {
    Node* copy = graph_.clone(node);
    for (size_t i = 0; i < copy->inputCount; ++i) copy->inputs[i] = copyOf(copy->in(i));
    if (node->state != nullptr) copy->state = duplicate(node->state);
    if (node->has(PayloadBit::Place) && node->index() != nullptr) shareIndex(node, copy, iteration);
    Node* folded = fold(graph_, copy);
    if (folded == copy) body_->insertBefore(body_->last, copy);
    return folded;
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Block* body_ = nullptr;
  std::unordered_map<const Node*, Node*> copies_;
  std::unordered_map<const Node*, Node*> firstIndexes_;
};

}  // namespace

void unrollLoops(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    const std::optional<CountedLoop> counted =
        loop->blocks.size() == 2 ? CountedLoop::ofIntOrLong(*loop) : std::nullopt;
    const int copies = counted && counted->cond != Cond::Ne ? copiesFor(*loop, *counted) : 1;
    if (copies == 1) continue;
    Unroller(graph, *loop, *counted).run(copies);
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace jit
