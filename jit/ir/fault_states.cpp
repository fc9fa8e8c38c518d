#include "jit/ir/fault_states.h"

#include "vm/model/members.h"

namespace jit {

static bool hasHandler(const FrameState& scope) {
  return scope.method != nullptr &&
         std::ranges::any_of(scope.method->handlers(), [&](const vm::ExceptionHandler& each) {
           return each.covers(static_cast<int>(scope.bci));
         });
}

FrameState* withoutUnwoundValues(Graph& graph, const FrameState* state) {
  FrameState* copy = graph.clone(state);
  bool namesObjects = false;
  for (FrameState* scope = copy; scope != nullptr; scope = scope->caller) {
    if (!hasHandler(*scope)) std::fill_n(scope->values, scope->localCount + scope->stackCount, nullptr);
    namesObjects |= std::any_of(scope->values, scope->values + scope->size(),
                                [](const Node* value) { return value != nullptr && value->is(Op::Virtual); });
    if (scope->caller != nullptr) scope->caller = graph.clone(scope->caller);
  }
  if (!namesObjects) copy->objects = {};
  return copy;
}

}  // namespace jit
