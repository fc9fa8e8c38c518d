#include "jit/runtime/entry_points.h"

#include <cmath>

#include "gc/heap.h"
#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "jit/runtime/deoptimizer.h"
#include "jit/runtime/tiering.h"
#include "jit/x64/registers.h"
#include "vm/interpreter/frames.h"
#include "vm/jdk/builders/builders.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace jit {

using vm::Object;
using vm::Ref;
using vm::SavedRegisters;
using vm::Slot;
using vm::Thread;

namespace {

uint32_t compress(const Object* object) { return gc::CompressedRef::of(object).bits; }
Object* expand(uint64_t bits) { return static_cast<Object*>(gc::CompressedRef{static_cast<uint32_t>(bits)}.get()); }
bool isFloating(vm::Type type) { return type == vm::Type::Float || type == vm::Type::Double; }

// Visits each argument as (type, slot, where compiled code has it).
template <typename Visit>
void forEachArgument(const vm::Method& method, ArgumentRegisters& registers, uint64_t* stack, Visit visit) {
  size_t slot = 0;
  size_t generals = 0;
  size_t floats = 0;
  auto next = [&](vm::Type type) __attribute__((always_inline)) {
    if (isFloating(type)) {
      visit(type, slot, floats < kXmmArgumentCount ? registers.floating[floats++] : *stack++);
    } else {
      visit(type, slot, generals < kArgumentRegisters.size() ? registers.general[generals++] : *stack++);
    }
    slot += vm::slotsOf(type);
  };
  if (!method.access.isStatic()) next(vm::Type::Reference);
  if (slot == method.argumentSlots) return;
  uint64_t letters = method.parameterLetters();
  if (letters == vm::Method::kTooManyLetters) {
    for (const std::string_view parameter : vm::Parameters(method.descriptor->text())) next(vm::typeOf(parameter));
    return;
  }
  for (; letters != 0; letters >>= 8) next(static_cast<vm::Type>(letters & 0xff));
}

CallResult interpret(Thread& thread, vm::Method& method, ArgumentRegisters& registers, const uint64_t* stack) {
  auto* slots = static_cast<Slot*>(__builtin_alloca((method.argumentSlots + 1) * sizeof(Slot)));
  forEachArgument(method, registers, const_cast<uint64_t*>(stack), [&](vm::Type type, size_t slot, uint64_t bits) {
    slots[slot] = type == vm::Type::Reference ? Slot::of(expand(bits)) : Slot{bits};
  });
  if (method.entry == vm::MethodEntry::Leaf) Tiering::instance().leafWasCalled(thread, method);
  return toCompiledResult(thread, method, vm::invoke(thread, method, slots));
}

Slot enter(Thread& thread, const vm::Method& method, Stubs::Entry& entry) {
  const CallResult result = stubs().enter(&thread, &entry);
  if (result.threw != 0) {
    thread.pendingException = expand(result.bits);
    return {};
  }
  if (method.returnType == vm::Type::Reference) return Slot::of(expand(result.bits));
  return {isFloating(method.returnType) ? entry.floatResult : result.bits};
}

void throwMissingInterface(Thread& thread, Object* receiver, vm::Class* interface) {
  vm::raiseMissingInterface(thread, receiver->type(), *interface);
}

vm::Class& classIn(const SavedRegisters& registers, unsigned number) {
  return *vm::fromLowAddress<vm::Class>(registers.values[number]);
}

template <typename T>
void finishAllocation(Thread& thread, SavedRegisters& registers, vm::Result<Ref<T>> result) {
  if (result.failed()) return throwFromSlowPath(thread, registers);
  registers.values[kRax] = compress(result.value().get());
}

void poll(Thread& thread, SavedRegisters& registers) {
  if (vm::pollInterruptibly(thread).failed()) return throwFromSlowPath(thread, registers);
  deoptimizeIfInvalid(thread, registers);
}

void lock(Thread& thread, SavedRegisters& registers) {
  vm::enterMonitor(thread, Ref<Object>(expand(registers.values[kRax])));
  poll(thread, registers);  // a Thread.stop that came during the wait takes effect before the guarded code
}

void countedDown(Thread& thread, SavedRegisters& registers) {
  const vm::CompiledFrame frame(registers.exitSp());
  MethodProfile& profile = MethodProfile::of(*frame.code().method);
  if (static_cast<uint32_t>(registers.values[kRax]) == vm::lowAddress(&profile.budgets.calls)) {
    Tiering::instance().quickMethodIsHot(thread, profile);
  } else {
    const auto bci = static_cast<int>(frame.code().debugInfo.scope(frame.site().scope).bci);
    if (const void* code = Tiering::instance().quickLoopIsHot(thread, profile, bci))
      return transferToLoop(thread, registers, code);
  }
  poll(thread, registers);
}

// What keeps an exception from being made is an error, such as running out of stack.
Object* taken(Thread& thread, vm::Thrown /*thrown*/) {
  static constinit vm::KnownClass error{"java/lang/Error"};
  return error.isInstance(Ref<Object>(thread.pendingException)) ? nullptr : thread.takeException().get();
}

Object* makeNullPointer(Thread& thread) { return taken(thread, vm::raiseNullPointer(thread)); }
Object* makeDivisionByZero(Thread& thread) { return taken(thread, vm::raiseDivisionByZero(thread)); }
Object* makeArrayIndex(Thread& thread, int32_t index, int32_t length) {
  return taken(thread, vm::raiseArrayIndex(thread, index, length));
}
Object* makeArrayStore(Thread& thread, Object* value) {
  return taken(thread, vm::raiseArrayStore(thread, value->type()));
}
Object* makeClassCast(Thread& thread, Object* object, vm::Class* wanted) {
  return taken(thread, vm::raiseClassCast(thread, object->type(), *wanted));
}
Object* makeNegativeArraySize(Thread& thread, int32_t length) {
  return taken(thread, vm::raise(thread, vm::errors::kNegativeArraySize, "{}", length));
}

}  // namespace

