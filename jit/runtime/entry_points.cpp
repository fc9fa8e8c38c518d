#include "jit/runtime/entry_points.h"

#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "jit/library/runtime_calls.h"
#include "jit/runtime/deoptimizer.h"
#include "jit/runtime/tiering.h"
#include "jit/x64/registers.h"
#include "vm/code/native_signature.h"
#include "vm/continuations/virtual_monitors.h"
#include "vm/interpreter/frames.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/allocation_reports.h"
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

// Visits each argument as (type, slot, where compiled code has it).
template <typename Visit>
void forEachArgument(const vm::Method& method, ArgumentRegisters& registers, uint64_t* stack, Visit visit) {
  size_t slot = 0;
  size_t generals = 0;
  size_t floats = 0;
  auto next = [&](vm::Type type) __attribute__((always_inline)) {
    if (isFloating(type)) {
      visit(type, slot, floats < kXmmArgumentRegisters.size() ? registers.floating[floats++] : *stack++);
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
  if (vm::acquire(method.jni.signature) != nullptr && method.laterVersion == nullptr && !method.isObsolete)
    Tiering::instance().nativeWasCalled(method);
  return toCompiledResult(thread, method.returnType, vm::invoke(thread, method, slots, vm::BoundaryKind::TierChange));
}

Slot enter(Thread& thread, vm::Type resultType, Stubs::Entry& entry) {
  const CallResult result = stubs().enter(&thread, &entry);
  if (result.threw != 0) {
    thread.pendingException = expand(result.bits);
    return {};
  }
  if (resultType == vm::Type::Reference) return Slot::of(expand(result.bits));
  return {isFloating(resultType) ? entry.floatResult : result.bits};
}

vm::Class& classIn(const SavedRegisters& registers, unsigned number) {
  return *vm::fromLowAddress<vm::Class>(registers.values[number]);
}

// A slow path with no frame state cannot throw. So selectInterfaceMethod answers with a method that throws, and leaves
// it the interface here. The call follows at once.
thread_local vm::Class* missingInterface;

void selectInterfaceMethod(Thread& /*thread*/, SavedRegisters& registers) {
  vm::Method& declared = *vm::fromLowAddress<vm::Method>(registers.values[kSecondSlowArgument]);
  const void* selected = vm::selectMethod(classIn(registers, kFirstSlowArgument), declared);
  if (selected == nullptr) missingInterface = declared.holder;
  registers.values[kResultRegister] = vm::lowAddress(selected != nullptr ? selected : stubs().missingInterface);
}

void throwMissingInterface(Thread& thread, Object* receiver) {
  vm::raiseMissingInterface(thread, receiver->type(), *missingInterface);
}

// A frame cannot deoptimise at an allocation, so a thread that was suspended there would hold up every invalidation.
template <typename Allocate>
void allocateSlowly(Thread& thread, SavedRegisters& registers, Allocate allocate) {
  const bool wasDeferring = std::exchange(thread.compiler.defersSuspension, true);
  auto result = allocate();
  thread.compiler.defersSuspension = wasDeferring;
  if (result.failed()) return throwFromSlowPath(thread, registers);
  registers.values[kResultRegister] = compress(result.value().get());
  // An agent that has been shown the object may have made this code invalid. The interpreter then allocates again.
  if (vm::allocationReports.hasReportedSample) [[unlikely]]
    deoptimizeIfInvalid(thread, registers);
}

void poll(Thread& thread, SavedRegisters& registers) {
  if (vm::pollInterruptibly(thread).failed()) return throwFromSlowPath(thread, registers);
  deoptimizeIfInvalid(thread, registers);
}

void lock(Thread& thread, SavedRegisters& registers) {
  vm::enterMonitorOrUnmount(thread, Ref<Object>(expand(registers.values[kFirstSlowArgument])));
  poll(thread, registers);  // a Thread.stop that came during the wait takes effect before the guarded code
}

struct FrozenRun {
  vm::Bytes frames;
  vm::FunctionRef<void(SavedRegisters&)> slowPath;
};

void thaw(Thread& /*thread*/, SavedRegisters& registers) {
  const auto& run = *reinterpret_cast<const FrozenRun*>(registers.values[kFirstSlowArgument]);
  std::memcpy(reinterpret_cast<void*>(registers.exitSp()), run.frames.data(), run.frames.size());
  run.slowPath(registers);
}

void countedDown(Thread& thread, SavedRegisters& registers) {
  const vm::CompiledFrame frame(registers.exitSp());
  MethodProfile& profile = MethodProfile::of(*frame.code().method);
  const auto budget = static_cast<uint32_t>(registers.values[kFirstSlowArgument]);
  const auto bci = static_cast<int>(frame.code().debugInfo.scope(frame.site().scope).bci);
  Tiering::NextStep step;
  if (frame.code().tier == Tier::Optimized) {
    step = Tiering::instance().meterRanOut(thread, frame.code(), budget, bci);
  } else if (budget == vm::lowAddress(&profile.budgets.calls)) {
    Tiering::instance().quickMethodIsHot(thread, profile);
  } else {
    step.loopEntry = Tiering::instance().quickLoopIsHot(thread, profile, bci);
  }
  // A debugger may have changed the frame, or asked for it to be interpreted, while the thread waited in there.
  if (step.loopEntry != nullptr && !frame.code().isInvalid) return transferToLoop(thread, registers, step.loopEntry);
  if (step.leaves) return leaveToInterpreter(thread, registers);
  poll(thread, registers);
}

}  // namespace

CallResult toCompiledResult(Thread& thread, vm::Type type, Slot result) {
  if (thread.hasException()) return {compress(thread.takeException().get()), 1};
  return {type == vm::Type::Reference ? compress(result.object()) : result.bits, 0};
}

void leaveWith(SavedRegisters& registers, uintptr_t exitSp, CallResult result) {
  registers.values[kResultRegister] = result.bits;
  registers.threw = result.threw;
  registers.leaveSp = exitSp;
}

Slot thawFrames(Thread& thread, vm::Bytes frames, vm::Type result, vm::FunctionRef<void(SavedRegisters&)> slowPath) {
  const FrozenRun run{frames, slowPath};
  Stubs::Entry entry;  // NOLINT(cppcoreguidelines-pro-type-member-init): unused registers may hold anything
  entry.registers.general[0] = frames.size();
  entry.registers.general[1] = reinterpret_cast<uintptr_t>(&run);
  entry.code = stubs().thaw;
  entry.stackCount = 0;
  return enter(thread, result, entry);
}

void finishLocking(Thread& thread, const SavedRegisters& frozen, SavedRegisters& registers) {
  std::ranges::copy(frozen.values, registers.values);
  registers.values[kR15] = reinterpret_cast<uintptr_t>(&thread);
  poll(thread, registers);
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
    if (type == vm::Type::Reference) bits >>= gc::referenceShift;
    if (vm::slotsOf(type) == 1) bits = static_cast<uint32_t>(bits);
    if (&bits == stack + entry.stackCount) ++entry.stackCount;
  });
  return enter(thread, method.returnType, entry);
}

