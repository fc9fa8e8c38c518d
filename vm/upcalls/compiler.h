// All that the runtime knows of a compiler.
#pragma once

#include <cstdint>

#include "vm/model/members.h"
#include "vm/model/object.h"

namespace gc {
class Liveness;
class SlotVisitor;
enum class RootSet : uint8_t;
}  // namespace gc

namespace vm {

class Compiler {
 public:
  struct Thresholds {
    int32_t calls;       // Method::callCountdown starts here, so 0 reports the first call
    int32_t iterations;  // Method::loopCountdown likewise
  };
  [[nodiscard]] virtual Thresholds thresholds() const = 0;

  // These two must set the countdown again. They may reach a safepoint but not throw.
  // After methodIsHot the interpreter calls compiled code at once, if there is any.
  virtual void methodIsHot(Thread& thread, Method& method) = 0;
  // Code that runs the rest of the method from the loop header at `bci`, or null to go on interpreting.
  virtual const void* loopIsHot(Thread& thread, Method& method, int bci) = 0;

  // Both return with an exception pending if one was thrown, and may leave Thread::stack.exitSp stale.
  // `arguments` and `slots` must be read before the first safepoint.
  // The call clears the arguments. The caller's frame map still covers them, and would keep alive what the callee is
  // done with.
  virtual Slot call(Thread& thread, Method& method, Slot* arguments) = 0;
  // `slots` is the interpreter's frame (see ControlFlow::monitorSlots). The code takes over its locks.
  virtual Slot enterLoop(Thread& thread, const void* code, const Slot* slots) = 0;

  // References in code and in compilations under way, as in gc::Client. Loaders that have methods on a stack are
  // marked by the runtime; markLoader keeps any other alive.
  virtual void visitRoots(gc::SlotVisitor& visitor, gc::RootSet set) = 0;
  virtual bool visitConditionalRoots(gc::SlotVisitor& visitor, const gc::Liveness& liveness) = 0;
  // With the world stopped: loaders whose isReached is false are about to be freed.
  virtual void loadersUnloading() = 0;

  // The class is in the hierarchy, and has no instances or subclasses yet. No lock is held; may stop the world.
  virtual void classAdded(Thread& thread, Class& type) = 0;
  // The java.lang.invoke.CallSite has a new target. May stop the world.
  virtual void callSiteChanged(Thread& thread, Handle<Object> callSite) = 0;
  // Before the process ends, on the thread that ends it.
  virtual void shutDown() = 0;

 protected:
  ~Compiler() = default;
};

}  // namespace vm
