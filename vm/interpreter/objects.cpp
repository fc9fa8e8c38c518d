// The handlers that create, read, write, test and lock objects. An instruction that names a constant-pool entry starts
// with the handler resolveAndRun, which resolves the entry and installs a specialised handler. This is called
// quickening.
#include <algorithm>

#include "vm/classes/loading.h"
#include "vm/continuations/virtual_monitors.h"
#include "vm/interpreter/handlers.h"
#include "vm/interpreter/probes.h"
#include "vm/linking/initialization.h"
#include "vm/model/unframed_locks.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/mirrors.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

// The handlers for fields and elements are specialised by one of three Cell types, which says how a value is read and
// written. A value is located by an offset in its holder, and in an array also by an index from that offset.
template <typename T>
struct PrimitiveCell {
  static constexpr bool kIsReference = false;
  using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

  // With Object::at, g++ would warn that an element lies outside the header.
  static Stored* placeAt(Object* holder, size_t offset) {
    return reinterpret_cast<Stored*>(reinterpret_cast<uintptr_t>(holder) + offset);
  }
  static Slot read(Object* holder, size_t offset, size_t index = 0) { return Slot::of(placeAt(holder, offset)[index]); }
  static void write(Slot value, Object* holder, size_t offset, size_t index = 0) {
    placeAt(holder, offset)[index] = std::is_same_v<T, bool> ? value.bits & 1 : value.as<Stored>();
  }
};

template <typename Access>
struct ReferenceCell {
  static constexpr bool kIsReference = true;

  static Slot read(Object* holder, size_t offset, size_t index = 0) {
    return Slot::of(Access::load(holder, offset + index * sizeof(gc::CompressedRef)));
  }
  static void write(Slot value, Object* holder, size_t offset, size_t index = 0) {
    Access::store(holder, offset + index * sizeof(gc::CompressedRef), value.object());
  }
};

struct ReferentCell {
  static Slot read(Object* holder, size_t offset) { return Slot::of(gc::HeapAccess::loadReferent(holder, offset)); }
};

template <typename F>
Handler forMemoryType(Type type, F choose) {
  switch (type) {
    case Type::Boolean:
      return choose.template operator()<PrimitiveCell<bool>>();
    case Type::Byte:
      return choose.template operator()<PrimitiveCell<int8_t>>();
    case Type::Char:
      return choose.template operator()<PrimitiveCell<uint16_t>>();
    case Type::Short:
      return choose.template operator()<PrimitiveCell<int16_t>>();
    case Type::Int:
    case Type::Float:
      return choose.template operator()<PrimitiveCell<int32_t>>();
    case Type::Reference:
      return gc::withFixedBarriers(
          [&]<typename Access>() { return choose.template operator()<ReferenceCell<Access>>(); });
    default:
      return choose.template operator()<PrimitiveCell<int64_t>>();
  }
}

template <Handler AnyAlignment>
[[gnu::flatten]] Exit narrowCopy(const Instruction* ip, Slot* fp, Thread& thread) {
  gc::assumeNarrow();
  return AnyAlignment(ip, fp, thread);
}

// A handler that compresses or expands references has a copy in which the usual alignment of objects is a constant.
template <Handler AnyAlignment, bool UsesAlignment = true>
Handler forAlignment() {
  if constexpr (UsesAlignment) {
    if (gc::isNarrow()) return narrowCopy<AnyAlignment>;
  }
  return AnyAlignment;
}

// slowPath makes a handler from a function that may throw or collect. The function is called from this separate one, so
// that its locals cannot prevent the handler's tail call.
template <Result<> (*Work)(const Instruction*, Slot*, Thread&)>
[[gnu::noinline]] void runOutOfLine(const Instruction* ip, Slot* fp, Thread& thread) {
  thread.stack.frame->ip = ip;
  static_cast<void>(Work(ip, fp, thread));
}

template <Result<> (*Work)(const Instruction*, Slot*, Thread&)>
[[gnu::noinline]] Exit slowPath(const Instruction* ip, Slot* fp, Thread& thread) {
  runOutOfLine<Work>(ip, fp, thread);
  return nextUnlessThrown(ip, fp, thread);
}

