// Orders blocks for allocation and emission: loops stay together, the likelier successor comes next, and cold blocks
// come last, so that what they spill costs the hot ones nothing. A block always follows its dominator.
#include "jit/regalloc/allocation.h"

namespace jit {
namespace {

// A block is cold if it is the less likely successor, and runs this seldom compared with its loop or method.
constexpr float kMostColdLikelihood = 0.3F;
constexpr float kColdShare = 0.015F;

void markColdBlocks(Graph& graph) {
  for (Block* block : graph.blocks) {
    bool reachedWarm = block == graph.entry();
    for (const Block* predecessor : block->predecessors) {
      reachedWarm |=
          predecessor->order < block->order && !predecessor->isCold && (block->isSlowPath || !predecessor->isSlowPath);
    }
    const float usual = block->loop != nullptr ? block->loop->header->frequency : 1;
    const bool isRare = !block->isSlowPath && block->predecessors.size() == 1 &&
                        block->likelihood < kMostColdLikelihood && block->frequency < usual * kColdShare;
    block->isCold = !reachedWarm || isRare || (block->last->is(Op::Deopt) && block != graph.entry());
  }
}

uint32_t loopDepth(const Block* block) { return block->loop != nullptr ? block->loop->depth : 0; }

}  // namespace

void layOutBlocks(Graph& graph, Allocation& allocation) {
  markColdBlocks(graph);
  std::vector<uint32_t> waitingFor(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    for (const Block* predecessor : block->predecessors) {
      if (predecessor->order < block->order && !predecessor->isCold) ++waitingFor[block->order];
    }
  }
  std::vector<Block*>& order = allocation.order;
  order.reserve(graph.blocks.size());
  std::vector<std::vector<Block*>> readyAtDepth(graph.loops.size() + 1);
  std::vector<Block*> released;
  readyAtDepth[0].push_back(graph.entry());
  for (size_t depth = 0; depth > 0 || !readyAtDepth[0].empty();) {
    if (readyAtDepth[depth].empty()) {
      --depth;
      continue;
    }
    Block* block = readyAtDepth[depth].back();
    readyAtDepth[depth].pop_back();
    order.push_back(block);
    released.clear();
    for (Block* successor : block->successors) {
      if (successor->order > block->order && !successor->isCold && --waitingFor[successor->order] == 0) {
        released.push_back(successor);
      }
    }
    std::sort(released.begin(), released.end(), [](const Block* a, const Block* b) {
      return a->likelihood != b->likelihood ? a->likelihood < b->likelihood : a->id < b->id;
    });
    for (Block* successor : released) {
      readyAtDepth[loopDepth(successor)].push_back(successor);
      depth = std::max<size_t>(depth, loopDepth(successor));
    }
  }
  for (Block* block : graph.blocks) {
    if (block->isCold) order.push_back(block);
  }
}

}  // namespace jit
