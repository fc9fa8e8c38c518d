// Local simplification and sharing of values, for the graph builder and for value numbering.
#pragma once

#include <vector>

#include "jit/ir/graph.h"

namespace jit {

// Returns an existing node or a constant that equals `node`, or else `node`, perhaps rewritten.
Node* fold(Graph& graph, Node* node);

// The bits from which a Load or an Extend has widened its value. For any other node it is None.
Access extendedFrom(const Node* node);

struct Condition {
  Cond cond;
  Node* a;
  Node* b;

  [[nodiscard]] Condition negated() const { return {negate(cond), a, b}; }
};

// Puts a constant on the right, and turns a test of a comparison's result into that comparison.
Condition simplify(Condition condition);
bool holdsFor(Cond cond, Type type, int64_t a, int64_t b);

// The hash table of value numbering, for pure nodes and loads of immutable memory. Blocks must be visited in reverse
// postorder.
class ValueTable {
 public:
  static bool accepts(const Node* node) { return node->hasEffect(kPure) || node->isLoadOf(Alias::Immutable); }
  // An equal node that dominates the block; if there is none, remembers this one and returns it.
  Node* share(Node* node, const Block* block);

 private:
  struct Entry {
    Node* node;
    uint32_t hash;
  };
  std::vector<Entry> entries_ = std::vector<Entry>(256);
  size_t count_ = 0;
};

}  // namespace jit
