// Emits the calls that fire events. Their listeners reach no safepoint and throw nothing, so the frame state of such a
// call serves only for walking the stack.
#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "hooks/method_events.h"
#include "jit/frontend/parser.h"
#include "jit/library/runtime_calls.h"
#include "vm/model/vm.h"
#include "vm/probes/interests.h"
#include "vm/runtime/execution_events.h"

namespace jit {
namespace {

using hooks::Hooks;

Node* addressOf(Graph& graph, const vm::Method& method) { return graph.constant(Type::I64, vm::lowAddress(&method)); }

}  // namespace

void Parser::emitEventCall(const void* function, std::initializer_list<Node*> arguments) {
  Node* call = builder_.makeCall({.function = function, .kind = CallKind::Runtime}, Type::Void, arguments);
  call->state = makeState(bci_, Resume::InCall, 0);
  builder_.add(call);
}

void Parser::fireMethodEntered() {
  if (method_.isWatched && Hooks::isEnabled<hooks::MethodEntered>())
    emitEventCall(entry(vm::fireMethodEntered), {addressOf(graph_, method_)});
}

void Parser::fireMethodExited(bool isByException) {
  if (method_.isWatched && Hooks::isEnabled<hooks::MethodExited>())
    emitEventCall(entry(vm::fireMethodExited), {addressOf(graph_, method_), graph_.i32(isByException ? 1 : 0)});
}

// Only the interpreter reports exceptions to a debugger. The test is on the exception's path, and so costs other code
// nothing, and a debugger can change its mind without invalidating any code.
void Parser::leaveIfExceptionsAreReported(Node* thrown) {
  if (!vm::theVm.settings.isDebuggable) return;
  Node* interests = builder_.load(Access::I32, {.base = graph_.thread(),
                                                .offset = offsetof(vm::Thread, debugging.interests),
                                                .alias = Alias::VmState,
                                                .order = MemoryOrder::Opaque});
  Node* reported = builder_.binary(Op::And, interests, graph_.i32(vm::interest::kExceptions));
  const Builder::Fork fork = builder_.fork({Cond::Eq, reported, graph_.i32(0)}, kAlmostAlways);
  builder_.block = fork.ifFalse;
  if (thrown != nullptr) {
    builder_.terminate(Op::Deopt, {thrown}, makeState(bci_, Resume::Reexecute, 0), Reason::Uncounted);
  } else {
    deoptimize(Reason::Uncounted);
  }
  builder_.block = fork.ifTrue;
}

void Parser::fireExceptionThrown(Node* exception) {
  if (Hooks::isEnabled<hooks::ExceptionThrown>()) emitEventCall(entry(vm::fireExceptionThrown), {exception});
}

void Parser::fireExceptionCaught(Node* exception, int handlerBci) {
  if (Hooks::isEnabled<hooks::ExceptionCaught>())
    emitEventCall(entry(vm::fireExceptionCaught), {exception, addressOf(graph_, method_), graph_.i32(handlerBci)});
}

}  // namespace jit