const ExceptionMaker kNullPointerMaker{vm::errors::kNullPointer.className, entry(makeNullPointer)};
const ExceptionMaker kDivisionByZeroMaker{vm::errors::kArithmetic.className, entry(makeDivisionByZero)};
const ExceptionMaker kArrayIndexMaker{vm::errors::kArrayIndex.className, entry(makeArrayIndex)};
const ExceptionMaker kArrayStoreMaker{vm::errors::kArrayStore.className, entry(makeArrayStore)};
const ExceptionMaker kClassCastMaker{vm::errors::kClassCast.className, entry(makeClassCast)};
const ExceptionMaker kNegativeArraySizeMaker{vm::errors::kNegativeArraySize.className, entry(makeNegativeArraySize)};

void initializeClass(Thread& thread, vm::Class* type) { static_cast<void>(vm::initializeClass(thread, *type)); }

Object* newMultiArray(Thread& thread, vm::Class* type, vm::Array* lengths) {
  const std::vector<int32_t> copied(lengths->elements<int32_t>().begin(), lengths->elements<int32_t>().end());
  return vm::newMultiArray(thread, *type, copied).value().get();
}

// Compiled code does the work of some natives with no frame for them, which a stack trace must still show.
template <typename T>
static T inPlaceOf(vm::KnownMethod& native, Thread& thread, vm::Result<T> outcome) {
  if (outcome.failed() && !vm::pendingIs(thread, vm::errors::kVirtualMachine)) {
    vm::HandleScope scope(thread);
    const vm::Handle<Object> exception = scope.hold(thread.takeException());
    if (vm::Method* method = native.resolve(thread).value()) vm::refillBacktraceIn(thread, exception, *method);
    thread.raise(exception);
  }
  return outcome.value();
}

Object* allocateInstance(Thread& thread, vm::Class* type) {
  static constinit vm::KnownMethod native{"jdk/internal/misc/Unsafe", "allocateInstance",
                                          "(Ljava/lang/Class;)Ljava/lang/Object;"};
  vm::Result<Ref<Object>> outcome = vm::instantiate(thread, *type);
  // What the class's initialiser threw has its own frames.
  if (!vm::pendingIs(thread, vm::errors::kInstantiationException)) return outcome.value().get();
  return inPlaceOf(native, thread, outcome).get();
}

Object* cloneObject(Thread& thread, Object* original) {
  static constinit vm::KnownMethod native{"java/lang/Object", "clone", "()Ljava/lang/Object;"};
  vm::HandleScope scope(thread);
  return inPlaceOf(native, thread, vm::cloneObject(thread, scope.hold(Ref<Object>(original)))).get();
}

void copyArray(Thread& thread, Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  static constinit vm::KnownMethod native{"java/lang/System", "arraycopy",
                                          "(Ljava/lang/Object;ILjava/lang/Object;II)V"};
  inPlaceOf(native, thread, vm::copyArray(thread, Ref<Object>(source), from, Ref<Object>(target), to, count));
}

