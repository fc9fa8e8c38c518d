// The interface through which the runtime calls the JIT compiler. vm/ knows nothing else about the compiler.
#pragma once

#include <cstdint>

#include "vm/code/native_signature.h"
#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/support/function_ref.h"

namespace gc {
class Liveness;
class SlotVisitor;
enum class RootSet : uint8_t;
}  // namespace gc

namespace vm {

struct CompiledMethod;
struct SavedRegisters;

class Compiler {
 public:
  struct Thresholds {
    int32_t calls;       // Method::callCountdown starts here, so 0 reports the first call
    int32_t iterations;  // Method::loopCountdown likewise
  };
  [[nodiscard]] virtual Thresholds thresholds() const = 0;

  // Set while the VM runs a large piece of the JDK that is hot for a moment and never again. The compiler then waits
  // longer for quick code, and optimises only long loops.
  virtual void setFrugal(bool isFrugal) = 0;

  // The interpreter calls these two when a countdown runs out, and they must reset it. They may reach a safepoint, but
  // must not throw. If the method has compiled code when methodIsHot returns, the interpreter calls that code at once.
  virtual void methodIsHot(Thread& thread, Method& method) = 0;
  // Returns code for on-stack replacement, which runs the rest of the method from the loop header at `bci`. Returns
  // null if the interpreter should continue.
  virtual const void* loopIsHot(Thread& thread, Method& method, int bci) = 0;

  // These two run compiled code. They return with an exception pending if one was thrown, and may leave
  // Thread::stack.exitSp stale. They must read `arguments` or `slots` before the first safepoint.
  // `call` also clears the arguments. The caller's frame map still covers them, and would otherwise keep objects alive
  // after the callee has finished with them.
  virtual Slot call(Thread& thread, Method& method, Slot* arguments) = 0;
  // `slots` is the interpreter's frame (see ControlFlow::monitorSlots). The code takes over its locks.
  virtual Slot enterLoop(Thread& thread, const void* code, const Slot* slots) = 0;
  // These two put a run of frozen frames back on the stack and run it, and return as `call` does. `result` is the type
  // that its oldest frame returns. The newest frame is in a call, which `callee` finishes, or has just got a lock.
  virtual Slot resumeInCall(Thread& thread, Bytes frames, Type result, Type calleeResult,
                            FunctionRef<Slot()> callee) = 0;
  virtual Slot resumeAfterLocking(Thread& thread, Bytes frames, Type result, const SavedRegisters& registers) = 0;

  // Makes a C function that passes its argument registers to `handler`. Returns null if the code cache is full.
  virtual void* makeUpcallStub(UpcallHandler handler, void* data) = 0;
  virtual void freeUpcallStub(void* stub) = 0;

  // These two visit the references in compiled code and in running compilations, as in gc::Client. The first clears
  // CompiledMethod::isOnStack for RootSet::Unconditional, and the runtime then sets it. The second marks the loaders of
  // such code.
  virtual void visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) = 0;
  virtual bool visitConditionalRoots(gc::SlotVisitor& visitor, const gc::Liveness& liveness) = 0;
  // The two steps of classes/unloading.h, for the loaders whose isReached is false. The first is called with the world
  // stopped, and waits for nothing. The second is called under a MetadataTurn, before their memory is freed.
  virtual void loadersUnloading() = 0;
  virtual void forgetUnloaded(FunctionRef<void()> betweenSteps) = 0;

  // Called when a class has joined the hierarchy but has no instances or subclasses yet, so that the compiler can
  // invalidate code that assumed its absence. No lock is held, and the compiler may stop the world.
  virtual void classAdded(Thread& thread, Class& type) = 0;
  // The java.lang.invoke.CallSite has a new target. May stop the world.
  virtual void callSiteChanged(Thread& thread, Handle<Object> callSite) = 0;
  // Runs `change` with the world stopped, and in the same pause invalidates the code for which `isOutdated` then holds.
  // A compilation that is under way is thrown away. Use changeCode (runtime/code_changes.h), which also serves -Xint.
  virtual void changeCode(Thread& thread, FunctionRef<void()> change,
                          FunctionRef<bool(const CompiledMethod&)> isOutdated) = 0;
  // Before the process ends, on the thread that ends it.
  virtual void shutDown() = 0;

 protected:
  ~Compiler() = default;
};

}  // namespace vm
