// The handlers that call and return, and `invoke`, through which C++ enters the interpreter.
//
// A call from one interpreted method to another uses no C++ recursion: it pushes a Frame record and jumps to the
// callee's first instruction. `enter` is that fast path, and `enterSlowly` handles every other kind of callee.
#include "vm/classes/loading.h"
#include "vm/interpreter/decoder.h"
#include "vm/interpreter/frames.h"
#include "vm/interpreter/handlers.h"
#include "vm/interpreter/probes.h"
#include "vm/known/known.h"
#include "vm/linking/failed_selection.h"
#include "vm/linking/initialization.h"
#include "vm/linking/method_handles.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/truncated_files.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"
#include "vm/upcalls/compiler.h"
#include "vm/upcalls/jni_services.h"

namespace vm {
namespace {

// Pushes a record for a callee that is not running bytecode. While the record exists, the arguments belong to the
// callee, and the collector finds the references among them from the callee's descriptor.
class ArgumentFrame {
 public:
  ArgumentFrame(Thread& thread, Method& method, Slot* arguments) : thread_(thread) {
    Frame* frame = thread.stack.frame - 1;
    frame->ip = nullptr;
    frame->slots = arguments;
    frame->method = &method;
    thread.stack.frame = frame;
  }
  ~ArgumentFrame() { ++thread_.stack.frame; }
  ArgumentFrame(const ArgumentFrame&) = delete;
  ArgumentFrame& operator=(const ArgumentFrame&) = delete;