float floatRemainder(float a, float b) { return std::fmod(a, b); }

// Scripting languages keep their integers in doubles, and fmod takes a step for each bit.
double doubleRemainder(double a, double b) {
  constexpr double kExact = 0x1p53;
  if (!(std::abs(a) < kExact && std::abs(b) < kExact)) return std::fmod(a, b);
  const auto x = static_cast<int64_t>(a);
  const auto y = static_cast<int64_t>(b);
  if (y == 0 || static_cast<double>(x) != a || static_cast<double>(y) != b) return std::fmod(a, b);
  return std::copysign(static_cast<double>(x % y), a);
}

int32_t identityHashOrZero(Object* object) { return object != nullptr ? gc::identityHash(object) : 0; }

CallResult toCompiledResult(Thread& thread, const vm::Method& method, Slot result) {
  if (thread.hasException()) return {compress(thread.takeException().get()), 1};
  return {method.returnType == vm::Type::Reference ? compress(result.object()) : result.bits, 0};
}

Slot callCompiled(Thread& thread, vm::Method& method, Slot* arguments) {
  // The prologue would come straight back for want of stack.
  constexpr uintptr_t kEntryBytes = 8192;
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < thread.stack.nativeLimit + kEntryBytes ||
      !vm::hasRoomToDeoptimize(*thread.stack.frame)) {
    vm::raiseStackOverflow(thread);
    return {};
  }
  auto* stack = static_cast<uint64_t*>(__builtin_alloca((method.argumentSlots + 1) * sizeof(Slot)));
  Stubs::Entry entry;  // NOLINT(cppcoreguidelines-pro-type-member-init): unused registers may hold anything
  entry.code = vm::acquire(method.compiledEntry);
  entry.method = &method;
  entry.stack = stack;
  entry.stackCount = 0;
  forEachArgument(method, entry.registers, stack, [&](vm::Type type, size_t slot, uint64_t& bits) {
    bits = std::exchange(arguments[slot].bits, 0);
    if (type == vm::Type::Reference) bits >>= gc::kReferenceShift;
    if (vm::slotsOf(type) == 1) bits = static_cast<uint32_t>(bits);
    if (&bits == stack + entry.stackCount) ++entry.stackCount;
  });
  return enter(thread, method, entry);
}

Slot callLoopEntry(Thread& thread, const void* code, const Slot* slots) {
  Stubs::Entry entry{{{reinterpret_cast<uintptr_t>(slots)}}, code};
  const vm::CompiledMethod& loop = *vm::code_cache::find(reinterpret_cast<uintptr_t>(code));
  hooks::Hooks::fire(hooks::LoopReplaced{&thread, loop.method, loop.loopBci, static_cast<uint8_t>(loop.tier)});
  return enter(thread, *loop.method, entry);
}

RuntimeEntries runtimeEntries() {
  RuntimeEntries entries{interpret, entry(throwMissingInterface)};
  auto set = [&](SlowPath path, SlowPathHandler handler) { entries.slowPaths[static_cast<size_t>(path)] = handler; };
  set(SlowPath::Deoptimize, deoptimize);
  set(SlowPath::DeoptimizeAfterCall, deoptimizeAfterCall);
  set(SlowPath::Poll, poll);
  set(SlowPath::Lock, lock);
  set(SlowPath::CountedDown, countedDown);
  set(SlowPath::NewObject, [](Thread& thread, SavedRegisters& registers) {
    finishAllocation(thread, registers, vm::newObject(thread, classIn(registers, kRax)));
  });
  set(SlowPath::NewArray, [](Thread& thread, SavedRegisters& registers) {
    finishAllocation(
        thread, registers,
        vm::newArray(thread, classIn(registers, kRax), static_cast<int32_t>(registers.values[kScratchXmm])));
  });
  set(SlowPath::Unlock, [](Thread& thread, SavedRegisters& registers) {
    vm::releaseMonitor(thread, Ref<Object>(expand(registers.values[kRax])));
  });
  set(SlowPath::WakeSuccessor,
      [](Thread&, SavedRegisters& registers) { vm::wakeMonitorSuccessor(expand(registers.values[kRax])); });
  set(SlowPath::IsSubclass, [](Thread&, SavedRegisters& registers) {
    registers.values[kRax] = classIn(registers, kRax).isSubtypeOf(classIn(registers, kScratchXmm)) ? 1 : 0;
  });
  return entries;
}

}  // namespace jit
