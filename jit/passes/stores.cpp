// Dead-store elimination, within a block.
//
//   store %p.x 1
//   store %p.y 2     =>     store %p.y 2
//   store %p.x 3            store %p.x 3
//
// A store is dead if a later one overwrites it before anything can read it. A load of the same alias can read it, and
// so can a call, a fence or any node with a frame state, since the interpreter or a handler may take over there.
#include "jit/ir/barriers.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// A longer list would make a block with many stores take quadratic time.
constexpr size_t kMostPlaces = 16;

bool isSamePlace(const Node* a, const Node* b) {
  if (a->place() != b->place()) return false;
  return a->in(0)->root() == b->in(0)->root() && (a->index() == nullptr || a->index()->root() == b->index()->root());
}

}  // namespace

void eliminateStores(Graph& graph) {
  std::vector<const Node*> later;
  for (const Block* block : graph.blocks) {
    later.clear();
    for (Node* node = block->last; node != nullptr; node = node->previous) {
      if (node->is(Op::Store) && node->memory().isPlain()) {
        if (std::any_of(later.begin(), later.end(), [=](const Node* each) { return isSamePlace(each, node); })) {
          Graph::remove(node);
        } else if (later.size() < kMostPlaces) {
          later.push_back(node);
        }
      } else if (node->is(Op::Load) && !node->memory().isRaw() && !node->memory().isOrdered()) {
        std::erase_if(later, [=](const Node* each) { return each->place().alias == node->place().alias; });
      } else if (!node->hasEffect(kPure) && !node->is(Op::Pi) && !isOmittedWithItsAccess(graph, node)) {
        later.clear();
      }
    }
  }
}

}  // namespace jit
