#include "jit/test/sandbox.h"

#include <list>

#include <cstring>

#include "jit/x64/machine_code.h"
#include "jit/x64/stubs.h"
#include "port/check.h"
#include "port/virtual_memory.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace jit {
namespace {

constexpr size_t kHeapBytes = size_t{1} << 20;
int deoptimizedAt;

void leaveFrame(vm::Thread& /*thread*/, vm::SavedRegisters& registers) {
  const vm::CompiledFrame frame(registers.exitSp());
  deoptimizedAt = static_cast<int>(frame.code().debugInfo.scope(frame.site().scope).bci);
  registers.leaveSp = frame.callerExitSp();
}

char* setUp() {
  VM_CHECK(vm::code_cache::reserve(port::kCodeCacheRange.size()));
  RuntimeEntries entries{};
  entries.slowPaths[static_cast<size_t>(SlowPath::Deoptimize)] = leaveFrame;
  generateStubs(entries);
  return static_cast<char*>(port::reserveAt(port::kHeapRange.start, kHeapBytes, port::Access::ReadWrite));
}

char* heap() {
  static char* start = setUp();
  return start;
}

}  // namespace

SandboxCode::SandboxCode(Graph& graph) {
  heap();
  ArgumentPlaces places;
  for (Node* node : graph.entry()->nodes()) {
    if (node->is(Op::Param)) node->scale = places.next(false).index;
  }
  lowerForX64(graph, true);
  Allocation allocation;
  allocation.order = layOutBlocks(graph);
  buildLifetimes(graph, allocation);
  scanLinearly(graph, allocation);
  resolveMoves(graph, allocation);
  fault_ = checkAllocation(graph, allocation);
  MachineCode code = emitCode(graph, allocation, {.isOptimized = true, .cardBarrier = false});
  static std::list<vm::CompiledMethod> methods;  // the code cache points to them
  vm::CompiledMethod* method = &methods.emplace_back();
  VM_CHECK(vm::code_cache::place(*method, code.bytes.size()));
  code.copyTo(method->code.data());
  method->frameBytes = code.frameBytes;
  method->debugInfo = std::move(code.debugInfo);
  entry_ = method->code.data();
}

std::string SandboxCode::run(const std::vector<int64_t>& arguments) const {
  vm::Thread thread;
  thread.top = static_cast<char*>(std::memset(heap(), 0, kHeapBytes));
  thread.end = thread.top + kHeapBytes;
  thread.lockId = 1;
  Stubs::Entry entry{{}, entry_};
  for (size_t i = 0; i < arguments.size(); ++i) entry.registers.general[i] = static_cast<uint32_t>(arguments[i]);
  deoptimizedAt = -1;
  const auto result = static_cast<int32_t>(stubs().enter(&thread, &entry).bits);
  return deoptimizedAt >= 0 ? "deoptimises at " + std::to_string(deoptimizedAt) : std::to_string(result);
}

}  // namespace jit
