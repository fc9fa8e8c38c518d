// Redundant-load elimination, with store-to-load forwarding.
//
//   store %p.x %v                       store %p.x %v
//   %a = load %p.x           =>         (users of %a get %v)
//   %b = load %q.y                      %b = load %q.y
//   %c = load %q.y                      (users of %c get %b)
//
// A load gives what was last stored to or loaded from its place, if nothing between them may write there. Where paths
// join, and at loop headers, the known value becomes a phi, which keeps a field in a register. A rare path that has
// lost the value loads it again; that is safe because the same access was made through the same checked base before.
// Loads and phis that turn out to be unused are left to dead-code elimination.
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr size_t kMostKnown = 40;  // places at one point, which are searched linearly

// A phi costs a register, and a move or a load on each edge. These limits keep phis to where they pay.
constexpr size_t kMostJoinEdges = 8;
constexpr size_t kMostHeaderEdges = 4;
constexpr size_t kMostCarried = 6;          // fields that one loop keeps in phis
constexpr float kMostReloadShare = 0.1F;    // of the arrivals at a join, those that must load the value again
constexpr float kLeastCarriedShare = 0.4F;  // of a loop's iterations, those that must load a field for it to be carried

struct Known {
  Node* access;  // a load or store of the place
  Node* value;
};
using Memory = std::vector<Known>;  // what is known of the heap at one point

Node* indexOf(const Node* access) { return access->index() != nullptr ? access->index()->root() : nullptr; }

bool isSamePlace(const Node* a, const Node* b) {
  return a->place().alias == b->place().alias && a->place().access == b->place().access &&
         a->in(0)->root() == b->in(0)->root() && indexOf(a) == indexOf(b);
}

// Alias analysis. A new object differs from every older one, and a[i] differs from a[i + constant].
bool mayOverlap(const Node* store, const Node* other) {
  if (aliasWrittenBy(store) != other->place().alias) return false;
  if (!store->is(Op::Store)) return true;
  const Node* a = store->in(0)->root();
  const Node* b = other->in(0)->root();
  auto existedBefore = [](const Node* node) { return node->isAllocation() || node->isConst() || node->is(Op::Param); };
  if (a != b && ((a->isAllocation() && existedBefore(b)) || (b->isAllocation() && existedBefore(a)))) return false;
  const Node* i = indexOf(store);
  const Node* j = indexOf(other);
  if (!store->indexesElements() || !other->indexesElements() || i == j ||
      store->place().access != other->place().access)
    return true;
  auto isNeighbour = [](const Node* sum, const Node* base) {
    return sum->is(Op::Add) && sum->in(0)->root() == base && sum->in(1)->isConst();
  };
  return !(i->isConst() && j->isConst()) && !isNeighbour(i, j) && !isNeighbour(j, i);
}

const Known* find(const Memory& memory, const Node* access) {
  const auto found =
      std::find_if(memory.begin(), memory.end(), [=](const Known& each) { return isSamePlace(each.access, access); });
  return found != memory.end() ? &*found : nullptr;
}

class LoadElimination {
 public:
  explicit LoadElimination(Graph& graph) : graph_(graph), atEnd_(graph.blocks.size()) {}

  void run() {
    for (Block* block : graph_.blocks) {
      Memory& memory = atEnd_[block->order];
      if (block->isLoopHeader()) {
        memory = enterLoop(*block->loop);
      } else if (block != graph_.entry()) {
        memory = block->predecessors.size() == 1 ? atEnd_[block->predecessors[0]->order] : join(block);
      }
      for (Node* node : block->nodes()) visit(node, memory);
    }
    for (const Known& carried : carried_) {
      const List<Block*>& predecessors = carried.value->block->predecessors;
      for (size_t i = 1; i < predecessors.size(); ++i)
        graph_.addInput(carried.value, valueAtEnd(predecessors[i], carried.access));
    }
  }

 private:
  static bool isPlainField(const Node* access) { return access->memory().isPlain() && access->memory().isField(); }

