// Every load in progress is on one list, so that a thread can see what the other threads are loading.
//
// A thread detects a circular hierarchy when it needs, as a supertype, a class whose own supertypes it is still
// loading. But suppose that A extends B, B extends A, and two threads start with A and B. Each would hold the loader's
// lock for one name and wait for the other name. To avoid that deadlock, a thread that wants a class which another
// thread is defining first loads the supertype that the other thread is waiting for, before it takes the lock for the
// name. The thread thus follows the whole cycle itself, and throws ClassCircularityError.
#include "vm/classes/parallel_loading.h"

#include "vm/classes/definition.h"
#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

// A load in progress. It is on the list from its construction to its destruction.
class PendingLoad {
 public:
  PendingLoad(const Thread& thread, const Loader& loader, const SymbolRef& name, const SymbolRef* supertype)
      : thread(&thread), loader(loader.host), name(name), supertype(supertype) {
    port::LockGuard guard(listLock);
    older_ = std::exchange(newest, this);
  }
  ~PendingLoad() {
    port::LockGuard guard(listLock);
    PendingLoad** link = &newest;
    while (*link != this) link = &(*link)->older_;
    *link = older_;
  }
  PendingLoad(const PendingLoad&) = delete;
  PendingLoad& operator=(const PendingLoad&) = delete;

  // Use a load only inside `matches`. Once the list is unlocked, the load may end at any time.
  static bool any(FunctionRef<bool(PendingLoad&)> matches) {
    port::LockGuard guard(listLock);
    for (PendingLoad* load = newest; load != nullptr; load = load->older_) {
      if (matches(*load)) return true;
    }
    return false;
  }

  [[nodiscard]] bool isOf(const Loader& wantedLoader, const SymbolRef& wantedName) const {
    return loader == wantedLoader.host && name == wantedName;
  }

  const Thread* thread;
  const Loader* loader;
  const SymbolRef& name;
  // The supertype that is being loaded for `name`. Null if this is a call of a loader that is not parallel capable.
  const SymbolRef* supertype;
  bool hasWaiters = false;  // only for such a call; guarded by the loader's Java monitor

 private:
  static inline constinit port::Mutex listLock{port::LockRank::PendingLoads};
  static inline constinit PendingLoad* newest VM_GUARDED_BY(listLock) = nullptr;
  PendingLoad* older_ VM_GUARDED_BY(listLock);
};

// If another thread is defining `name`, loads the supertype that it is waiting for. The top of the file says why.
Result<> followAnotherDefinition(Thread& thread, Loader& loader, const SymbolRef& name) {
  std::string supertype;
  bool isBeingDefined = PendingLoad::any([&](const PendingLoad& load) {
    if (load.thread == &thread || load.supertype == nullptr || !load.isOf(loader, name)) return false;
    supertype = (*load.supertype)->text();
    return true;
  });
  if (!isBeingDefined || !loadSupertypeOf(thread, loader, name, KeptSymbol(supertype)).failed()) return {};
  // Ignore any other LinkageError. It concerns the other thread's class, and the loader may give this thread a
  // different one.
  if (pendingIs(thread, errors::kClassCircularity) || !pendingIs(thread, errors::kLinkage)) return Thrown{};
  thread.takeException();
  return {};
}

// A loader that is not parallel capable is called with its monitor held, but it may release the monitor in Object.wait.
// A second call for the same name would then define the class twice, so the second call waits for the first to end.
Result<> awaitEarlierCall(Thread& thread, Loader& loader, Handle<Object> object, const SymbolRef& name) {
  auto joinWaiters = [&](PendingLoad& load) {
    if (load.supertype != nullptr || !load.isOf(loader, name)) return false;
    return load.hasWaiters = true;
  };
  // A thread that has a load of its own in progress never waits here, so two threads cannot wait for each other.
  if (PendingLoad::any([&](const PendingLoad& load) { return load.thread == &thread; })) return {};
  if (!PendingLoad::any(joinWaiters)) return {};
  // The first call may be waiting for this thread to enter the loader and notify it. This thread will not, so wake it
  // now.
  TRY(notifyMonitor(thread, object, true));
  bool wasInterrupted = false;
  do {
    if (!waitOnMonitor(thread, object, 0).failed()) continue;
    if (!pendingIs(thread, errors::kInterrupted)) return Thrown{};
    thread.takeException();
    wasInterrupted = true;
  } while (PendingLoad::any(joinWaiters));
  // Loading cannot throw InterruptedException, so the interrupt is left for the program to see later.
  if (wasInterrupted) known::Thread::interrupted.set(objectOf(thread), true);
  return {};
}

Result<Class*> callLoadClass(Thread& thread, Loader& loader, Handle<Object> object, const SymbolRef& name) {
  TRY(followAnotherDefinition(thread, loader, name));
  if (Class* known = loader.classes.find(name)) return known;
  Handle<Object> javaName = thread.hold(TRY(newString(thread, dotted(name->text()))));
  Ref<Object> found = TRY(known::ClassLoader::loadClass.callVirtual<Ref<Object>>(thread, object, javaName));
  if (!found || classOf(found).name != name || classOf(found).isPrimitive()) return nullptr;
  return recordInitiator(thread, loader, classOf(found));
}

}  // namespace

Result<Class*> askJavaLoader(Thread& thread, Loader& loader, const SymbolRef& name) {
  HandleScope scope(thread);
  Handle<Object> object = scope.hold(loader.object());
  // Only a parallel-capable loader has this map. Such a loader does its own locking, with one lock for each name.
  if (known::ClassLoader::parallelLockMap.get(object)) return callLoadClass(thread, loader, object, name);
  MonitorGuard guard(thread, object);
  TRY(awaitEarlierCall(thread, loader, object, name));
  PendingLoad call(thread, loader, name, nullptr);
  Result<Class*> found = callLoadClass(thread, loader, object, name);
  // This cannot fail, as the thread owns the monitor.
  if (call.hasWaiters) static_cast<void>(notifyMonitor(thread, object, true));
  return found;
}

Result<Class*> loadSupertypeOf(Thread& thread, Loader& loader, const SymbolRef& name, const SymbolRef& supertype) {
  if (!thread.hasStackRoom()) return raiseStackOverflow(thread);
  PendingLoad pending(thread, loader, name, &supertype);
  bool isCircular = PendingLoad::any([&](const PendingLoad& load) {
    return load.thread == &thread && load.supertype != nullptr && load.isOf(loader, supertype);
  });
  if (isCircular) return raiseMessage(thread, errors::kClassCircularity, supertype->text());
  return loadClass(thread, loader, supertype);
}

}  // namespace vm
