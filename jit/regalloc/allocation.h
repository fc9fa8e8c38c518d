// Linear-scan register allocation on SSA form, with interval splitting.
//
// A node has four positions: moves come at its own, it reads its inputs at kRead, writes its result at kWrite, and its
// frame state is read at kAfter. Constants have no intervals; the code generator makes them where they are needed.
#pragma once

#include <vector>

#include "jit/ir/graph.h"
#include "jit/regalloc/register_model.h"
#include "port/problem.h"

namespace jit {

constexpr uint32_t kRead = 1;
constexpr uint32_t kWrite = 2;
constexpr uint32_t kAfter = 3;
constexpr uint32_t kPositionsPerNode = 4;
constexpr uint32_t kNever = UINT32_MAX;

inline bool hasInterval(const Node* value) { return value->block != nullptr && value->type != Type::Void; }

// Whether the node may enter the runtime other than by a call, and so with values in registers.
inline bool mayTakeSlowPath(const Node* node) {
  return node->is(Op::SlowCall) || (node->state != nullptr && !node->is(Op::Call) && !node->is(Op::KeepAlive));
}
inline bool returnsFromSlowPath(const Node* node) { return node->hasEffect(kStops); }

// Stands for the number of an input when a value is part of the address of a folded load.
constexpr size_t kInAddress = SIZE_MAX;

// Visits the values that a node reads, as (value, the number of the input), looking through folded loads.
template <typename Visit>
void forEachOperand(const Node* node, Visit visit) {
  for (size_t i = 0; i < node->inputCount; ++i) {
    Node* input = node->in(i);
    if (input->isFolded) {
      for (size_t j = 0; j < input->inputCount; ++j) {
        if (hasInterval(input->in(j))) visit(input->in(j), kInAddress);
      }
    } else if (hasInterval(input)) {
      visit(input, i);
    }
  }
}

struct Range {
  uint32_t from;
  uint32_t to;  // exclusive
};

struct Use {
  uint32_t position;
  bool required;  // otherwise a register is only preferred
};

struct Lifetime;

// A piece of a lifetime, during which the value stays in one register or in its stack slot.
struct Interval {
  Lifetime* lifetime;
  uint32_t from;
  uint32_t to;
  uint32_t cursor;  // the first of the lifetime's ranges that the scan has not passed
  int8_t reg;       // negative on the stack
};

// Everywhere that one value is live and used. Linear scan splits it into intervals.
struct Lifetime {
  Node* value;  // null for a temporary
  Type type;
  int8_t fixedHint;             // the register in which it arrives or is passed
  bool storedAtDefinition;      // its slot is valid throughout; otherwise it is stored whenever it leaves a register
  int32_t slot;                 // negative if it has none
  Lifetime* hint;               // the input whose register it would best take over
  Lifetime* phi;                // a phi that it flows into
  List<Range> ranges;           // rising
  List<Use> uses;               // rising
  List<Interval*> pieces;       // rising
  mutable Interval* lastFound;  // by pieceAt, whose callers mostly ask about nearby positions

  [[nodiscard]] Interval* pieceAt(uint32_t position) const {
    if (pieces.size() == 1) return pieces[0];
    const bool isSame = lastFound != nullptr && lastFound->from <= position && position < lastFound->to;
    return isSame ? lastFound : lastFound = searchPieces(position);
  }
  [[nodiscard]] Interval* searchPieces(uint32_t position) const;
  [[nodiscard]] Location locationOf(const Interval* piece) const {
    return piece->reg >= 0 ? Location::inRegister(piece->reg) : Location::onStack(slot);
  }
};

struct Move {
  Location from;
  Location to;
  Type type;
  Node* constant;  // the value to make, if `from` is a Constant
};

struct Root {
  Location location;
  bool compressed;
};

struct Allocation {
  // The moves before one node, and the roots at it. Each list of moves is done in parallel.
  struct Step {
    List<Move> moves;
    List<Move> spills;  // after the moves
    List<Root> roots;
    // The runtime keeps only the low lane of a register, so these vectors wait in their slots while it runs.
    List<Move> parked;
    std::array<Lifetime*, kMostTemporaries> temporaries;
  };
  struct BlockInfo {
    uint32_t from;
    uint32_t to;
    std::span<uint32_t> liveIn;  // the ids of the values
    List<Move> entryMoves;
    List<Move> exitMoves;
  };

  const RegisterModel& model;
  std::vector<Location> parameters;  // where each arrives; on the stack, counted from the caller's stack pointer
  std::vector<Block*> order;
  std::vector<BlockInfo> blocks;     // by Block::order
  std::vector<Lifetime*> lifetimes;  // by Node::id; temporaries follow
  std::vector<Step> steps;           // by position / kPositionsPerNode
  std::vector<Block*> blockOfStep;
  std::vector<uint32_t> calls;  // their kWrite positions, at which no register survives
  std::vector<Node*> safepoints;
  Type widestVector = Type::Void;
  int32_t frameBytes = 0;  // outgoing arguments, then spill slots

  [[nodiscard]] Location locationAt(const Node* value, uint32_t position) const {
    if (value->isConst()) return {Location::Kind::Constant};
    if (value->is(Op::Thread)) return Location::inRegister(model.thread);
    const Lifetime* lifetime = lifetimes[value->id];
    return lifetime->locationOf(lifetime->pieceAt(position));
  }
  [[nodiscard]] Need needOf(const Node* node, size_t input) const {
    return input == kInAddress ? Need::Register : model.needOf(node, input);
  }
  [[nodiscard]] const Step& stepOf(const Node* node) const { return steps[node->position / kPositionsPerNode]; }
  [[nodiscard]] Block* blockAt(uint32_t position) const { return blockOfStep[position / kPositionsPerNode]; }
};

// The stages, in order.
void layOutBlocks(Graph& graph, Allocation& allocation);
void buildLifetimes(Graph& graph, Allocation& allocation);
void scanLinearly(Graph& graph, Allocation& allocation);
void resolveMoves(Graph& graph, Allocation& allocation);
// For resolveMoves. Gives a slot to each vector that needs one, and fills in Step::parked.
void parkVectors(Graph& graph, Allocation& allocation);

// Checks the result by running its moves on the names of values.
Problem checkAllocation(Graph& graph, const Allocation& allocation);

}  // namespace jit
