// Translates the body of a loop into vector nodes that do several of its iterations at once.
#pragma once

#include "jit/passes/vector_checks.h"

namespace jit {

class VectorBody {
 public:
  // Invariant values are computed by `setup`.
  VectorBody(const VectorPlan& plan, const VectorEntry& entry, VectorBuilder& setup, VectorBuilder& code, int lanes)
      : plan_(plan), entry_(entry), setup_(setup), code_(code), graph_(code.graph), lanes_(lanes) {}

  // Starts on the iterations from `done + skipped`. If `active` is not null, only that many are made; it is a long.
  // `partials` has a vector for each reduction.
  void begin(Node* done, int skipped, Node* active, std::span<Node* const> partials);
  // Does all that precedes the first store of a loop with exits. Returns a mask of any size of lane, which is set
  // somewhere if an iteration would leave; or null if there is no exit.
  struct Mask {
    Node* vector = nullptr;  // null stands for all lanes
    Access lane = Access::None;
  };
  Mask findExits();
  // Does the rest, and returns the new partial results.
  std::vector<Node*> finish();

  Mask combine(LaneOp op, const Mask& a, const Mask& b);
  static Access laneOf(Type type);

 private:
  // vector_body.cpp
  void makeAccesses(size_t endTurn);
  Node* maskAs(const Mask& mask, Access lane);
  Mask maskOf(const Node* test, bool holds);
  Mask maskOfBlock(const Block* block);
  Mask maskOfEdge(const Block* from, const Block* to);
  Mask within(const Mask& outer, const Mask& inner) {
    return outer.vector != nullptr ? combine(LaneOp::And, inner, outer) : inner;
  }
  Node* activeLanes(Access lane, bool isRising);
  VectorBuilder::Address addressOf(const LoopAccess& access, Access lane, int part);
  Node* inLaneOrder(const LoopAccess& access, Access lane, Node* vector);
  Node* loadPart(const LoopAccess& access, Access lane, int part);
  Node* load(const LoopAccess& access);
  void store(const LoopAccess& access);
  template <typename SourceOf>
  Node* shuffle(Access lane, std::span<Node* const> sources, SourceOf sourceOf);

  // vector_values.cpp
  // A vector in which each lane has as many of the value's low bits as it can hold, and a long lane all of them.
  Node* vectorOf(Node* value, Access lane);
  Node* compute(Node* value, Access lane);
  // Marks the body as one that cannot be vectorised, and returns a stand-in.
  Node* giveUp(Access lane);
  Node* invariant(Node* value, Access lane);
  Node* progression(const Linear& value, Access lane);
  Node* loaded(const LoopAccess& access, Access as, Access lane);
  Node* extended(Node* value, Access from, Access lane);
  Node* converted(Node* value, Access lane);
  Node* shifted(Node* value, LaneOp op, Access lane);
  Node* ordered(Node* value, LaneOp op, Access lane);
  Node* merged(Node* phi, Access lane);
  Node* apply(LaneOp op, Node* value, Access lane);
  // The narrowest lane that holds all of each value. It may be unsigned.
  Access exactLane(std::initializer_list<Node*> values);
  Type typeFor(Access lane) { return code_.typeFor(lane, lanes_); }
  [[nodiscard]] int iterationOf(int lane) const { return plan_.isRising ? lane : lanes_ - 1 - lane; }

  using Values = std::map<std::pair<const Node*, Access>, Node*>;
  const VectorPlan& plan_;
  const VectorEntry& entry_;
  VectorBuilder& setup_;
  VectorBuilder& code_;
  Graph& graph_;
  int lanes_;
  Values invariants_;

  // These describe the iterations under way.
  Node* done_ = nullptr;
  int skipped_ = 0;
  Node* active_ = nullptr;
  std::vector<Node*> partials_;
  size_t turn_ = 0;
  Values values_;
  std::map<const Node*, Node*> loads_;
  std::map<std::tuple<size_t, int64_t, Access, int>, Node*> parts_;  // loaded since the last store
  std::map<const Block*, Mask> blockMasks_;
};

}  // namespace jit