template <bool IsStatic>
Object* holderOf(const Instruction* ip, const Slot* fp) {
  return IsStatic ? fromLowAddress<Root>(ip->wide<uint32_t>())->load().get() : fp[ip->c].object();
}

// A volatile access is a plain one with fences, as in Lea's cookbook for the Java memory model. On x86-64 only the
// fence after a store makes an instruction.
template <typename Cell, bool IsStatic, bool IsVolatile>
Exit getField(const Instruction* ip, Slot* fp, Thread& thread) {
  if (!IsStatic && fp[ip->c].object() == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  fp[ip->a] = Cell::read(holderOf<IsStatic>(ip, fp), ip->x);
  if constexpr (IsVolatile) __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return next(ip, fp, thread);
}

template <typename Cell, bool IsStatic, bool IsVolatile>
Exit putField(const Instruction* ip, Slot* fp, Thread& thread) {
  if (!IsStatic && fp[ip->c].object() == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  if constexpr (IsVolatile) __atomic_thread_fence(__ATOMIC_RELEASE);
  Cell::write(fp[ip->a], holderOf<IsStatic>(ip, fp), ip->x);
  if constexpr (IsVolatile) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return next(ip, fp, thread);
}

template <typename Cell, bool IsStatic, bool IsVolatile>
Handler accessHandler(bool isLoad) {
  constexpr bool kUsesAlignment = Cell::kIsReference || IsStatic;
  return isLoad ? forAlignment<getField<Cell, IsStatic, IsVolatile>, kUsesAlignment>()
                : forAlignment<putField<Cell, IsStatic, IsVolatile>, kUsesAlignment>();
}

Result<> failArrayAccess(const Instruction* ip, Slot* fp, Thread& thread) {
  auto* array = fp[ip->b].as<Array*>();
  if (array == nullptr) return raiseNullPointer(thread);
  return raiseArrayIndex(thread, fp[ip->c].as<int32_t>(), array->length);
}

// A negative index is a large unsigned number, so one comparison tests both bounds.
bool canAccess(const Array* array, uint32_t index) {
  return array != nullptr && index < static_cast<uint32_t>(array->length);
}

template <typename Cell>
Exit loadElement(const Instruction* ip, Slot* fp, Thread& thread) {
  auto* array = fp[ip->b].as<Array*>();
  auto index = fp[ip->c].as<uint32_t>();
  if (!canAccess(array, index)) [[unlikely]]
    return slowPath<failArrayAccess>(ip, fp, thread);
  fp[ip->a] = Cell::read(array, Array::kElementsOffset, index);
  return next(ip, fp, thread);
}

// The fast subtype test. A false result is not final: the caller must then make the full test.
bool isSubtypeByDisplay(const Class& type, const Class& other) {
  return &type == &other || (other.displayIndex != Class::kNotInDisplay && type.display[other.displayIndex] == &other);
}

Result<> storeCheckedElement(const Instruction* ip, Slot* fp, Thread& thread) {
  auto* array = fp[ip->b].as<Array*>();
  Object* value = fp[ip->a].object();
  if (!value->type().isSubtypeOf(*array->type().component)) return raiseArrayStore(thread, value->type());
  array->store(fp[ip->c].as<uint32_t>(), Ref<Object>(value));
  return {};
}

template <typename Cell>
Exit storeElement(const Instruction* ip, Slot* fp, Thread& thread) {
  auto* array = fp[ip->b].as<Array*>();
  auto index = fp[ip->c].as<uint32_t>();
  if (!canAccess(array, index)) [[unlikely]]
    return slowPath<failArrayAccess>(ip, fp, thread);
  Slot value = fp[ip->a];
  if constexpr (Cell::kIsReference) {
    if (value.object() != nullptr && !isSubtypeByDisplay(value.object()->type(), *array->type().component)) {
      return slowPath<storeCheckedElement>(ip, fp, thread);
    }
  } else if constexpr (std::is_same_v<Cell, PrimitiveCell<int8_t>>) {
    if (&array->type() != coreClasses.byteArray) value.bits &= 1;  // bastore serves boolean[] too
  }
  Cell::write(value, array, Array::kElementsOffset, index);
  return next(ip, fp, thread);
}

Exit arrayLength(const Instruction* ip, Slot* fp, Thread& thread) {
  auto* array = fp[ip->b].as<Array*>();
  if (array == nullptr) [[unlikely]]
    return throwNullPointer(ip, fp, thread);
  fp[ip->a] = Slot::of(array->length);
  return next(ip, fp, thread);
}

Result<> allocateInstance(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = toSlot(TRY(newObject(thread, *ip->pointer<Class>())));
  return {};
}

Exit newInstance(const Instruction* ip, Slot* fp, Thread& thread) {
  gc::Object* object = thread.bump(ip->pointer<Class>()->instanceSize);
  if (object == nullptr) [[unlikely]]
    return slowPath<allocateInstance>(ip, fp, thread);
  object->shapeAddress = ip->x;
  fp[ip->a] = Slot::of(object);
  return next(ip, fp, thread);
}

Result<> allocateArray(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = toSlot(TRY(newArray(thread, *ip->pointer<Class>(), fp[ip->b].as<int32_t>())));
  return {};
}

Result<> allocateMultiArray(const Instruction* ip, Slot* fp, Thread& thread) {
  int32_t lengths[kMaxArrayDimensions];
  for (int i = 0; i < ip->c; ++i) lengths[i] = fp[ip->b + i].as<int32_t>();
  fp[ip->a] = toSlot(TRY(newMultiArray(thread, *ip->pointer<Class>(), {lengths, ip->c})));
  return {};
}

Result<> checkCastFully(const Instruction* ip, Slot* fp, Thread& thread) {
  Class& actual = fp[ip->b].object()->type();
  if (actual.isSubtypeOf(*ip->pointer<Class>())) return {};
  return raiseClassCast(thread, actual, *ip->pointer<Class>());
}

template <bool ToInterface>
Exit checkCast(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* object = fp[ip->b].object();
  const Class& wanted = *ip->pointer<Class>();
  if (object == nullptr || (ToInterface ? object->type().findInterface(wanted) != nullptr
                                        : isSubtypeByDisplay(object->type(), wanted))) [[likely]] {
    return next(ip, fp, thread);
  }
  return slowPath<checkCastFully>(ip, fp, thread);
}

Exit instanceOf(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* object = fp[ip->b].object();
  fp[ip->a] = Slot::of(object != nullptr && object->type().isSubtypeOf(*ip->pointer<Class>()));
  return next(ip, fp, thread);
}

Exit loadConstant(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = Slot::of(ip->pointer<Root>()->get());
  return next(ip, fp, thread);
}

Result<> loadBoxedConstant(const Instruction* ip, Slot* fp, Thread& /*thread*/) {
  fp[ip->a] = unbox(ip->pointer<Root>()->load());
  return {};
}

Exit throwException(const Instruction* ip, Slot* fp, Thread& thread) {
  if (fp[ip->b].object() == nullptr) return throwNullPointer(ip, fp, thread);
  thread.stack.frame->ip = ip;
  thread.pendingException = fp[ip->b].object();
  fireExceptionThrown(thread, thread.pendingException);
  return unwind(thread);
}

// A Thread.stop that came while the thread waited for a lock takes effect before the code that the lock guards.
Result<> pollAfterLocking(Thread& thread) {
  return acquire(thread.safepoint.poll) == 0 ? Result<>() : pollInterruptibly(thread);
}

Result<> lockObject(const Instruction* ip, Slot* fp, Thread& thread) {
  if (fp[ip->b].object() == nullptr) return raiseNullPointer(thread);
  enterMonitorOrUnmount(thread, Ref<Object>(fp[ip->b].object()));
  if (pollAfterLocking(thread).failed()) [[unlikely]] {
    releaseMonitor(thread, Ref<Object>(fp[ip->b].object()));
    return Thrown{};
  }
  fp[ip->a] = fp[ip->b];
  return {};
}

Thrown raiseNotLockedByFrame(Thread& thread) {
  return raiseMessage(thread, errors::kIllegalMonitorState, "the method has not locked the object");
}

// Locks may be released in any order. If this lock is not the newest, its slot is first rotated to the top of the
// frame's lock slots, because the top slot is the one that the following instructions regard as free.
Result<> unlockObject(const Instruction* ip, Slot* fp, Thread& thread) {
  Object* object = fp[ip->b].object();
  if (object == nullptr) return raiseNullPointer(thread);
  if (fp[ip->a].object() != object) [[unlikely]] {
    Slot* record = std::find_if(fp + ip->c, fp + ip->a, [&](Slot each) { return each.object() == object; });
    if (record == fp + ip->a) return raiseNotLockedByFrame(thread);
    std::rotate(record, record + 1, fp + ip->a + 1);
  }
  return exitMonitor(thread, Ref<Object>(object));
}

// A synchronized method may release its own lock with monitorexit and take it again. The method's return releases that
// lock, so it needs no entry in UnframedLocks.
bool isMethodsOwnLock(const Thread& thread, const Slot* fp, const Object* object) {
  const Method& method = *thread.stack.frame->method;
  return method.access.isSynchronized() && fp[method.maxLocals].object() == object;
}

Result<> unlockUnframed(const Instruction* ip, Slot* fp, Thread& thread) {
  Ref<Object> object(fp[ip->b].object());
  if (!object) return raiseNullPointer(thread);
  if (!UnframedLocks::of(thread).forget(object, thread.stack.frame) && !isMethodsOwnLock(thread, fp, object.get()))
    return raiseNotLockedByFrame(thread);
  return exitMonitor(thread, object);
}

Result<> lockUnframed(const Instruction* ip, Slot* fp, Thread& thread) {
  Ref<Object> object(fp[ip->b].object());
  if (!object) return raiseNullPointer(thread);
  if (isMethodsOwnLock(thread, fp, object.get()) && !holdsMonitor(thread, object))
    enterMonitor(thread, object);
  else
    enterUnframed(thread, object, thread.stack.frame);
  if (!pollAfterLocking(thread).failed()) return {};
  TRY(unlockUnframed(ip, fp, thread));
  return Thrown{};
}

Result<> refuseReturn(const Instruction* /*ip*/, Slot* /*fp*/, Thread& thread) {
  return raiseMessage(thread, errors::kIllegalMonitorState, "the method returns with an object still locked");
}

Result<> refuseReturnIfLocked(const Instruction* ip, Slot* fp, Thread& thread) {
  if (UnframedLocks::of(thread).hasAnyOf(thread.stack.frame)) return refuseReturn(ip, fp, thread);
  return {};
}

Result<> lockMethod(const Instruction* ip, Slot* fp, Thread& thread) {
  const Method& method = *thread.stack.frame->method;
  fp[ip->a] = method.access.isStatic() ? toSlot(method.holder->mirror()) : fp[0];
  enterMonitorOrUnmount(thread, Ref<Object>(fp[ip->a].object()));
  return pollAfterLocking(thread);  // unwinding releases the lock
}

// If this thread is still running the class's initialiser, the instruction keeps its resolving handler, so that other
// threads that reach it wait for the initialisation to end.
Result<Handler> quickenOnceInitialized(Thread& thread, Instruction& instruction, Class& type, Handler handler) {
  TRY(initializeClass(thread, type));
  if (type.isInitialized()) instruction.setHandler(handler);
  return handler;
}

// The operand is stored before the handler, so a thread that sees the new handler also sees its operand. Threads that
// race store the same values.
Handler quicken(Instruction& instruction, uint32_t operand, Handler handler) {
  instruction.x = operand;
  instruction.setHandler(handler);
  return handler;
}

Result<Handler> resolveFieldAccess(Thread& thread, Method& method, Instruction& instruction, Op op) {
  Field& field = *TRY(withoutSteps(thread, [&] { return resolveField(thread, method, instruction.bci); }));
  if (!field.access.isStatic()) return quicken(instruction, field.offset, fieldHandler(op, field));
  instruction.x = field.offset;
  instruction.setWide(field.holder->mirrorRoot.address);
  return quickenOnceInitialized(thread, instruction, *field.holder, fieldHandler(op, field));
}

Exit instanceOfNull(const Instruction* ip, Slot* fp, Thread& thread) {
  fp[ip->a] = {};
  return next(ip, fp, thread);
}

Result<Handler> resolveTypeUse(Thread& thread, Method& method, Instruction& instruction, const Bytecode& at) {
  // checkcast and instanceof resolve their class only if the object is not null (JVMS 6.5).
  bool isTest = at.op() == Op::Checkcast || at.op() == Op::Instanceof;
  if (isTest && thread.stack.frame->slots[instruction.b].object() == nullptr)
    return at.op() == Op::Checkcast ? next : instanceOfNull;
  Class& type = *TRY(resolveClass(thread, method.version(), at.poolIndex()));
  switch (at.op()) {
    case Op::Checkcast:
      return quicken(instruction, lowAddress(&type), type.isInterface() ? checkCast<true> : checkCast<false>);
    case Op::Instanceof:
      return quicken(instruction, lowAddress(&type), instanceOf);
    case Op::Anewarray:
      return quicken(instruction, lowAddress(TRY(arrayOf(thread, type))), newArrayHandler());
    case Op::Multianewarray:
      return quicken(instruction, lowAddress(&type), slowPath<allocateMultiArray>);
    default:
      if (type.access.isAbstract()) return raiseMessage(thread, errors::kInstantiation, type.externalName());
      if (&type == coreClasses.classClass) return raiseMessage(thread, errors::kIllegalAccess, type.externalName());
      instruction.x = lowAddress(&type);
      return quickenOnceInitialized(thread, instruction, type, newInstance);
  }
}

[[gnu::noinline]] Result<Handler> resolveInstruction(Thread& thread, Instruction& instruction) {
  Method& method = *thread.stack.frame->method;
  Bytecode at(method.code(), instruction.bci);
  if (isBetween(at.op(), Op::Getstatic, Op::Putfield)) return resolveFieldAccess(thread, method, instruction, at.op());
  if (at.op() != Op::Ldc && at.op() != Op::Ldc2W) return resolveTypeUse(thread, method, instruction, at);
  const ConstantPool& pool = method.pool();
  uint16_t index = at.poolIndex();
  bool isBoxed = pool.tag(index) == Tag::Dynamic && typeOf(pool.memberDescriptorText(index)) != Type::Reference;
  const Root* value = TRY(resolveConstant(thread, method.version(), index));
  return quicken(instruction, lowAddress(value), isBoxed ? slowPath<loadBoxedConstant> : forAlignment<loadConstant>());
}

Exit resolveAndRun(const Instruction* ip, Slot* fp, Thread& thread) {
  thread.stack.frame->ip = ip;
  Handler handler = resolveInstruction(thread, *const_cast<Instruction*>(ip)).value();
  return handler == nullptr ? unwind(thread) : handler(ip, fp, thread);
}

}  // namespace

Handler fieldHandler(Op op, const Field& field) {
  if (op == Op::Getfield && field.isReferent()) return forAlignment<getField<ReferentCell, false, false>>();
  const bool isVolatile = field.access.isVolatile();
  const bool isLoad = op == Op::Getfield || op == Op::Getstatic;
  return forMemoryType(field.type, [&]<typename Cell>() {
    if (op == Op::Getstatic || op == Op::Putstatic)
      return isVolatile ? accessHandler<Cell, true, true>(isLoad) : accessHandler<Cell, true, false>(isLoad);
    return isVolatile ? accessHandler<Cell, false, true>(isLoad) : accessHandler<Cell, false, false>(isLoad);
  });
}

Handler arrayLoadHandler(Type element) {
  return forMemoryType(element, []<typename Cell>() { return forAlignment<loadElement<Cell>, Cell::kIsReference>(); });
}

Handler arrayStoreHandler(Type element) {
  return forMemoryType(element, []<typename Cell>() { return forAlignment<storeElement<Cell>, Cell::kIsReference>(); });
}

Handler objectHandler(Op op) {
  switch (op) {
    case Op::Arraylength:
      return arrayLength;
    case Op::Athrow:
      return throwException;
    case Op::Monitorenter:
      return slowPath<lockObject>;
    case Op::Return:  // with a lock still held
      return slowPath<refuseReturn>;
    default:
      return slowPath<unlockObject>;
  }
}

Handler unframedLockHandler(Op op) {
  if (op == Op::Monitorenter) return slowPath<lockUnframed>;
  return op == Op::Monitorexit ? slowPath<unlockUnframed> : slowPath<refuseReturnIfLocked>;
}

Handler methodLockHandler() { return slowPath<lockMethod>; }
Handler newArrayHandler() { return slowPath<allocateArray>; }
Handler resolvingHandler() { return resolveAndRun; }

}  // namespace vm