 private:
  Thread& thread_;
};

NativeFunction nativeOf(const Method& method) { return reinterpret_cast<NativeFunction>(method.native.get()); }

Slot runNative(Thread& thread, Method& method, Slot* arguments) {
  auto runUnseen = [&] {
    return method.native == nullptr ? theVm.jni->callMethod(thread, arguments) : nativeOf(method)(thread, arguments);
  };
  auto run = [&] { return theVm.settings.isDebuggable ? runNativeWithEvents(thread, runUnseen) : runUnseen(); };
  if (!method.isWatched) [[likely]]
    return run();
  fireMethodEntered(thread, method);
  Slot result = run();
  fireMethodExited(thread, method, thread.hasException());
  return result;
}

[[gnu::noinline]] Slot callNative(Thread& thread, Method& method, Slot* arguments) {
  ArgumentFrame frame(thread, method, arguments);
  HandleScope scope(thread);
  if (!method.access.isSynchronized()) return runNative(thread, method, arguments);
  MonitorGuard guard(
      thread, scope.hold(method.access.isStatic() ? method.holder->mirror() : Ref<Object>(arguments[0].object())));
  return runNative(thread, method, arguments);
}

Result<Method*> followLinker(Thread& thread, Method& linker, Slot* arguments) {
  Method* target = targetOfLinker(linker, arguments);
  Slot& last = arguments[linker.argumentSlots - 1];
  if (target == nullptr && arguments[0].object() == nullptr) return raiseNullPointer(thread);
  if (target == nullptr) {
    return raiseMissingInterface(thread, arguments[0].object()->type(),
                                 *known::MemberName::vmMethod.get(Ref<Object>(last.object()))->holder);
  }
  // Clear the trailing MemberName, which is not an argument of the target. The collector does not update that slot
  // during the call, but the caller's frame map still lists it as a reference.
  if (linker.entry != MethodEntry::InvokeBasic) last = {};
  return target;
}

// Does the slow work that must precede a call: following a linker, polling, decoding, and reporting a hot method to the
// compiler. Returns the method to call, which differs from `method` for a linker or an Unselectable method.
[[gnu::noinline]] Result<Method*> prepareCall(Thread& thread, Method& method, Slot* arguments) {
  if (method.isLinker()) return followLinker(thread, method, arguments);
  if (method.entry == MethodEntry::Removed)
    return raise(thread, errors::kNoSuchMethod, "'{}'", method.sourceSignature());
  if (method.entry == MethodEntry::Unselectable)
    return reconsiderSelection(thread, method, arguments[0].object()->type());
  {
    ArgumentFrame frame(thread, method, arguments);
    TRY(pollInterruptibly(thread));
    if (acquire(method.entry) == MethodEntry::Undecoded) TRY(prepareToInterpret(thread, method));
    if (acquire(method.entry) == MethodEntry::Counted && --method.callCountdown < 0)
      theVm.compiler->methodIsHot(thread, method);
  }
  if (!hasRoomFor(method, arguments, thread.stack.frame)) return raiseStackOverflow(thread);
  return &method;
}

[[gnu::always_inline]] inline Exit beginBytecode(Slot* arguments, Thread& thread, Method& method) {
  Frame* callee = thread.stack.frame - 1;
  callee->slots = arguments;
  callee->method = &method;
  thread.stack.frame = callee;
  return jumpTo(method.firstInstruction, arguments, thread);
}

[[gnu::always_inline]] inline Exit finishCall(const Instruction* ip, Slot* fp, Thread& thread, Slot result) {
  if (thread.hasException()) [[unlikely]]
    return unwind(thread);
  fp[ip->a] = result;
  return next(ip, fp, thread);
}

[[gnu::always_inline]] inline Exit finishNative(const Instruction* ip, Slot* fp, Thread& thread, Slot result) {
  if (thread.hasAccessFault) [[unlikely]]
    raiseAccessFault(thread);
  return finishCall(ip, fp, thread, result);
}

[[gnu::noinline]] Exit enterSlowly(const Instruction* ip, Slot* fp, Thread& thread, Method* method) {
  Slot* arguments = fp + ip->b;
  for (;;) {
    MethodEntry entry = acquire(method->entry);
    if (entry == MethodEntry::Redefined) {
      method = method->newestBody;
      continue;
    }
    const bool isObserved = hasInterest(thread, interest::kEveryBytecode);
    if (entry == MethodEntry::Leaf && !(isObserved && method->access.isNative()))
      return finishNative(ip, fp, thread, nativeOf(*method)(thread, arguments));
    if (entry == MethodEntry::Native || entry == MethodEntry::Leaf)
      return finishNative(ip, fp, thread, callNative(thread, *method, arguments));
    // Compiled code that finds the poll limit raised on entry comes back here through `invoke`. So while it is raised,
    // go on to prepareCall, which polls, instead of entering that code again. The poll word would not do for this test:
    // another thread clears it first, and a recursion could fill the stack before that thread has lowered the limit.
    if (entry == MethodEntry::Compiled && acquire(thread.safepoint.pollLimit) != ~uintptr_t{0} && !isObserved) {
      Slot result = theVm.compiler->call(thread, *method, arguments);
      thread.stack.exitSp = 0;
      return finishCall(ip, fp, thread, result);
    }
    Method* prepared = prepareCall(thread, *method, arguments).value();
    if (prepared == nullptr) return unwind(thread);
    entry = acquire(method->entry);
    // While prepareCall polled, a debugger may have made a request for the callee's frame.
    const bool needsProbes =
        hasInterest(thread, interest::kEveryBytecode | interest::kFramePop | interest::kFrameAction);
    if (entry == MethodEntry::Interpreted || entry == MethodEntry::Counted ||
        (entry == MethodEntry::Compiled && needsProbes))
      return beginBytecode(arguments, thread, *method);
    method = prepared;
  }
}

[[gnu::always_inline]] inline Exit enter(const Instruction* ip, Slot* fp, Thread& thread, Method* method) {
  thread.stack.frame->ip = ip;
  Slot* arguments = fp + ip->b;
  if (method->entry != MethodEntry::Interpreted) {
    if (method->entry != MethodEntry::Counted || method->callCountdown <= 0) return enterSlowly(ip, fp, thread, method);
    --method->callCountdown;
  }
  if (!hasRoomFor(*method, arguments, thread.stack.frame) || thread.safepoint.poll != 0) [[unlikely]]
    return enterSlowly(ip, fp, thread, method);
  return beginBytecode(arguments, thread, *method);
}

// Copies the first argument into place and returns it as the receiver. Doing this in the call saves a move instruction.
Object* placeFirstArgument(const Instruction* ip, Slot* fp) { return (fp[ip->b] = fp[ip->c]).object(); }

template <bool HasReceiver>
Exit invokeDirect(const Instruction* ip, Slot* fp, Thread& thread) {
  if (placeFirstArgument(ip, fp) == nullptr && HasReceiver) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  return enter(ip, fp, thread, ip->pointer<Method>());
}

Exit invokeVirtual(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* receiver = placeFirstArgument(ip, fp);
  if (receiver == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  return enter(ip, fp, thread, receiver->type().vtable()[ip->x]);
}

[[gnu::noinline]] Exit throwMissingInterface(const Instruction* ip, Slot* fp, Thread& thread, const Class& interface) {
  thread.stack.frame->ip = ip;
  const Class& receiver = fp[ip->b].object()->type();
  if (Bytecode(thread.stack.frame->method->code(), ip->bci).op() == Op::Invokespecial) {
    raise(thread, errors::kIllegalAccess, "Receiver class {} must be the current class or a subtype of interface {}",
          receiver.externalName(), interface.externalName());
  } else {
    raiseMissingInterface(thread, receiver, interface);
  }
  return unwind(thread);
}

Exit invokeInterface(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* receiver = placeFirstArgument(ip, fp);
  if (receiver == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  const Method& declared = *ip->pointer<Method>();
  const InterfaceEntry* entry = receiver->type().findInterface(*declared.holder);
  if (entry == nullptr) [[unlikely]]
    return throwMissingInterface(ip, fp, thread, *declared.holder);
  return enter(ip, fp, thread, entry->methods.get()[declared.tableIndex]);
}

// The general call, for a CallTarget that has an appendix or an interface to check, or is selected by its name.
template <bool HasReceiver>
Exit invokeTarget(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* receiver = placeFirstArgument(ip, fp);
  if (HasReceiver && receiver == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  const CallTarget& target = *ip->pointer<CallTarget>();
  Method* method = target.method;
  if (target.appendix != nullptr) {
    fp[ip->b + method->argumentSlots - 1] = Slot::of(target.appendix->get());
  } else if (target.checkedInterface != nullptr &&
             receiver->type().findInterface(*target.checkedInterface) == nullptr) {
    return throwMissingInterface(ip, fp, thread, *target.checkedInterface);
  } else if (target.dispatch != CallTarget::Dispatch::Direct) {
    method = selectMethod(receiver->type(), *method);
  }
  return enter(ip, fp, thread, method);
}

Exit skipEmptyMethod(const Instruction* ip, Slot* fp, Thread& thread) {
  if (fp[ip->c].object() == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  return next(ip, fp, thread);
}

// Object's constructor has work to do only for an object with a finalizer.
Exit constructObject(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* receiver = fp[ip->c].object();
  if (receiver == nullptr || receiver->type().hasFinalizer) [[unlikely]]
    return invokeDirect<true>(ip, fp, thread);
  return next(ip, fp, thread);
}

struct Quickened {
  Handler handler;
  uint32_t operand;
};

// Inlines the trivial callees: Object's constructor, an empty method, and a getter. The last two need no frame, because
// they cannot throw once the receiver is known not to be null.
std::optional<Quickened> withoutFrame(Method& method) {
  if (method.access.isSynchronized() || method.entry == MethodEntry::Leaf || method.isWatched) return std::nullopt;
  if (method.isObsolete || theVm.settings.isDebuggable) return std::nullopt;
  if (&method == coreClasses.objectConstructor) return Quickened{constructObject, lowAddress(&method)};
  Bytes code = method.code();
  auto is = [&](size_t bci, Op op) { return static_cast<Op>(code[bci]) == op; };
  if (code.size() == 1 && is(0, Op::Return)) return Quickened{skipEmptyMethod, 0};
  // A getter is `aload_0; getfield; return`, which takes 1 + 3 + 1 bytes.
  if (code.size() != 5 || !is(0, Op::Aload0) || !is(1, Op::Getfield) ||
      !isBetween(static_cast<Op>(code[4]), Op::Ireturn, Op::Areturn))
    return std::nullopt;
  Field* field = peekField(method, 1);
  if (field == nullptr || field->type != method.returnType) return std::nullopt;
  return Quickened{fieldHandler(Op::Getfield, *field), field->offset};
}

Quickened chooseHandler(const CallTarget& target, bool hasReceiver, Arena& arena) {
  Method& method = *target.method;
  if (target.appendix != nullptr || target.checkedInterface != nullptr ||
      method.tableIndex == Method::kSelectedByName) {
    return {hasReceiver ? invokeTarget<true> : invokeTarget<false>,
            lowAddress(arena.copy<CallTarget>({&target, 1}).data())};
  }
  if (target.dispatch == CallTarget::Dispatch::Virtual)
    return {invokeVirtual, static_cast<uint32_t>(method.tableIndex)};
  if (target.dispatch == CallTarget::Dispatch::Interface) return {invokeInterface, lowAddress(&method)};
  if (!hasReceiver) return {invokeDirect<false>, lowAddress(&method)};
  // Until its class is linked, the callee's code may be unverified, so it is not inspected.
  bool mayInline = !method.access.isStatic() && method.holder->state != ClassState::Loaded;
  return (mayInline ? withoutFrame(method) : std::nullopt).value_or(Quickened{invokeDirect<true>, lowAddress(&method)});
}

Exit resolveAndCall(const Instruction* ip, Slot* fp, Thread& thread);

[[gnu::noinline]] Result<Handler> resolveInstruction(Thread& thread, Instruction& instruction) {
  static constinit port::Mutex quickeningLock{port::LockRank::Quickening};
  Method& caller = *thread.stack.frame->method;
  Op op = Bytecode(caller.code(), instruction.bci).op();
  CallTarget target = TRY(withoutSteps(thread, [&] { return resolveCall(thread, caller, instruction.bci); }));
  Class& holder = *target.method->holder;
  if (op == Op::Invokestatic) TRY(initializeClass(thread, holder));
  Quickened quick = chooseHandler(target, op != Op::Invokestatic && op != Op::Invokedynamic, caller.arena());
  // Two threads may choose different handlers. The lock keeps one thread's operand from being paired with the other's
  // handler.
  port::LockGuard guard(quickeningLock);
  if (instruction.handler() != resolveAndCall) return instruction.handler();
  instruction.x = quick.operand;
  // While this thread is initialising the class, other threads must still wait for it, so the handler is not replaced
  // yet.
  if (op != Op::Invokestatic || holder.isInitialized()) instruction.setHandler(quick.handler);
  return quick.handler;
}

Exit resolveAndCall(const Instruction* ip, Slot* fp, Thread& thread) {
  thread.stack.frame->ip = ip;
  placeFirstArgument(ip, fp);
  Handler handler = resolveInstruction(thread, *const_cast<Instruction*>(ip)).value();
  return handler == nullptr ? unwind(thread) : handler(ip, fp, thread);
}

[[gnu::always_inline]] inline Exit returnToCaller(Thread& thread, Slot result) {
  Frame* caller = ++thread.stack.frame;
  const Instruction* ip = caller->ip;
  Slot* fp = caller->slots;
  fp[ip->a] = result;
  return next(ip, fp, thread);
}

[[gnu::noinline]] bool unlockMethod(const Instruction* ip, const Slot* fp, Thread& thread) {
  thread.stack.frame->ip = ip;
  return !exitMonitor(thread, Ref<Object>(fp[ip->c].object())).failed();
}

// T narrows the result of a method that returns a boolean, byte, char or short (JVMS 6.5, ireturn).
template <typename T, bool IsSynchronized>
Exit returnValue(const Instruction* ip, Slot* fp, Thread& thread) {
  if (IsSynchronized && !unlockMethod(ip, fp, thread)) return unwind(thread);
  // If this is a constructor, its stores must be visible before any that publishes the object (JLS 17.5.1). The fence
  // makes no instruction on x86-64, so every return has it.
  __atomic_thread_fence(__ATOMIC_RELEASE);
  Slot value = fp[ip->b];
  return returnToCaller(thread, std::is_same_v<T, bool> ? Slot{value.bits & 1} : Slot::of(value.as<T>()));
}

template <bool IsSynchronized>
Handler returnHandlerFor(Type type) {
  switch (type) {
    case Type::Boolean:
      return returnValue<bool, IsSynchronized>;
    case Type::Byte:
      return returnValue<int8_t, IsSynchronized>;
    case Type::Char:
      return returnValue<uint16_t, IsSynchronized>;
    case Type::Short:
      return returnValue<int16_t, IsSynchronized>;
    default:
      return returnValue<uint64_t, IsSynchronized>;
  }
}

template <bool IsEntry>
Exit fireCallEvent(const Instruction* ip, Slot* fp, Thread& thread) {
  thread.stack.frame->ip = ip;
  IsEntry ? fireMethodEntered(thread, *thread.stack.frame->method)
          : fireMethodExited(thread, *thread.stack.frame->method, false);
  return next(ip, fp, thread);
}

}  // namespace

Handler watchHandler(bool isEntry) { return isEntry ? fireCallEvent<true> : fireCallEvent<false>; }

bool mayBeCalledWithoutFrame(Method& method) { return !method.access.isStatic() && withoutFrame(method); }

Handler resolvingCallHandler() { return resolveAndCall; }

Handler returnHandler(Type type, bool isSynchronized) {
  return isSynchronized ? returnHandlerFor<true>(type) : returnHandlerFor<false>(type);
}

Exit leaveFrame(Thread& thread, Slot result) {
  if (!thread.hasException()) return returnToCaller(thread, result);
  ++thread.stack.frame;
  return unwind(thread);
}

Method* targetOfLinker(const Method& linker, const Slot* arguments) {
  Ref<Object> last(arguments[linker.argumentSlots - 1].object());
  if (linker.entry == MethodEntry::LinkToStatic) return known::MemberName::vmMethod.get(last);
  if (linker.entry == MethodEntry::LinkToNative) return known::NativeEntryPoint::method.get(last);
  Ref<Object> receiver(arguments[0].object());
  if (!receiver) return nullptr;
  if (linker.entry == MethodEntry::InvokeBasic) return &basicEntryOf(receiver);
  Method* member = known::MemberName::vmMethod.get(last);
  return linker.entry == MethodEntry::LinkToSpecial ? member : selectMethod(receiver->type(), *member);
}

Slot invoke(Thread& thread, Method& method, const Slot* arguments, BoundaryKind caller) {
  if (method.entry != MethodEntry::Leaf) port::checkMayReachSafepoint();
  Slot* slots = firstFreeSlot(*thread.stack.frame);
  // Two records must fit: the boundary, and the ArgumentFrame that is pushed before the callee's own frame size is
  // checked.
  if (!thread.hasStackRoom() || slots + method.argumentSlots + 1 > reinterpret_cast<Slot*>(thread.stack.frame - 2)) {
    raiseStackOverflow(thread);
    return {};
  }
  for (int i = 0; i < method.argumentSlots; ++i) slots[i] = arguments[i];
  Boundary boundary(thread, slots, caller);
  return {runToExit(enter(Boundary::call(caller), slots, thread, &method), thread)};
}

}  // namespace vm
