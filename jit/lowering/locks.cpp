// Taking and releasing an object's lock, where no other thread wants it. This is the same protocol as the runtime's,
// and the file of vm::enterMonitor gives the argument for its memory orders.
//
//   lock     =>    if the owner is 0, swap in this thread's id, or just store it if the thread has reserved the class;
//                  if the owner is this thread, count a recursion
//   unlock   =>    if there are recursions, count one less; else clear the owner, and wake a thread if any is queued
#include "jit/lowering/expansion.h"
#include "vm/threads/monitors.h"

namespace jit {
namespace {

constexpr Place kOwner{offsetof(gc::Object, lockOwner), Alias::VmState, Access::U16};
constexpr Place kRecursions{offsetof(gc::Object, lockRecursions), Alias::VmState, Access::U8};
constexpr Place kFlags{offsetof(gc::Object, flags), Alias::VmState, Access::U8};
constexpr Place kIsTaking{offsetof(vm::Thread, isTakingLock), Alias::VmState, Access::U8};
constexpr Place kReserver{offsetof(vm::Class, locks.reserver), Alias::VmState, Access::I32};
constexpr float kEvenOdds = 0.5F;

Node* withOrder(Node* access, MemoryOrder order) {
  access->memory().order = order;
  return access;
}

}  // namespace

void expandLock(Expansion& code) {
  Graph& graph = code.graph;
  Node* object = as<Op::Lock>(code.node).object();
  JumpTarget isOwned;
  JumpTarget isNotReserved;
  JumpTarget isShared;
  JumpTarget needsRuntime;
  JumpTarget done;
  Node* self = code.load(graph.thread(), Expansion::vmStateAt(offsetof(vm::Thread, lockId), Access::U16));
  Node* owner = withOrder(code.load(object, kOwner), MemoryOrder::Opaque);
  code.jumpIf({Cond::Ne, owner, graph.i32(0)}, isOwned, kRarely, Path::Slow);
  const Stamp& stamp = object->stamp;
  if (!stamp.exact || vm::acquire(stamp.klass->locks.reserver) != vm::LockReservation::kShared) {
    auto setTaking = [&](int value) {
      withOrder(code.store(graph.thread(), kIsTaking, graph.i32(value)), MemoryOrder::Release);
    };
    Node* type = stamp.exact ? graph.classConstant(*stamp.klass) : code.classOf(object);
    setTaking(1);
    Node* reserver = withOrder(code.load(type, kReserver), MemoryOrder::Acquire);
    code.jumpIf({Cond::Ne, reserver, self}, isNotReserved, kEvenOdds, Path::Usual);
    // Only a thread itself takes a reservation, so it had this one when it saw the lock free.
    withOrder(code.store(object, kOwner, self), MemoryOrder::Release);
    setTaking(0);
    code.jump(done);

    code.bind(isNotReserved);
    setTaking(0);
    code.jumpIf({Cond::Eq, reserver, graph.i32(vm::LockReservation::kShared)}, isShared, 1 - kRarely, Path::Usual);
    code.enterSlowPath();
    // This cannot stop, and so suits the lock of an object that escape analysis has only just made.
    code.jumpIf({Cond::Eq, code.slowCall(SlowPath::TryLock, Type::I32, {object}), graph.i32(0)}, needsRuntime, kRarely,
                Path::Slow);
    code.jump(done);
    code.bind(isShared);
  }
  Node* rival = withOrder(code.at(Op::CompareExchange, Type::I32, object, nullptr, kOwner, {graph.i32(0), self}),
                          MemoryOrder::Volatile);
  code.jumpIf({Cond::Ne, rival, graph.i32(0)}, needsRuntime, kRarely, Path::Slow);
  code.jump(done);

  code.bind(isOwned);
  code.jumpIf({Cond::Ne, owner, self}, needsRuntime, kRarely, Path::Slow);
  Node* recursions = code.load(object, kRecursions);
  code.jumpIf({Cond::Eq, recursions, graph.i32(vm::kRecursionLimit)}, needsRuntime, kRarely, Path::Slow);
  code.store(object, kRecursions, code.binary(Op::Add, recursions, graph.i32(1)));
  code.jump(done);

  code.bind(needsRuntime);
  code.slowCall(SlowPath::Lock, Type::Void, {object}, code.node->state);
  code.jump(done);
  code.bind(done);
  code.replaceNode(nullptr);
}

void expandUnlock(Expansion& code) {
  Graph& graph = code.graph;
  Node* object = as<Op::Unlock>(code.node).object();
  JumpTarget isRecursive;
  JumpTarget mayNeedRefill;
  JumpTarget hasMonitor;
  JumpTarget done;
  Node* recursions = code.load(object, kRecursions);
  code.jumpIf({Cond::Ne, recursions, graph.i32(0)}, isRecursive, kRarely, Path::Slow);
  withOrder(code.store(object, kOwner, graph.i32(0)), MemoryOrder::Release);
  Node* flags = withOrder(code.load(object, kFlags), MemoryOrder::Opaque);
  code.jumpIf({Cond::SomeBits, flags, graph.i32(gc::kInflatedFlag)}, hasMonitor, kRarely, Path::Slow);
  code.jump(done);

  code.bind(isRecursive);
  code.jumpIf({Cond::Eq, recursions, graph.i32(vm::kRecursionRefillMark)}, mayNeedRefill, kRarely, Path::Slow);
  code.store(object, kRecursions, code.binary(Op::Add, recursions, graph.i32(-1)));
  code.jump(done);

  code.bind(mayNeedRefill);
  code.slowCall(SlowPath::Unlock, Type::Void, {object});
  code.jump(done);

  code.bind(hasMonitor);
  code.slowCall(SlowPath::WakeSuccessor, Type::Void, {object});
  code.jump(done);
  code.bind(done);
  code.replaceNode(nullptr);
}

}  // namespace jit
