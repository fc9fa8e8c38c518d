// Intrinsics that read and write the state of the running thread.
//
// A virtual thread may move to another carrier during any call, so what belongs to the carrier is loaded anew each
// time.
#include "jit/frontend/intrinsics.h"
#include "jit/library/runtime_calls.h"
#include "vm/continuations/continuations.h"
#include "vm/known/known.h"
#include "vm/model/core_classes.h"

namespace jit {

// A virtual thread stays the current thread wherever it moves. Only the JDK's methods that mount and unmount it see a
// change, and they are inlined only into each other.
Node* Intrinsics::loadCurrentThread() {
  const Alias alias = builder_.compilation.method.changesCurrentThread ? Alias::VmState : Alias::Immutable;
  return builder_.loadRoot(graph_.thread(), offsetof(vm::Thread, currentThread), alias);
}

bool Intrinsics::currentThread() {
  Node* thread = loadCurrentThread();
  thread->stamp = {method_.holder, false, true};
  return yield(thread);
}

// Each access to a memory segment checks that its session is open, and must reread the state if another thread may
// close it. This speculates that none can, because the session is confined to this thread or can never be closed. The
// state is then an ordinary field, and the whole check can move out of a loop.
//
// The state is -1 once closed, 0 while open, and 1 for a session that can never be closed.
bool Intrinsics::checkSession() {
  if (!builder_.isOptimizing() || MethodProfile::of(builder_.compilation.method).sawSharedSession) return false;
  Builder::Address state = Builder::fieldOf(argument(0), vm::known::MemorySession::state.resolve());
  state.order = MemoryOrder::Plain;
  Node* owner = builder_.load(Access::Ref, Builder::fieldOf(argument(0), vm::known::MemorySession::owner.resolve()));
  Node* isOwn = builder_.truthOf({Cond::Eq, owner, loadCurrentThread()});
  Node* openness = builder_.binary(Op::Add, builder_.load(Access::I32, state), isOwn);
  parser_.speculate({Cond::Gt, openness, graph_.i32(0)}, Reason::SharedSession);
  return true;
}

bool Intrinsics::currentCarrierThread() {
  Node* thread = builder_.loadRoot(graph_.thread(), offsetof(vm::Thread, javaThread), Alias::VmState);
  thread->stamp = {method_.holder, false, true};
  return yield(thread);
}

bool Intrinsics::setCurrentThread() {
  builder_.storeRoot(graph_.thread(), offsetof(vm::Thread, currentThread), arguments_[1]);
  return true;
}

bool Intrinsics::scopedValueCache() {
  Node* cache =
      builder_.loadRoot(graph_.thread(), offsetof(vm::Thread, continuations.scopedValueCache), Alias::VmState);
  cache->stamp = {vm::coreClasses.objectArray, false, false};
  return yield(cache);
}

bool Intrinsics::setScopedValueCache() {
  builder_.storeRoot(graph_.thread(), offsetof(vm::Thread, continuations.scopedValueCache), arguments_[0]);
  return true;
}

// Calling the runtime directly saves the frames that a native method has. A switch of stacks would have to drop those,
// and the processor mispredicts every return that follows.
bool Intrinsics::enterContinuation() {
  parser_.callRuntime(entry(jit::enterContinuation), Type::Void, arguments_, parser_.stateInCall());
  return true;
}

bool Intrinsics::yieldContinuation() {
  return yield(parser_.callRuntime(entry(jit::yieldContinuation), Type::I32, arguments_, parser_.stateInCall()));
}

// Continuation.pin and unpin. Outside a continuation they do nothing. The native method throws for an unpin too many.
bool Intrinsics::changePinCount() {
  if (!maySpeculate()) return false;
  Node* entry =
      builder_.load(Access::I64, {graph_.thread(), offsetof(vm::Thread, continuations.innermost), Alias::VmState});
  const Builder::Fork fork = builder_.fork({Cond::Ne, entry, graph_.i64(0)}, kEvenOdds);
  builder_.block = fork.ifTrue;
  const Builder::Address pinCount{entry, offsetof(vm::ContinuationEntry, pinCount), Alias::VmState};
  const int change = method_.intrinsic == vm::Intrinsic::Continuation_pin ? 1 : -1;
  Node* count = builder_.binary(Op::Add, builder_.load(Access::I32, pinCount), graph_.i32(change));
  if (change < 0) require(Cond::Ge, count, graph_.i32(0));
  builder_.store(Access::I32, pinCount, count);
  tested_ = {{std::exchange(builder_.block, nullptr), nullptr}, {fork.ifFalse, nullptr}};
  return true;
}

}  // namespace jit
