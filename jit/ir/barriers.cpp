#include "jit/ir/barriers.h"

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

bool mustSeeEveryAccess(const Graph& graph) {
  const gc::Barriers& all = *graph.barriers;
  return std::ranges::any_of(
      std::array{&all.beforeStore, &all.afterStore, &all.onLoad, &all.onReferent},
      [](const auto* each) { return each->kind != gc::BarrierKind::None && !each->mayOmit.withItsAccess; });
}

}  // namespace jit
