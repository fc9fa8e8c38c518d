// Decodes an array's compressed reference once, before the loop that indexes it.
//
//                                          %p = decode %array
//   loop { load %array[%i] }     =>        loop { load %p[%i] }
//
// An address can scale either a compressed reference or an index, but not both. Without this pass, each access to an
// element wider than a byte would need an extra instruction, and with a wide alignment of objects every access would.
// The decoded pointer may live across a safepoint, because reference maps list such pointers and the collector updates
// them.
#include <map>

#include "gc/alignment.h"
#include "jit/passes/passes.h"

namespace jit {

void decodeArrayBases(Graph& graph) {
  for (const Loop* loop : graph.loops) {
    std::map<const Node*, Node*> decoded;
    for (const Block* block : loop->blocks) {
      if (block->loop != loop || block->frequency < loop->preheader()->frequency) continue;
      for (Node* node : block->nodes()) {
        if (!node->has(PayloadBit::Place) || node->index() == nullptr || node->index()->root()->isConst()) continue;
        if (node->place().scale == 0 && (gc::isNarrow() || node->place().alias != elementAlias(Access::I8))) continue;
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
