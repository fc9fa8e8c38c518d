// Moves what is the same in every iteration to before the loop. A load moves only with the guards that it depends on.
// A guard that moves may fail where the loop would not have reached it; the interpreter then runs the loop from its
// start, and the next compilation leaves that loop's guards alone.
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

bool isWorthGuardingEarly(const Loop& loop, const Node* guard) {
  const bool isAboutObject = guard->type == Type::Ref && (isTypeTest(guard->cond) || guard->cond == Cond::Ne);
  return runsEveryIteration(loop, guard->block) ||
         (isAboutObject && guard->block->frequency > loop.header->frequency * 0.03F);
}

void hoistFrom(Graph& graph, const Loop& loop) {
  const LoopWrites writes(loop);
  FrameState* state = stateForHoisting(loop);
  Block* preheader = loop.preheader();
  for (Block* block : loop.blocks) {
    if (block->loop != &loop || block->frequency < preheader->frequency * 0.9F) continue;
    for (Node* node : block->nodes()) {
      bool isInvariant = node->inputCount > 0;
      for (size_t i = 0; i < node->inputCount && isInvariant; ++i) isInvariant = !loop.defines(node->in(i));
      if (!isInvariant) continue;
      // What the verifier proved in the loop can be tested before it.
      const bool floats = node->hasProperty(kPure) || (node->is(Op::Pi) && node->has(kMayHoist));
      if (!floats && node->is(Op::Pi) && node->value != 0 && state != nullptr && runsEveryIteration(loop, block)) {
        node->op = Op::Guard;
        node->cond = Cond::CastsTo;
        graph.addInput(node, graph.constant(Type::I32, std::exchange(node->value, 0)));
      }
      if (node->is(Op::Guard)) {
        if (state == nullptr || !isWorthGuardingEarly(loop, node)) continue;
        node->state = state;
        node->reason = Reason::Hoisted;
      } else if (node->is(Op::Load) ? writes.mayChange(node) : !floats) {
        continue;
      }
      Graph::remove(node);
      preheader->insertBefore(preheader->last, node);
    }
  }
}

}  // namespace

void hoistInvariants(Graph& graph) {
  for (const Loop* loop : graph.loops) hoistFrom(graph, *loop);
}

}  // namespace jit
