#include "jit/ir/barriers.h"

#include "jit/ir/views.h"

namespace jit {

gc::SlotBarrier barrierAt(const Graph& graph, BarrierPoint point) {
  switch (point) {
    case BarrierPoint::AfterStore:
      return graph.barriers->afterStore;
    case BarrierPoint::BeforeStore:
      return graph.barriers->beforeStore;
    case BarrierPoint::OnLoad:
      return graph.barriers->onLoad;
    case BarrierPoint::OnReferent:
      return graph.barriers->onReferent;
    case BarrierPoint::OnLoadOfAnySlot:
      break;
  }
  return graph.barriers->onLoadOfAnySlot();
}

Node* makeBarrier(Graph& graph, BarrierPoint point, const Node* access, Node* value) {
  if (access->place().access != Access::Ref || access->base()->type != Type::Ref) return nullptr;
  if (barrierAt(graph, point).kind == gc::BarrierKind::None) return nullptr;
  Node* barrier = graph.makeAccess(Op::Barrier, Type::Void, access->base(), access->index(), {&value, 1});
  barrier->place() = access->place();
  barrier->barrier().point = point;
  return barrier;
}

bool lacksBarrier(const Graph& graph, const Node* node) {
  const bool isCopy = node->is(Op::CopyArray);
  if (isCopy) {
    if (node->elements().access != Access::Ref || graph.barriers->copy.kind == gc::BarrierKind::None) return false;
  } else {
    const bool writes = node->has(PayloadBit::MemoryAccess) && !node->is(Op::Load);
    if (!writes || node->place().access != Access::Ref || node->base()->type != Type::Ref) return false;
    if (graph.barriers->afterStore.kind == gc::BarrierKind::None) return false;
  }
  Node* holder = isCopy ? as<Op::CopyArray>(node).target() : node->base();
  for (const Node* later = node->next; later != nullptr && !later->isSafepoint(); later = later->next) {
    const bool isOfItsKind = isCopy ? later->is(Op::RangeBarrier)
                                    : later->is(Op::Barrier) && later->barrier().point == BarrierPoint::AfterStore &&
                                          later->place() == node->place();
    if (isOfItsKind && later->in(0)->root() == holder->root()) return false;
  }
  return true;
}

bool mustSeeEveryAccess(const Graph& graph) {
  const gc::Barriers& all = *graph.barriers;
  return std::ranges::any_of(
      std::array{&all.beforeStore, &all.afterStore, &all.onLoad, &all.onReferent},
      [](const auto* each) { return each->kind != gc::BarrierKind::None && !each->mayOmit.withItsAccess; });
}

}  // namespace jit
