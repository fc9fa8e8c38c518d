// Upcalls of the foreign function API: C functions that call a method handle. The JDK has wrapped the user's handle in
// one that takes and returns only primitives, one for each register or stack slot, and that catches every exception.
#include <cstring>
#include <unordered_map>

#include "port/memory.h"
#include "vm/calls/c_calls.h"
#include "vm/calls/work_scope.h"
#include "vm/jdk/foreign/natives.h"
#include "vm/jdk/foreign/storage.h"
#include "vm/linking/method_handles.h"
#include "vm/model/global_roots.h"
#include "vm/runtime/exceptions.h"
#include "vm/upcalls/compiler.h"
#include "vm/upcalls/jni_services.h"

namespace vm {
namespace {

struct Upcall {
  Handle<Object> target;  // global
  ForeignSignature signature;
  std::unique_ptr<CClosure> closure;  // null if the compiler has made the C function
};

constinit port::Mutex upcallsLock{port::LockRank::Linkers};

// By the address of the C function. The map is never destroyed, because threads may still run as the process exits.
std::unordered_map<void*, std::unique_ptr<Upcall>>& upcalls() VM_REQUIRES(upcallsLock) {
  static auto* map = new std::unordered_map<void*, std::unique_ptr<Upcall>>;
  return *map;
}

Thread& threadForUpcall() {
  Thread* thread = Thread::currentOrNull();
  if (thread == nullptr) thread = theVm.jni->attachUntilThreadEnds();
  if (thread == nullptr) port::fatal("cannot attach a native thread for an upcall");
  if (thread->safepoint.state == ThreadState::Running) port::fatal("a critical foreign function made an upcall");
  return *thread;
}

// The Java code may close the arena of its own upcall, so this does not read the Upcall after the call.
void runUpcall(void* data, NativeRegisters& registers) {
  const Upcall& upcall = *static_cast<Upcall*>(data);
  const NativeSignature signature = upcall.signature.get();
  Thread& thread = threadForUpcall();
  const RunningRegion running(thread);
  const WorkScope scope(thread);

  std::array<uint64_t, 4> returnBuffer;  // NOLINT(cppcoreguidelines-pro-type-member-init): the Java code fills it
  std::array<NativePlace, 2> bufferedResults{};
  std::ranges::copy(signature.bufferedResults, bufferedResults.begin());
  Slot slots[kMaxArgumentSlots + 1];
  Slot* next = slots;
  *next++ = toSlot(upcall.target);
  for (const auto [type, place] : signature.arguments) {
    next[0] = place.kind == NativePlace::Kind::ReturnBuffer ? Slot::of(returnBuffer.data()) : Slot{registers[place]};
    next[1] = {};
    next += slotsOf(type);
  }
  const Slot result = callWithSlots(thread, basicEntryOf(upcall.target), slots).value();
  // C cannot take an exception. One gets this far only if the JDK's own handler failed, as it does with no stack left.
  if (thread.hasException()) port::fatal("an upcall threw {}", describeThrowable(thread.takeException()));

  // A function that returns a struct in memory must return the address that it got first, and that is still in place.
  if (signature.result != Type::Void) registers.integers[0] = registers.floats[0] = result.bits;
  for (size_t i = 0, offset = 0; i < signature.bufferedResults.size(); offset += bufferedResults[i++].bufferBytes())
    registers[bufferedResults[i]] = returnBuffer[offset / sizeof(uint64_t)];
}

// Returns 0 if there is no memory, and the JDK then throws.
int64_t makeUpcall(Thread& /*thread*/, Handle<Object> target, Handle<Object> /*abi*/, Handle<Object> places,
                   bool /*needsReturnBuffer*/, int64_t /*returnBufferBytes*/) {
  const port::MemoryScope memory(port::MemoryCategory::Jni);
  auto upcall = std::make_unique<Upcall>(
      Handle<Object>(), ForeignSignature(known::MethodHandle::type.get(target), known::CallRegs::arguments.get(places),
                                         known::CallRegs::results.get(places)));
  void* function = theVm.compiler != nullptr ? theVm.compiler->makeUpcallStub(runUpcall, upcall.get()) : nullptr;
  if (function == nullptr) {
    upcall->closure = CClosure::make(upcall->signature.get(), runUpcall, upcall.get());
    if (upcall->closure == nullptr) return 0;
    function = upcall->closure->function();
  }
  upcall->target = newGlobalHandle(target);
  const port::LockGuard guard(upcallsLock);
  upcalls().emplace(function, std::move(upcall));
  return reinterpret_cast<int64_t>(function);
}

bool freeUpcall(Thread& /*thread*/, int64_t address) {
  auto* function = reinterpret_cast<void*>(address);
  std::unique_ptr<Upcall> upcall;
  {
    const port::LockGuard guard(upcallsLock);
    auto entry = upcalls().extract(function);
    if (entry.empty()) return false;
    upcall = std::move(entry.mapped());
  }
  if (upcall->closure == nullptr) theVm.compiler->freeUpcallStub(function);
  deleteGlobalHandle(upcall->target);
  return true;
}

}  // namespace

void bindUpcallNatives(NativeTable& natives) {
  natives.bind<makeUpcall>("jdk/internal/foreign/abi/UpcallLinker", "makeUpcallStub", kSince21);
  natives.bind<freeUpcall>("jdk/internal/foreign/abi/UpcallStubs", "freeUpcallStub0", kSince21);
}

}  // namespace vm
