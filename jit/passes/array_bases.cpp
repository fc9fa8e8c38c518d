// An x86 address can scale either a compressed reference or an index, not both. So an array of elements wider than a
// byte that a loop indexes is decoded once, before the loop. The collector knows of decoded references too.
#include <map>

#include "jit/passes/passes.h"

namespace jit {

void decodeArrayBases(Graph& graph) {
  for (const Loop* loop : graph.loops) {
    std::map<const Node*, Node*> decoded;
    for (const Block* block : loop->blocks) {
      if (block->loop != loop || block->frequency < loop->preheader()->frequency) continue;
      for (Node* node : block->nodes()) {
        if (!node->has(PayloadBit::Place) || node->place().scale == 0 || node->index() == nullptr ||
            node->index()->root()->isConst())
          continue;
        Node* base = node->in(0)->root();
        if (base->type != Type::Ref || loop->defines(base)) continue;
        Node*& pointer = decoded[base];
        if (pointer == nullptr) pointer = graph.insertBefore(loop->preheader()->last, Op::Decode, Type::Ptr, {base});
        node->inputs[0] = pointer;
      }
    }
  }
}

}  // namespace jit
