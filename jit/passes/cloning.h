// The kit for passes that copy code: peeling, unswitching, unrolling and duplication. It copies a region of blocks with
// one entry, its head, and then repairs SSA form and the frame states, wherever the copies meet again.
//
// A pass only says how control passes through the copies. This is all of loop peeling:
//
//   RegionCopier copier(graph, loop);
//   copier.enterOriginal(copier.copy(copier.detach()));
//   copier.finish();
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/ir/graph.h"

namespace jit {

// Control on its way to the head: a block with no terminator yet, and a value for each of the head's phis.
struct Arrival {
  Block* block;
  std::vector<Node*> values;
};

class RegionCopier {
 public:
  RegionCopier(Graph& graph, const Loop& loop) : RegionCopier(graph, {loop.blocks.begin(), loop.blocks.end()}) {}
  // The head comes first, and the blocks are in reverse postorder.
  RegionCopier(Graph& graph, std::vector<Block*> blocks);

  // Takes an edge away from the head. A loop must then get a new entry, from enterOriginal.
  Arrival detach(size_t edge = 0);
  // Runs a new copy of the region. The copy leaves as the original does, but its back edges, if it has any, meet in the
  // result.
  Arrival copy(const Arrival& arrival);
  void enterOriginal(const Arrival& arrival);

  // These put a new loop round the copies made between them. The first gives the header, which is still open.
  Arrival beginLoop(const Arrival& arrival);
  void closeLoop(Block* header, const Arrival& arrival);

  // In the latest copy. A value from outside the region is its own copy.
  [[nodiscard]] Node* copyOf(Node* value) const { return copies_.back().of(value); }
  [[nodiscard]] Block* copyOf(const Block* block) const { return copies_.back().blocks.at(block); }

  // Repairs the graph and analyses it. The Loop objects from before are then out of date.
  void finish();

 private:
  using States = std::unordered_map<const FrameState*, FrameState*>;
  struct Copy {
    std::unordered_map<const Node*, Node*> values;
    std::unordered_map<const Block*, Block*> blocks;

    [[nodiscard]] Node* of(Node* value) const {
      const auto found = values.find(value);
      return found != values.end() ? found->second : value;
    }
  };
  // What stands for the region's values in some blocks after it. Either control has come through one copy, or paths
  // through several have met in `merge`, which gets phis as they are needed.
  struct Version {
    const Copy* copy;
    Block* merge;
    std::unordered_map<const Node*, Node*> merged;
    States states;
  };

  [[nodiscard]] bool contains(const Block* block) const {
    return block->id < isInRegion_.size() && isInRegion_[block->id];
  }
  void include(Block* block);
  void isolateExit(Block* from, size_t successor);
  void addCheckpoint(const Arrival& arrival);
  void copyEdges(const Block* block, Arrival& again);
  template <typename Map>
  FrameState* rewrite(FrameState* state, States& done, Map map);
  Version* versionIn(const Block* block) const;
  void findVersion(Block* block);
  Node* valueIn(Version* version, Node* value);
  void repair(Block* block);

  Graph& graph_;
  std::vector<Block*> blocks_;
  Block* head_;
  std::vector<bool> isInRegion_;  // by Block::id
  std::vector<Block*> exits_;     // where each edge that leaves the region meets its copies
  std::vector<Block*> later_;     // the old blocks that may follow the region, in reverse postorder
  const Node* oldCheckpoint_ = nullptr;
  std::vector<Copy> copies_;
  uint32_t firstRepair_ = 0;                            // the id of the first node that `finish` makes
  std::unordered_map<const Block*, Version> versions_;  // by the block in which each begins
  std::unordered_map<const Block*, Version*> versionOf_;
};

}  // namespace jit