Slot callLoopEntry(Thread& thread, const void* code, const Slot* slots) {
  Stubs::Entry entry{{{reinterpret_cast<uintptr_t>(slots)}}, code};
  const vm::CompiledMethod& loop = *vm::code_cache::find(reinterpret_cast<uintptr_t>(code));
  hooks::Hooks::fire(
      hooks::LoopReplaced{&thread, &loop.method->identity(), loop.loopBci, static_cast<uint8_t>(loop.tier)});
  return enter(thread, loop.method->returnType, entry);
}

RuntimeEntries runtimeEntries() {
  RuntimeEntries entries{interpret, entry(throwMissingInterface)};
  auto set = [&](SlowPath path, SlowPathHandler handler) { entries.slowPaths[static_cast<size_t>(path)] = handler; };
  set(SlowPath::Deoptimize, deoptimize);
  set(SlowPath::DeoptimizeAfterCall, deoptimizeAfterCall);
  set(SlowPath::Poll, poll);
  set(SlowPath::Lock, lock);
  set(SlowPath::CountedDown, countedDown);
  set(SlowPath::Thaw, thaw);
  set(SlowPath::NewObject, [](Thread& thread, SavedRegisters& registers) {
    allocateSlowly(thread, registers, [&] { return vm::newObject(thread, classIn(registers, kFirstSlowArgument)); });
  });
  set(SlowPath::NewArray, [](Thread& thread, SavedRegisters& registers) {
    const auto length = static_cast<int32_t>(registers.values[kSecondSlowArgument]);
    allocateSlowly(thread, registers,
                   [&] { return vm::newArray(thread, classIn(registers, kFirstSlowArgument), length); });
  });
  set(SlowPath::TryLock, [](Thread& thread, SavedRegisters& registers) {
    Object* object = expand(registers.values[kFirstSlowArgument]);
    vm::noteSlowLock(thread, object->type());
    registers.values[kResultRegister] = vm::tryEnterMonitor(thread, object) ? 1 : 0;
  });
  set(SlowPath::Unlock, [](Thread& thread, SavedRegisters& registers) {
    vm::releaseMonitor(thread, Ref<Object>(expand(registers.values[kFirstSlowArgument])));
  });
  set(SlowPath::WakeSuccessor, [](Thread&, SavedRegisters& registers) {
    vm::wakeMonitorSuccessor(expand(registers.values[kFirstSlowArgument]));
  });
  set(SlowPath::SelectInterfaceMethod, selectInterfaceMethod);
  set(SlowPath::FindSupertype, [](Thread&, SavedRegisters& registers) {
    const vm::Class& wanted = classIn(registers, kSecondSlowArgument);
    registers.values[kResultRegister] =
        classIn(registers, kFirstSlowArgument).isSubtypeOf(wanted) ? vm::lowAddress(&wanted) : 0;
  });
  return entries;
}

}  // namespace jit
