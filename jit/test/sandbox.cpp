#include "jit/test/sandbox.h"

#include <cstring>
#include <list>

#include "gc/card_table.h"
#include "jit/ir/checker.h"
#include "jit/lowering/lowering.h"
#include "jit/runtime/deoptimizer.h"
#include "jit/runtime/entry_points.h"
#include "jit/x64/back_end.h"
#include "port/check.h"
#include "port/faults.h"
#include "port/virtual_memory.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace jit {
namespace {

int deoptimizedAt;
vm::Thread* thread;
char* outsideBuffer;  // the next free byte of the heap's second half

void leaveFrame(vm::Thread& /*thread*/, vm::SavedRegisters& registers) {
  const vm::CompiledFrame frame(registers.exitSp());
  deoptimizedAt = static_cast<int>(frame.code().debugInfo.scope(frame.site().scope).bci);
  registers.leaveSp = frame.callerExitSp();
}

// Notes the slow path, and does its work if that needs no VM.
template <SlowPath kPath>
void takeSlowPath(vm::Thread& running, vm::SavedRegisters& registers) {
  Sandbox::slowPathsTaken.push_back(kPath);
  if (kPath == SlowPath::NewObject || kPath == SlowPath::NewArray) {
    const auto length = static_cast<int32_t>(kPath == SlowPath::NewArray ? registers.values[kSecondSlowArgument] : 0);
    registers.values[kResultRegister] =
        Sandbox::make(*vm::fromLowAddress<vm::Class>(registers.values[kFirstSlowArgument]), length);
  } else if (kPath == SlowPath::TryLock) {
    registers.values[kResultRegister] = 0;
  } else if (kPath == SlowPath::FindSupertype || kPath == SlowPath::SelectInterfaceMethod) {
    runtimeEntries().slowPaths[static_cast<size_t>(kPath)](running, registers);
  }
}

void throwReceiver(vm::Thread& running, vm::Object* receiver) { running.pendingException = receiver; }

template <SlowPath... kPaths>
RuntimeEntries entriesWith() {
  RuntimeEntries entries{.throwMissingInterface = reinterpret_cast<const void*>(throwReceiver)};
  ((entries.slowPaths[static_cast<size_t>(kPaths)] = takeSlowPath<kPaths>), ...);
  entries.slowPaths[static_cast<size_t>(SlowPath::Deoptimize)] = leaveFrame;
  return entries;
}

char* setUp() {
  using enum SlowPath;
  VM_CHECK(vm::code_cache::reserve(port::kCodeCacheRange.size()));
  generateStubs(
      entriesWith<NewObject, NewArray, Lock, TryLock, Unlock, WakeSuccessor, FindSupertype, SelectInterfaceMethod>());
  port::installFaultHandler(handleFault);
  VM_CHECK(port::reserveAt(port::kCardTableRange.start, port::kCardTableRange.size(), port::Access::ReadWrite) !=
           nullptr);
  thread = new vm::Thread;
  return static_cast<char*>(
      port::reserveAt(port::kWidestHeapRange.start, Sandbox::kHeapBytes, port::Access::ReadWrite));
}

char* heap() {
  static char* start = setUp();
  return start;
}

}  // namespace

void Sandbox::reset(size_t bufferBytes) {
  std::memset(heap(), 0, kHeapBytes);
  std::memset(gc::cardOf(heap()), 0, kHeapBytes >> gc::kCardShift);
  thread->top = heap();
  thread->end = heap() + bufferBytes;
  thread->lockId = kLockId;
  outsideBuffer = heap() + kHeapBytes / 2;
  slowPathsTaken.clear();
}

uint32_t Sandbox::make(vm::Class& type, int32_t length) {
  const size_t bytes = type.isArray() ? gc::Array::sizeFor(length, type.elementShift) : type.instanceSize;
  auto* made = reinterpret_cast<gc::Array*>(std::exchange(outsideBuffer, outsideBuffer + bytes));
  made->shapeAddress = vm::lowAddress(&type);
  made->length = length;
  return gc::CompressedRef::of(made).bits;
}

SandboxCode::SandboxCode(Graph& graph, bool optimize) {
  heap();
  lower(graph, optimize);
  fault_ = checkGraph(graph).text();
  kX64.selectInstructions(graph, optimize);
  Allocation allocation{kX64.registers};
  layOutBlocks(graph, allocation);
  buildLifetimes(graph, allocation);
  scanLinearly(graph, allocation);
  resolveMoves(graph, allocation);
  fault_ += checkAllocation(graph, allocation).text();
  MachineCode code = kX64.emitCode(graph, allocation, {.isOptimized = optimize});
  static std::list<vm::CompiledMethod> methods;  // the code cache points to them
  vm::CompiledMethod* method = &methods.emplace_back();
  VM_CHECK(vm::code_cache::place(*method, code.bytes.size()));
  code.copyTo(method->code.data());
  method->frameBytes = code.frameBytes;
  method->debugInfo = std::move(code.debugInfo);
  entry_ = method->code.data();
}

std::string SandboxCode::run(const std::vector<int64_t>& arguments) const {
  Stubs::Entry entry{{}, entry_};
  for (size_t i = 0; i < arguments.size(); ++i) entry.registers.general[i] = static_cast<uint32_t>(arguments[i]);
  deoptimizedAt = -1;
  const CallResult result = stubs().enter(thread, &entry);
  if (deoptimizedAt >= 0) return "deoptimises at " + std::to_string(deoptimizedAt);
  return result.threw != 0 ? "throws" : std::to_string(static_cast<int32_t>(result.bits));
}

}  // namespace jit
