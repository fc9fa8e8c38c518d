// Lock coarsening: keeps a lock from one region to the next, where the code between them is short and plain.
//
//   lock %o;  A;  unlock %o;  B;  lock %o;  C;  unlock %o       =>      lock %o;  A;  B;  C;  unlock %o
//
// If the next region is the same one in a loop's next iteration, a counter lets other threads in now and then:
//
//   loop {                        loop { %held = phi 0 %next
//     poll                          if (%held == 0) { poll }
//     lock %o             =>        if (%held == 0) { lock %o }
//     A                             A
//     unlock %o                     %next = (%held + 1) % 32;  if (%next == 0) { unlock %o }
//   }                             }
//
// That is one of the schedules that the program allows anyway: the one in which no other thread takes the lock in the
// gap. The memory model lets plain accesses move into a locked region (JLS 17.4). The gap has no call and no other
// synchronisation, and a poll in it runs only once the lock is released. So nothing can wait for another thread there,
// or see who owns the lock. Each way out of the gap, by a branch or by a guard that fails, releases the lock first.
#include <algorithm>
#include <optional>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr int kLongestGap = 64;          // nodes
constexpr int32_t kIterationsHeld = 32;  // a power of two
constexpr float kRareFrequency = 0.02F;  // of a call in a loop, per iteration

// The likeliest path from an unlock to the next lock of its object.
struct Gap {
  // A place at which the path can be left.
  struct Exit {
    Node* node;        // a guard or a poll, or else null
    Block* successor;  // of a branch, and not on the path
    bool isInNextIteration;
  };

  Node* lock = nullptr;
  Block* header = nullptr;  // if the path takes the back edge of this loop
  std::vector<Exit> exits;
};

bool mayRunLocked(const Node* node) {
  if (node->isLoadOrStore()) return !node->memory().isOrdered() && !node->mayFault();
  return node->hasEffect(kPure) || node->is(Op::Pi) || node->is(Op::Barrier) || node->is(Op::Freeze);
}

// Whether an iteration is short enough that other threads can wait for several.
bool hasShortIterations(const Loop& loop) {
  return loop.isInnermost && std::ranges::none_of(loop.blocks, [&](const Block* block) {
           const bool isRare = block->frequency < loop.header->frequency * kRareFrequency;
           for (const Node* node : block->nodes()) {
             if (node->is(Op::Call) ? !isRare : takesUnknownTime(node)) return true;
           }
           return false;
         });
}

// Returns the block in which the path goes on after the terminator, or null if it cannot.
Block* follow(const Node* terminator, const Node* unlock, bool mayIterate, Gap& gap) {
  if (!terminator->is(Op::Goto) && !terminator->is(Op::Branch)) return nullptr;
  const List<Block*>& successors = terminator->block->successors;
  Block* next = *std::ranges::max_element(successors, {}, &Block::likelihood);
  for (Block* other : successors) {
    if (other != next) gap.exits.push_back({nullptr, other, gap.header != nullptr});
  }
  if (next->predecessors.size() == 1) return next;
  if (!mayIterate || gap.header != nullptr || !next->isLoopHeader()) return nullptr;
  const bool isOnlyBackEdge = next->predecessors.size() == 2 && next->predecessors[1] == terminator->block;
  if (!isOnlyBackEdge || next->loop != unlock->block->loop || next->loop->defines(unlock->in(0)->root()))
    return nullptr;
  return hasShortIterations(*next->loop) ? gap.header = next : nullptr;
}

std::optional<Gap> findGap(const Node* unlock, bool mayIterate) {
  Gap gap;
  Node* node = unlock->next;
  for (int length = 0; length < kLongestGap; ++length) {
    if (node->is(Op::Lock) && node->in(0)->root() == unlock->in(0)->root()) {
      gap.lock = node;
      // A poll may be put off only if a counter makes sure that its turn comes.
      const bool polls = std::ranges::any_of(
          gap.exits, [](const Gap::Exit& exit) { return exit.node != nullptr && exit.node->is(Op::Poll); });
      return polls && gap.header == nullptr ? std::nullopt : std::optional(gap);
    }
    if (node->hasEffect(kTerminator)) {
      const Block* next = follow(node, unlock, mayIterate, gap);
      if (next == nullptr) break;
      node = next->first;
      continue;
    }
    if (node->is(Op::Guard) || node->is(Op::Poll)) {
      gap.exits.push_back({node, nullptr, gap.header != nullptr});
    } else if (!mayRunLocked(node)) {
      break;
    }
    node = node->next;
  }
  return std::nullopt;
}

