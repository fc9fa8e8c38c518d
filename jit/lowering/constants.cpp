// Constants are in no block and get no register of their own. One that an instruction cannot hold is made again just
// before each use, which is cheaper than keeping it alive.
#include "jit/lowering/lowering.h"

namespace jit {

void placeConstants(Graph& graph, bool (*accepts)(const Node* node, size_t input)) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      for (size_t i = 0; i < node->inputCount; ++i) {
        Node* input = node->in(i);
        if (input->isConst() && !accepts(node, i))
          node->inputs[i] = graph.insertBefore(node, Op::Copy, input->type, {input});
      }
    }
  }
}

}  // namespace jit
