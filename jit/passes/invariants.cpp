// Loop-invariant code motion: moves what is the same in every iteration into the preheader.
//
//   loop {                                %q = guard ne %p null
//     %q = guard ne %p null               %n = load %q.size
//     %n = load %q.size          =>       loop {
//     ...                                   ...
//   }                                     }
//
// A node moves once all its inputs are outside the loop, so a load moves only after the guards that it depends on, and
// only if the loop does not write its memory. A guard that moves may fail where the loop would not have reached it. The
// interpreter then runs the loop from its start, and the next compilation leaves that loop's guards alone.
#include "jit/ir/facts.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

// A test of an invariant object is unlikely to fail, so it moves even if only this share of the iterations makes it.
constexpr float kLeastShareOfIterations = 0.03F;

bool isWorthGuardingEarly(const Loop& loop, const Node* check) {
  const bool isAboutObject =
      check->type == Type::Ref && (check->is(Op::Pi) || isTypeTest(check->cond()) || check->cond() == Cond::Ne);
  return runsEveryIteration(loop, check->block) ||
         (isAboutObject && check->block->frequency > loop.header->frequency * kLeastShareOfIterations);
}

// A Pi cannot leave its anchor, but a guard that tests the same can go anywhere. Returns null if no guard says as much.
Node* guardInPlaceOf(Graph& graph, const Node* pi) {
  const Stamp& stamp = pi->stamp;
  Node* value = pi->in(0);
  if (value->proves(stamp)) return nullptr;  // value numbering removes it
  Condition test{Cond::Ne, value, graph.null()};
  if (!value->proves({stamp.klass, stamp.exact})) {
    test = {stamp.nonNull ? Cond::InstanceOf : Cond::CastsTo, value, graph.classConstant(*stamp.klass)};
  } else if (value->stamp.nonNull) {
    test = {Cond::IsArray, value, graph.i32(static_cast<int32_t>(stamp.array))};
  }
  if (!implies(refineStamp(test), stamp)) return nullptr;
  Node* guard = graph.make(Op::Guard, Type::Ref, {test.a, test.b});
  guard->test().cond = test.cond;
  guard->stamp = refineStamp(test);
  return guard;
}

// An element's index may be invariant, and yet be a Pi in the loop because its bounds check was proved there. Gives the
// load a check before the loop instead.
void checkIndexEarly(Graph& graph, const Loop& loop, Node* load, FrameState* state) {
  Node* index = load->index();
  const Place& place = load->place();
  if (!load->indexesElements() || place.alias != elementAlias(place.access) || !index->is(Op::Pi) ||
      !loop.defines(index) || loop.defines(index->root()) || loop.defines(load->base()))
    return;
  Node* end = loop.preheader()->last;
  Node* length = graph.insertBefore(end, Op::Load, Type::I32, {load->base()});
  length->place() = {kLengthOffset, Alias::Immutable, Access::I32};
  length->memory().needs = instanceOf(ArrayKind::Any);
  Inserter(graph, end).require({Cond::Below, index->root(), length}, state);
  load->inputs[1] = end->previous;
}

void hoistFrom(Graph& graph, const Loop& loop) {
  const LoopWrites writes(loop);
  FrameState* state = stateForHoisting(loop);
  Block* preheader = loop.preheader();
  for (Block* block : loop.blocks) {
    // Code from a block that runs less often than the preheader would get dearer by moving.
    if (block->loop != &loop || block->frequency < preheader->frequency * kAboutAsOften) continue;
    for (Node* node : block->nodes()) {
      if (node->is(Op::Load) && state != nullptr && runsEveryIteration(loop, block) && !writes.mayChange(node))
        checkIndexEarly(graph, loop, node, state);
      bool isInvariant = node->inputCount > 0;
      for (size_t i = 0; i < node->inputCount && isInvariant; ++i) isInvariant = !loop.defines(node->in(i));
      if (!isInvariant) continue;
      const bool isAssumed = node->is(Op::Pi) && node->refinement().isAssumed && node->type == Type::Ref;
      if (node->is(Op::Guard) || isAssumed) {
        if (state == nullptr || !isWorthGuardingEarly(loop, node)) continue;
        if (isAssumed) {
          Node* guard = guardInPlaceOf(graph, node);
          if (guard == nullptr) continue;
          block->insertBefore(node, guard);
          node = graph.replace(node, guard);
        }
        node->state = state;
        // That reason is remembered for the whole method, so the loop can keep its other guards when it fails.
        if (node->speculation().reason != Reason::SharedSession) node->speculation().reason = Reason::Hoisted;
      } else if (node->is(Op::Load) ? writes.mayChange(node) : !node->hasEffect(kPure)) {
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
