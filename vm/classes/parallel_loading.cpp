// Every load in progress is on one list, so that a thread can see what the others are in the middle of.
//
// A circular hierarchy shows when a thread needs, as a supertype, a class whose own supertypes it is still loading. Two
// threads that start at different classes of the circle would each hold the loader's lock for one name and wait for the
// other's. So a thread that wants a class which another is defining first loads the supertype that the other is waiting
// for, before it takes any lock. It then goes round the whole circle itself.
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

// On the list for as long as it exists.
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

  // A load may be looked at only inside `matches`, since it can end at any time afterwards.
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
  const SymbolRef* supertype;  // that is being loaded; null for a call of a loader that is not parallel capable
  bool hasWaiters = false;     // for such a call; used while holding the loader's Java monitor

 private:
  static inline constinit port::Mutex listLock{port::LockRank::PendingLoads};
  static inline constinit PendingLoad* newest VM_GUARDED_BY(listLock) = nullptr;
  PendingLoad* older_ VM_GUARDED_BY(listLock);
};

Result<> followAnotherDefinition(Thread& thread, Loader& loader, const SymbolRef& name) {
  std::string supertype;
  bool isBeingDefined = PendingLoad::any([&](const PendingLoad& load) {
    if (load.thread == &thread || load.supertype == nullptr || !load.isOf(loader, name)) return false;
    supertype = (*load.supertype)->text();
    return true;
  });
  if (!isBeingDefined || !loadSupertypeOf(thread, loader, name, KeptSymbol(supertype)).failed()) return {};
  // Any other failure to link is the other thread's. The loader may give this thread a different class.
  if (pendingIs(thread, errors::kClassCircularity) || !pendingIs(thread, errors::kLinkage)) return Thrown{};
  thread.takeException();
  return {};
}

// A loader that is not parallel capable is called with its monitor held, but it may release that by waiting. A second
// call for the same name would then define the class twice, so it waits for the first to end.
Result<> awaitEarlierCall(Thread& thread, Loader& loader, Handle<Object> object, const SymbolRef& name) {
  auto joinWaiters = [&](PendingLoad& load) {
    if (load.supertype != nullptr || !load.isOf(loader, name)) return false;
    return load.hasWaiters = true;
  };
  // A thread with a load of its own never waits, so that no two can wait for each other.
  if (PendingLoad::any([&](const PendingLoad& load) { return load.thread == &thread; })) return {};
  if (!PendingLoad::any(joinWaiters)) return {};
  // The first call may be waiting for this thread to do something in the loader, which it now will not.
  TRY(notifyMonitor(thread, object, true));
  bool wasInterrupted = false;
  do {
    if (!waitOnMonitor(thread, object, 0).failed()) continue;
    if (!pendingIs(thread, errors::kInterrupted)) return Thrown{};
    thread.takeException();
    wasInterrupted = true;
  } while (PendingLoad::any(joinWaiters));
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