  Node* valueAtEnd(Block* block, const Node* access) {
    if (const Known* known = find(atEnd_[block->order], access)) return known->value;
    Node* load = graph_.insertBefore(block->last, Op::Load, typeOf(access->place().access), {access->base()});
    load->place() = access->place();
    load->memory().needs = access->memory().needs;
    load->stamp = access->stamp;
    return load;
  }

  Memory join(Block* block) {
    const List<Block*>& predecessors = block->predecessors;
    const Block* hottest = *std::max_element(predecessors.begin(), predecessors.end(),
                                             [](auto* a, auto* b) { return a->frequency < b->frequency; });
    Memory memory;
    for (const Known& known : atEnd_[hottest->order]) {
      float lostFrequency = 0;
      bool isSame = true;
      for (const Block* predecessor : predecessors) {
        const Known* other = find(atEnd_[predecessor->order], known.access);
        if (other == nullptr) lostFrequency += predecessor->frequency;
        isSame &= other != nullptr && other->value == known.value;
      }
      // The access stands for the place from here on, so its base must be valid on every path.
      const Block* baseBlock = known.access->in(0)->block;
      if (baseBlock != nullptr && !baseBlock->dominates(block)) continue;
      if (isSame) {
        memory.push_back(known);
      } else if (isPlainField(known.access) && predecessors.size() <= kMostJoinEdges &&
                 lostFrequency <= block->frequency * kMostReloadShare) {
        Node* phi = graph_.newPhi(block, known.value->type);
        for (Block* predecessor : predecessors) graph_.addInput(phi, valueAtEnd(predecessor, known.access));
        memory.push_back({known.access, phi});
      }
    }
    return memory;
  }

  Memory enterLoop(const Loop& loop) {
    const LoopWrites writes(loop);
    Memory memory = atEnd_[loop.preheader()->order];
    std::erase_if(memory, [&](const Known& known) { return writes.mayChange(known.access); });
    if (writes.oftenClobbers() || loop.header->predecessors.size() > kMostHeaderEdges) return memory;
    const size_t first = carried_.size();
    for (const Block* block : loop.blocks) {
      if (block->frequency < loop.header->frequency * kLeastCarriedShare) continue;
      for (Node* node : block->nodes()) {
        if (!node->is(Op::Load) || !isPlainField(node) || loop.defines(node->in(0)) || !writes.mayChange(node))
          continue;
        if (carried_.size() - first == kMostCarried || find(memory, node) != nullptr) continue;
        Node* phi = graph_.newPhi(loop.header, node->type);
        graph_.addInput(phi, valueAtEnd(loop.preheader(), node));
        memory.push_back({node, phi});
        carried_.push_back({node, phi});
      }
    }
    return memory;
  }

  static void remember(Memory& memory, const Known& known) {
    if (memory.size() >= kMostKnown) memory.erase(memory.begin());
    memory.push_back(known);
  }

  void visit(Node* node, Memory& memory) {
    if (node->clobbersMemory()) {
      std::erase_if(memory, [](const Known& known) { return !known.access->memory().isFinalField; });
    } else if (node->is(Op::Load) && node->memory().isPlain()) {
      const Known* known = find(memory, node);
      known != nullptr ? void(graph_.replace(node, known->value)) : remember(memory, {node, node});
    } else if (node->is(Op::Store) || node->storesVector() || node->is(Op::CopyArray)) {
      std::erase_if(memory, [=](const Known& known) { return mayOverlap(node, known.access); });
      if (!node->is(Op::Store) || !node->memory().isPlain()) return;
      Node* value = node->lastInput();
      if (isNarrowerThanInt(node->place().access)) {
        value = graph_.insertBefore(node, Op::Extend, Type::I32, {value});
        value->extension().from = node->place().access;
      }
      remember(memory, {node, value});
    }
  }

  Graph& graph_;
  std::vector<Memory> atEnd_;
  std::vector<Known> carried_;  // phis of loop headers, which get the inputs of their back edges last
};

}  // namespace

void eliminateLoads(Graph& graph) { LoadElimination(graph).run(); }

}  // namespace jit