// Moves `first` and what follows it to a new block, and leaves the old block open.
Block* splitBefore(Graph& graph, Node* first) {
  Block* head = first->block;
  Block* tail = graph.newBlock();
  for (Node* node : NodeRange(first)) {
    head->unlink(node);
    tail->append(node);
    if (node->is(Op::Pi) && node->refinement().anchor == head) node->refinement().anchor = tail;
  }
  std::swap(head->successors, tail->successors);
  for (Block* successor : tail->successors) successor->predecessors[successor->predecessors.indexOf(head)] = tail;
  return tail;
}

// Makes a node that has no result run only if the condition holds.
void runOnlyIf(Graph& graph, Node* node, const Condition& condition, float likelihood) {
  Block* head = node->block;
  Block* tail = splitBefore(graph, node);
  graph.branch(head, condition.cond, condition.a, condition.b, likelihood);
  tail->unlink(node);
  head->successors[0]->append(node);
  for (Block* side : head->successors) graph.jump(side, tail);
}

// Turns a guard into a branch, and returns the block in which it fails.
Block* expose(Graph& graph, Node* guard) {
  constexpr float kPasses = 0.9999F;
  Block* head = guard->block;
  Block* tail = splitBefore(graph, guard);
  graph.branch(head, guard->cond(), guard->in(0), guard->in(1), kPasses);
  graph.jump(head->successors[0], tail);
  Node* deopt = graph.make(Op::Deopt, Type::Void);
  deopt->speculation().reason = guard->speculation().reason;
  deopt->state = guard->state;
  head->successors[1]->append(deopt);
  Graph::turnIntoPi(guard);
  return head->successors[1];
}

void close(Graph& graph, Node* unlock, const Gap& gap) {
  constexpr float kReleases = 1.F / kIterationsHeld;
  Node* object = unlock->in(0)->root();
  Node* zero = graph.i32(0);
  Node* held = nullptr;
  Node* next = nullptr;
  if (gap.header != nullptr) {
    const Inserter make(graph, unlock);
    held = graph.newPhi(gap.header, Type::I32);
    next = make(Op::And, make(Op::Add, held, graph.i32(1)), graph.i32(kIterationsHeld - 1));
    graph.addInput(held, zero);
    graph.addInput(held, next);
  }
  for (const auto& [node, successor, isInNextIteration] : gap.exits) {
    Node* count = isInNextIteration ? held : next;
    if (node != nullptr && node->is(Op::Poll)) {
      runOnlyIf(graph, node, {Cond::Eq, count, zero}, kReleases);
      continue;
    }
    const Block* outside = node != nullptr ? expose(graph, node) : successor;
    Node* release = graph.insertBefore(outside->first, Op::Unlock, Type::Void, {object});
    if (count != nullptr) runOnlyIf(graph, release, {Cond::Ne, count, zero}, 1 - kReleases);
  }
  if (held == nullptr) {
    Graph::remove(unlock);
    Graph::remove(gap.lock);
  } else {
    runOnlyIf(graph, unlock, {Cond::Eq, next, zero}, kReleases);
    runOnlyIf(graph, gap.lock, {Cond::Eq, held, zero}, kReleases);
  }
}

}  // namespace

void coarsenLocks(Graph& graph) {
  std::vector<Node*> unlocks;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::Unlock)) unlocks.push_back(node);
    }
  }
  // Neighbouring regions are joined first, so that a loop then has one.
  for (const bool mayIterate : {false, true}) {
    std::erase_if(unlocks, [&](Node* unlock) {
      const std::optional<Gap> gap = findGap(unlock, mayIterate);
      if (!gap) return false;
      close(graph, unlock, *gap);
      graph.analyze();
      return true;
    });
  }
}

}  // namespace jit
