#include "jit/codegen/block_order.h"

namespace jit {
namespace {

constexpr float kFewestTripsToRotate = 2;
constexpr float kFewestTripsToAlign = 4;

// Whether the block chooses between two paths that are both usual ones.
bool forks(const Block* block) {
  return block->successors.size() > 1 && std::ranges::none_of(block->successors, &Block::isSlowPath);
}

// Loop rotation: a loop that tests at its top is written with the test at the bottom, and is entered by a jump to that.
// Each iteration then takes one jump and not two.
void rotate(const Loop& loop, const Allocation& allocation, std::vector<const Block*>& order) {
  if (loop.trips < kFewestTripsToRotate || loop.header->isSlowPath) return;
  const auto top = std::ranges::find(order, loop.header);
  const auto end = std::find_if(top, order.end(), [&](const Block* block) { return !loop.contains(block); });
  const auto test = std::find_if(top, end, forks);
  if (test == end || !(*test)->last->is(Op::Branch)) return;
  if (loop.contains((*test)->successors[0]) == loop.contains((*test)->successors[1])) return;
  const Block* bottom = end[-1];
  if (bottom->last->is(Op::Goto) && skipEmpty(allocation, bottom->successors[0]) == loop.header)
    std::rotate(top, test + 1, end);
}

}  // namespace

const Block* skipEmpty(const Allocation& allocation, const Block* block) {
  while (block->first->is(Op::Goto) && block->phis.empty() && !block->isLoopHeader() && block->order != 0) {
    const Allocation::BlockInfo& info = allocation.blocks[block->order];
    if (!info.entryMoves.empty() || !info.exitMoves.empty() || !allocation.stepOf(block->first).moves.empty()) break;
    block = block->successors[0];
  }
  return block;
}

std::vector<const Block*> emissionOrder(const Graph& graph, const Allocation& allocation, bool optimize) {
  std::vector<const Block*> order;
  order.reserve(allocation.order.size());
  auto addBlocks = [&](bool slowPaths) {
    for (const Block* block : allocation.order) {
      if (block->isSlowPath == slowPaths && skipEmpty(allocation, block) == block) order.push_back(block);
    }
  };
  addBlocks(false);
  if (optimize) {
    for (const Loop* loop : graph.loops) rotate(*loop, allocation, order);
  }
  addBlocks(true);
  return order;
}

bool isInLoopWorthAligning(const Block* block) {
  const Loop* loop = block->loop;
  return loop != nullptr && loop->isInnermost && loop->trips > kFewestTripsToAlign && !block->isCold &&
         !block->isSlowPath;
}

}  // namespace jit
