// Linked into a copy of the VM in front of one pass, to show that the fuzzer finds wrong code and shrinks it. In the
// generated programs alone, it makes an optimised signed shift by a constant an unsigned one.
#include "jit/ir/graph.h"
#include "vm/model/class.h"

namespace {

bool isGeneratedProgram(const jit::Graph& graph) {
  for (const jit::Node* node : graph.entry()->nodes()) {
    const jit::FrameState* state = node->state;
    if (state != nullptr && state->caller == nullptr) return state->method->holder->name->text().starts_with("Program");
  }
  return false;
}

}  // namespace

void realPass(jit::Graph& graph) asm("__real_" WRAPPED_PASS);
void faultyPass(jit::Graph& graph) asm("__wrap_" WRAPPED_PASS);

void faultyPass(jit::Graph& graph) {
  if (isGeneratedProgram(graph)) {
    for (const jit::Block* block : graph.blocks) {
      for (jit::Node* node : block->nodes()) {
        if (node->is(jit::Op::Sar) && node->in(1)->isConst()) node->op = jit::Op::Shr;
      }
    }
  }
  realPass(graph);
}
