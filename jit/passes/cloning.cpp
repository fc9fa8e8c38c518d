// Every edge that leaves the region first gets two empty blocks: a landing, which is copied with the region, and an
// exit, where the landings meet.
//
// A value of the region dominated its uses, so on any path to a use it was last computed by the copy that the path last
// left. Which copy that is does not depend on the value. One walk therefore finds the blocks where different copies
// meet, and a phi is made there only when a use asks for one.
#include "jit/passes/cloning.h"

#include "jit/passes/loops.h"

namespace jit {
namespace {

// The state at which an allocation that escape analysis has put off to the block's end would report running out of
// memory.
FrameState* lastStateUpTo(const Block* block) {
  for (; block != nullptr; block = block->dominator) {
    for (const Node* node = block->last; node != nullptr; node = node->previous) {
      if (node->state != nullptr && node->state->resume != Resume::Never) return node->state;
    }
  }
  return nullptr;
}

}  // namespace

RegionCopier::RegionCopier(Graph& graph, std::vector<Block*> blocks) : graph_(graph), head_(blocks.front()) {
  for (Block* block : blocks) include(block);
  for (Block* block : graph.blocks) {
    // The header of an outer loop comes earlier, but its phis may take values of the region.
    const bool isOuterHeader = block->isLoopHeader() && block->loop->contains(head_);
    if (!contains(block) && (block->order > head_->order || isOuterHeader)) later_.push_back(block);
  }
  if (head_->isLoopHeader()) oldCheckpoint_ = checkpointBefore(*head_->loop);
  for (Block* block : blocks) {
    for (size_t i = 0; i < block->successors.size(); ++i) {
      if (!contains(block->successors[i])) isolateExit(block, i);
    }
  }
}

void RegionCopier::include(Block* block) {
  blocks_.push_back(block);
  if (isInRegion_.size() <= block->id) isInRegion_.resize(block->id + 1);
  isInRegion_[block->id] = true;
}

void RegionCopier::isolateExit(Block* from, size_t successor) {
  Block* target = from->successors[successor];
  Block* landing = from->successors[successor] = graph_.newBlock();
  Block* exit = target->predecessors[target->predecessors.indexOf(from)] = graph_.newBlock();
  landing->predecessors.push(graph_.arena, from);
  landing->likelihood = std::exchange(target->likelihood, 1);
  if (Node* caught = target->first; caught->is(Op::Caught)) {
    Graph::remove(caught);
    landing->append(caught);
  }
  graph_.jump(landing, exit);
  if (FrameState* state = graph_.hasCheckpoints ? lastStateUpTo(from) : nullptr) {
    exit->append(graph_.make(Op::Checkpoint, Type::Void));
    exit->last->state = state;
  }
  exit->append(graph_.make(Op::Goto, Type::Void));
  exit->successors.push(graph_.arena, target);
  include(landing);
  exits_.push_back(exit);
}

Arrival RegionCopier::detach(size_t edge) {
  Arrival arrival{head_->predecessors[edge], {}};
  for (const Node* phi : head_->phis) arrival.values.push_back(phi->in(edge));
  Graph::remove(arrival.block->last);
  arrival.block->successors.truncate(0);
  if (!head_->isLoopHeader()) Graph::removePredecessor(head_, edge);
  return arrival;
}

// Nodes share states, so a state that must change is copied, and so are those that name it as their caller.
template <typename Map>
FrameState* RegionCopier::rewrite(FrameState* state, States& done, Map map) {
  if (state == nullptr) return nullptr;
  if (const auto found = done.find(state); found != done.end()) return found->second;
  FrameState* caller = rewrite(state->caller, done, map);
  bool changes = caller != state->caller;
  state->forEachOwnSlot([&](const Node* value) { changes |= value->block != nullptr && contains(value->block); });
  FrameState* result = changes ? graph_.clone(state) : state;
  if (changes) {
    result->caller = caller;
    result->forEachOwnSlot([&](Node*& slot) { slot = map(slot); });
  }
  return done[state] = result;
}

Arrival RegionCopier::copy(const Arrival& arrival) {
  Copy& copy = copies_.emplace_back();
  for (size_t i = 0; i < arrival.values.size(); ++i) copy.values[head_->phis[i]] = arrival.values[i];
  States states;
  for (const Block* block : blocks_) {
    Block* twin = copy.blocks[block] = graph_.newBlock();
    twin->likelihood = block->likelihood;
    for (const Node* phi : block != head_ ? block->phis : List<Node*>()) {
      Node* added = copy.values[phi] = graph_.clone(phi);
      added->block = twin;
      twin->phis.push(graph_.arena, added);
    }
    for (const Node* node : block->nodes()) {
      Node* added = copy.values[node] = graph_.clone(node);
      for (size_t i = 0; i < added->inputCount; ++i) added->inputs[i] = copy.of(added->in(i));
      added->state = rewrite(node->state, states, [&](Node* value) { return copy.of(value); });
      twin->append(added);
    }
  }
  Arrival again{};
  for (const Block* block : blocks_) copyEdges(block, again);
  graph_.jump(arrival.block, copyOf(head_));
  return again;
}

void RegionCopier::copyEdges(const Block* block, Arrival& again) {
  Block* twin = copyOf(block);
  if (block != head_) {
    for (const Block* predecessor : block->predecessors) twin->predecessors.push(graph_.arena, copyOf(predecessor));
    for (Node* phi : twin->phis) {
      for (size_t i = 0; i < phi->inputCount; ++i) phi->inputs[i] = copyOf(phi->in(i));
    }
  }
  for (Block* successor : block->successors) {
    if (!contains(successor)) {
      graph_.link(twin, successor);
    } else if (successor != head_) {
      twin->successors.push(graph_.arena, copyOf(successor));
    } else {
      if (again.block == nullptr) {
        again.block = graph_.newBlock();
        for (const Node* phi : head_->phis)
          again.values.emplace_back(graph_.newPhi(again.block, phi->type))->stamp = phi->stamp;
      }
      graph_.link(twin, again.block);
      const size_t edge = head_->predecessors.indexOf(const_cast<Block*>(block));
      for (size_t i = 0; i < again.values.size(); ++i)
        graph_.addInput(again.values[i], copyOf(head_->phis[i]->in(edge)));
    }
  }
}

// Passes hoist guards to the checkpoint before a loop, so a loop that is entered from a new place needs a new one. The
// header's poll has its state, in terms of the phis.
void RegionCopier::addCheckpoint(const Arrival& arrival) {
  const Node* poll = oldCheckpoint_ != nullptr ? pollOf(*head_->loop) : nullptr;
  if (poll == nullptr) return;
  bool isKnown = true;
  States states;
  Node* checkpoint = graph_.make(Op::Checkpoint, Type::Void);
  checkpoint->loopEntry() = oldCheckpoint_->loopEntry();
  checkpoint->state = rewrite(poll->state, states, [&](Node* value) {
    while (value->is(Op::Pi) && contains(value->block)) value = value->in(0);
    if (value->block == nullptr || !contains(value->block)) return value;
    const size_t index = head_->phis.indexOf(value);
    isKnown &= index < arrival.values.size();
    return isKnown ? arrival.values[index] : value;
  });
  if (isKnown) arrival.block->append(checkpoint);
}

void RegionCopier::enterOriginal(const Arrival& arrival) {
  addCheckpoint(arrival);
  arrival.block->append(graph_.make(Op::Goto, Type::Void));
  arrival.block->successors.push(graph_.arena, head_);
  head_->predecessors[0] = arrival.block;
  for (size_t i = 0; i < arrival.values.size(); ++i) head_->phis[i]->inputs[0] = arrival.values[i];
}

Arrival RegionCopier::beginLoop(const Arrival& arrival) {
  addCheckpoint(arrival);
  Arrival header{graph_.newBlock(), {}};
  for (const Node* phi : head_->phis)
    header.values.emplace_back(graph_.newPhi(header.block, phi->type))->stamp = phi->stamp;
  closeLoop(header.block, arrival);
  return header;
}

void RegionCopier::closeLoop(Block* header, const Arrival& arrival) {
  graph_.jump(arrival.block, header);
  for (size_t i = 0; i < arrival.values.size(); ++i) graph_.addInput(header->phis[i], arrival.values[i]);
}

// Null where the region does not dominate, so that nothing can use its values.
RegionCopier::Version* RegionCopier::versionIn(const Block* block) const {
  const auto found = versionOf_.find(block);
  return found != versionOf_.end() ? found->second : nullptr;
}

// A loop that follows the region contains none of it, so only the edge that enters such a loop matters.
void RegionCopier::findVersion(Block* block) {
  const size_t edges = block->isLoopHeader() ? 1 : block->predecessors.size();
  Version* first = versionIn(block->predecessors[0]);
  bool differ = false;
  for (size_t i = 0; i < edges; ++i) {
    const Version* each = versionIn(block->predecessors[i]);
    if (each == nullptr) return;
    differ |= each != first;
  }
  versionOf_[block] = differ ? &(versions_[block] = {nullptr, block}) : first;
}

Node* RegionCopier::valueIn(Version* version, Node* value) {
  if (version == nullptr || value->block == nullptr || !contains(value->block)) return value;
  Block* merge = version->merge;
  if (merge == nullptr) return version->copy != nullptr ? version->copy->of(value) : value;
  if (const auto found = version->merged.find(value); found != version->merged.end()) return found->second;
  Node* merged = nullptr;
  if (value->is(Op::Pi) || value->is(Op::Guard)) {
    // The users depend on a test, which every copy has made. A Pi keeps them below the merge.
    Node* refined = valueIn(version, value->in(0));
    merged = graph_.makePi(refined, value->stamp);
    merge->insertBefore(refined->block == merge && refined->is(Op::Pi) ? refined->next : merge->first, merged);
  } else {
    merged = graph_.newPhi(merge, value->type);
    merged->stamp = value->stamp;
    for (const Block* predecessor : merge->predecessors)
      graph_.addInput(merged, valueIn(versionIn(predecessor), value));
  }
  return version->merged[value] = merged;
}

void RegionCopier::repair(Block* block) {
  // The list grows if this is a merge, but the new phis need no repair.
  for (size_t i = 0; i < block->phis.size(); ++i) {
    Node* phi = block->phis[i];
    if (phi->id >= firstRepair_) continue;
    for (size_t edge = 0; edge < phi->inputCount; ++edge)
      phi->inputs[edge] = valueIn(versionIn(block->predecessors[edge]), phi->in(edge));
  }
  Version* version = versionIn(block);
  if (version == nullptr) return;
  for (Node* node : block->nodes()) {
    for (size_t i = 0; i < node->inputCount; ++i) node->inputs[i] = valueIn(version, node->in(i));
    node->state = rewrite(node->state, version->states, [&](Node* value) { return valueIn(version, value); });
  }
}

void RegionCopier::finish() {
  firstRepair_ = graph_.nodeCount();
  for (Block* exit : exits_) {
    const Block* landing = exit->predecessors[0];
    versionOf_[landing] = &versions_[landing];
    for (const Copy& copy : copies_) {
      const Block* twin = copy.blocks.at(landing);
      versionOf_[twin] = &(versions_[twin] = {&copy, nullptr});
    }
    findVersion(exit);
  }
  for (Block* block : later_) findVersion(block);
  for (Block* block : exits_) repair(block);
  for (Block* block : later_) repair(block);
  graph_.analyze();
}

}  // namespace jit
