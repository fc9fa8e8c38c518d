// Graph::analyze: reverse postorder, dominators, natural loops and block frequencies.
//
// The graph is reducible, so an edge to a block that is no later in reverse postorder is a back edge. One pass in that
// order then finds the dominators: a block's is the common dominator of its forward predecessors.
#include "jit/ir/graph.h"

namespace jit {
namespace {

constexpr uint32_t kUnreached = UINT32_MAX;
constexpr float kMostTrips = 1e6F;  // the estimate for a loop that has never been seen to end
// Frequencies are multiplied along paths and through nests of loops. These bounds keep them finite and above zero.
constexpr float kLeastFrequency = 1e-12F;
constexpr float kMostFrequency = 1e12F;

void orderBlocks(Graph& graph) {
  for (Block* block : graph.blocks) block->order = kUnreached;
  std::vector<Block*> postorder;
  postorder.reserve(graph.blocks.size());
  std::vector<std::pair<Block*, size_t>> path;
  path.reserve(graph.blocks.size());
  path.emplace_back(graph.entry(), 0);
  graph.entry()->order = 0;
  while (!path.empty()) {
    auto& [block, next] = path.back();
    if (next == block->successors.size()) {
      postorder.push_back(block);
      path.pop_back();
    } else if (Block* successor = block->successors[next++]; successor->order == kUnreached) {
      successor->order = 0;
      path.emplace_back(successor, 0);
    }
  }
  graph.blocks.assign(postorder.rbegin(), postorder.rend());
  for (Block* block : graph.blocks) {
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      if (block->predecessors[i]->order == kUnreached) Graph::removePredecessor(block, i);
    }
  }
}

void absorbSuccessor(Block* block) {
  Block* successor = block->successors[0];
  block->unlink(block->last);
  for (Node* node : successor->nodes()) {
    if (node->is(Op::Pi) && node->refinement().anchor == successor) node->refinement().anchor = block;
    block->append(node);
  }
  block->successors = successor->successors;
  for (Block* next : block->successors) next->predecessors[next->predecessors.indexOf(successor)] = block;
  successor->order = kUnreached;
}

void joinStraightRuns(Graph& graph) {
  for (Block* block : graph.blocks) {
    if (block->predecessors.size() != 1) continue;
    for (Node* phi : block->phis) phi->forward = phi->in(0);
    block->phis.truncate(0);
  }
  for (Block* block : graph.blocks) {
    if (block->order == kUnreached) continue;
    while (block->last->is(Op::Goto) && block->successors[0]->predecessors.size() == 1) absorbSuccessor(block);
  }
  std::erase_if(graph.blocks, [](const Block* block) { return block->order == kUnreached; });
  for (size_t i = 0; i < graph.blocks.size(); ++i) graph.blocks[i]->order = i;
}

void findDominators(Graph& graph) {
  for (Block* block : graph.blocks) {
    Block* dominator = nullptr;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->order >= block->order) continue;
      dominator = dominator != nullptr ? commonDominator(dominator, predecessor) : predecessor;
    }
    block->setDominator(dominator);
    block->loop = nullptr;
  }
}

// Walks backwards from the latches in `work` to the header. Inner loops were found first, and are stepped over whole.
void collectLoop(Loop* loop, std::vector<Block*>& work) {
  loop->header->loop = loop;
  while (!work.empty()) {
    Block* block = work.back();
    work.pop_back();
    if (block->loop == nullptr) {
      block->loop = loop;
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
      continue;
    }
    Loop* inner = block->loop;
    while (inner->parent != nullptr) inner = inner->parent;
    if (inner == loop) continue;
    inner->parent = loop;
    loop->isInnermost &= inner->header->isSlowPath;
    work.push_back(inner->preheader());
  }
}

void findLoops(Graph& graph) {
  graph.loops.clear();
  std::vector<Block*> work;
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block* header = graph.blocks[i];
    for (Block* predecessor : header->predecessors) {
      if (predecessor->order >= header->order) work.push_back(predecessor);
    }
    if (work.empty()) continue;
    graph.loops.push_back(graph.arena.make<Loop>(header, nullptr, 0U, true, 1.0F));
    collectLoop(graph.loops.back(), work);
  }
  for (size_t i = graph.loops.size(); i-- > 0;) {
    Loop* loop = graph.loops[i];
    loop->depth = loop->parent != nullptr ? loop->parent->depth + 1 : 1;
  }
  for (Block* block : graph.blocks) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.push(graph.arena, block);
  }
}

// Gives the first block the frequency 1, and the others theirs relative to it.
void spreadFrequencies(std::span<Block*> blocks) {
  blocks[0]->frequency = 1;
  for (Block* block : blocks.subspan(1)) {
    float sum = 0;
    for (const Block* predecessor : block->predecessors) {
      if (predecessor->order >= block->order) continue;
      sum += predecessor->frequency * (predecessor->successors.size() > 1 ? block->likelihood : 1);
    }
    block->frequency =
        std::clamp(block->isLoopHeader() ? sum * block->loop->trips : sum, kLeastFrequency, kMostFrequency);
  }
}

// A loop that takes a back edge with probability p makes 1 / (1 - p) trips. Inner loops are estimated first.
void estimateFrequencies(Graph& graph) {
  for (Loop* loop : graph.loops) {
    spreadFrequencies({loop->blocks.begin(), loop->blocks.size()});
    float again = 0;
    for (size_t i = 1; i < loop->header->predecessors.size(); ++i) again += loop->header->predecessors[i]->frequency;
    loop->trips = 1 / std::max(1 - again, 1 / kMostTrips);
  }
  spreadFrequencies(graph.blocks);
}

}  // namespace

void Graph::analyze() {
  orderBlocks(*this);
  joinStraightRuns(*this);
  findDominators(*this);
  findLoops(*this);
  estimateFrequencies(*this);
}

}  // namespace jit
