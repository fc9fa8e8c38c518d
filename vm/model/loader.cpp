#include "vm/model/loader.h"

#include <algorithm>
#include <vector>

#include "gc/client.h"
#include "hooks/class_events.h"
#include "hooks/hooks.h"
#include "port/inspectable.h"
#include "vm/known/tables/members.h"
#include "vm/model/class.h"
#include "vm/model/class_versions.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

constinit port::Mutex listLock{port::LockRank::LoaderList};
constinit port::Mutex subclassLinksLock{port::LockRank::ClassHierarchy};
VM_PERSISTENT Loader* newestLoader = nullptr;
VM_INSPECTABLE(newestLoader);
VM_PERSISTENT Loader* theBootLoader = nullptr;
// The loaders whose roots may refer to young objects. This is a remembered set: a scavenge visits only these loaders.
VM_PERSISTENT Low<Loader> firstWithYoungRoots VM_GUARDED_BY(Loader::rootsLock);
VM_PERSISTENT ClassCounts counts{};

// Loaders and classes lie far apart in memory, so a pause goes through all loaders only once, and through no list of
// classes if it can help it. It works from these instead.
struct Marking {
  size_t unloadableCount = 0;
  std::vector<Loader*> unreached;     // as of the last round
  std::vector<Class*> withInstances;  // whose instanceMarked is to be cleared; it lasts through suspensions
};

Marking& marking() {
  static auto* state = new Marking;
  return *state;
}

// A Loader lives in its own arena. So the arena starts as a local variable, and is then moved into the Loader.
Loader& allocateLoader() {
  Arena firstChunk;
  auto* loader = firstChunk.make<Loader>();
  std::memcpy(static_cast<void*>(std::launder(&loader->arena)), static_cast<void*>(&firstChunk), sizeof(Arena));
  loader->host = loader;
  loader->isReached = true;
  return *loader;
}

void addToList(Loader& loader) VM_REQUIRES(listLock) {
  loader.next = newestLoader;
  if (newestLoader != nullptr) newestLoader->previous = &loader;
  publish(newestLoader, &loader);
}

Loader& newLoader(Ref<Object> object, bool isPermanent, bool isPrivileged) VM_REQUIRES(listLock) {
  Loader& loader = allocateLoader();
  loader.objectRoot = &loader.addRoot(object);
  loader.unnamedModuleRoot = &loader.addRoot(nullptr);
  loader.isPermanent = loader.symbols.isPermanent = isPermanent;
  loader.isPrivileged = isPrivileged;
  addToList(loader);
  return loader;
}

bool isInUse(const Loader& loader, const gc::Liveness& liveness) {
  if (Ref<Object> anchor = loader.anchor(); anchor && liveness.isLive(anchor.get())) return true;
  for (Class* type = loader.firstDefined; type != nullptr; type = type->nextInLoader) {
    if (!type->instanceMarked) continue;
    marking().withInstances.push_back(type);
    return true;
  }
  return false;
}

void unlinkFromSuperclass(Class& type) {
  hierarchyLock().assertWorldIsStopped();
  if (type.isInterface() || type.isArray() || !type.superclass->loader->isReached) return;
  (type.previousSibling != nullptr ? type.previousSibling->nextSibling : type.superclass->firstSubclass) =
      type.nextSibling;
  if (type.nextSibling != nullptr) type.nextSibling->previousSibling = type.previousSibling;
}

void detach(Loader& loader) {
  for (Class* type = loader.firstDefined; type != nullptr; type = type->nextInLoader) {
    if (type->isArray()) continue;
    hooks::Hooks::fire(hooks::ClassUnloaded{type});
    unlinkFromSuperclass(*type);
    ++counts.unloaded;
  }
  if (loader.classVersion != nullptr) hooks::Hooks::fire(VersionUnloaded{loader.classVersion});
  if (loader.next != nullptr) loader.next->previous = loader.previous;
  if (loader.previous != nullptr) {
    loader.previous->next = loader.next;
  } else {
    newestLoader = loader.next;
  }
}

void storeRoot(Loader& loader, Root& root, Ref<Object> value) VM_REQUIRES(Loader::rootsLock) {
  root.store(value);
  if (gc::isOld(value.get()) || std::exchange(loader.hasYoungRoots, true)) return;
  loader.nextWithYoungRoots = std::exchange(firstWithYoungRoots, &loader);
}

bool holdsYoungObject(const Loader& loader) {
  Loader::rootsLock.assertWorldIsStopped();
  for (RootBlock* block = loader.rootBlocks; block != nullptr; block = block->next) {
    if (std::any_of(block->roots(), block->roots() + block->used, [](Root root) { return !gc::isOld(root.get()); }))
      return true;
  }
  return false;
}

// Removes from the remembered set each loader for which `stays` returns false.
void filterLoadersWithYoungRoots(FunctionRef<bool(Loader&)> stays) {
  Loader::rootsLock.assertWorldIsStopped();
  for (Low<Loader>* link = &firstWithYoungRoots; *link != nullptr;) {
    Loader& loader = **link;
    loader.hasYoungRoots = stays(loader);
    if (loader.hasYoungRoots) {
      link = &loader.nextWithYoungRoots;
    } else {
      *link = loader.nextWithYoungRoots;
    }
  }
}

}  // namespace

bool Loader::isBoot() const { return host == theBootLoader; }

Ref<Object> Loader::anchor() const {
  if (host == this) return object();
  if (classVersion != nullptr) return classVersion->mirror();
  // The list may start with an array of the hidden class.
  return firstDefined == nullptr ? nullptr : firstDefined->innermostElement().mirror();
}

Root& Loader::addRoot(Ref<Object> value) {
  constexpr uint32_t kSmallestBlock = 8;
  constexpr uint32_t kLargestBlock = 1024;
  port::LockGuard guard(rootsLock);
  if (rootBlocks == nullptr || rootBlocks->used == rootBlocks->capacity) {
    uint32_t capacity = rootBlocks == nullptr ? kSmallestBlock : std::min(rootBlocks->capacity * 2, kLargestBlock);
    auto* block = arena.make<RootBlock>(capacity * sizeof(Root));
    *block = {rootBlocks, 0, capacity};
    rootBlocks = block;
  }
  Root& root = rootBlocks->roots()[rootBlocks->used++];
  storeRoot(*this, root, value);
  return root;
}

void Loader::setRoot(Root& root, Ref<Object> value) {
  port::LockGuard guard(rootsLock);
  storeRoot(*this, root, value);
}

Package& Loader::package(const SymbolRef& name) {
  if (host != this) return host->package(name);
  if (Package* known = packages.find(name)) return *known;
  port::LockGuard guard(lock);
  if (Package* known = packages.find(name)) return *known;
  auto* made = arena.make<Package>();
  made->name = symbols.intern(name->text());
  packages.set(lock, arena, name, made);
  return *made;
}

void Loader::dependOn(Loader& other) {
  if (!other.isPermanent && &other != this && &other != host) addRoot(other.anchor());
}

void Loader::visitRoots(gc::SlotVisitor& visitor) {
  Loader::rootsLock.assertWorldIsStopped();
  for (RootBlock* block = rootBlocks; block != nullptr; block = block->next)
    visitor.visitRange(block->roots(), block->used);
}

Loader& bootLoader() {
  if (theBootLoader == nullptr) [[unlikely]] {
    port::LockGuard guard(listLock);
    theBootLoader = &newLoader(nullptr, true, true);
  }
  return *theBootLoader;
}

Loader& makeLoaderOnce(Ref<Object> classLoader, Loader*& home) {
  port::LockGuard guard(listLock);
  if (home != nullptr) return *home;
  const Class& kind = classLoader->type();
  bool isPlatform = kind.loader->isBoot() && rowOf(ClassId::PlatformClassLoader).hasName(kind.name->text());
  bool isApplication = kind.loader->isBoot() && rowOf(ClassId::AppClassLoader).hasName(kind.name->text());
  Loader& loader = newLoader(classLoader, isPlatform || isApplication, isPlatform);
  publish(home, &loader);
  return loader;
}

Loader& newGuestLoader(Loader& host) {
  Loader& loader = allocateLoader();
  loader.host = &host;
  loader.objectRoot = &loader.addRoot(host.object());
  loader.unnamedModuleRoot = host.unnamedModuleRoot;
  loader.isPermanent = true;
  loader.isPrivileged = host.isPrivileged;
  port::LockGuard guard(listLock);
  addToList(loader);
  return loader;
}

void forEachLoader(FunctionRef<void(Loader&)> visit) {
  const port::NoSafepointScope noSafepoint;
  for (Loader* loader = acquire(newestLoader); loader != nullptr; loader = loader->next) visit(*loader);
}

void forEachClass(FunctionRef<void(Class&)> visit) {
  forEachLoader([&](Loader& loader) {
    for (Class* type = acquire(loader.firstDefined); type != nullptr; type = type->nextInLoader) visit(*type);
  });
}

port::Mutex& hierarchyLock() { return subclassLinksLock; }

ClassCounts& classCounts() { return counts; }

void visitYoungLoaderRoots(gc::SlotVisitor& visitor) {
  filterLoadersWithYoungRoots([&](Loader& loader) {
    // A loader that is visited stays in the set. If its objects are promoted now, the next scavenge removes it.
    if (!holdsYoungObject(loader)) return false;
    loader.visitRoots(visitor);
    return true;
  });
}

void beginLoaderMarking(gc::SlotVisitor& visitor) {
  std::vector<Loader*>& unreached = marking().unreached;
  unreached.clear();
  forEachLoader([&](Loader& loader) {
    loader.isReached = false;
    loader.isPermanent ? markLoader(loader, visitor) : unreached.push_back(&loader);
  });
  marking().unloadableCount = unreached.size();
}

void markLoader(Loader& loader, gc::SlotVisitor& visitor) {
  if (loader.isReached) return;
  loader.isReached = true;
  loader.visitRoots(visitor);
}

void markLoaderOfInstance(const Class& type, gc::SlotVisitor& visitor) {
  if (!type.loader->isPermanent) marking().withInstances.push_back(const_cast<Class*>(&type));
  markLoader(*type.loader, visitor);
}

bool markReachedLoaders(gc::SlotVisitor& visitor, const gc::Liveness& liveness) {
  bool markedAny = false;
  std::erase_if(marking().unreached, [&](Loader* loader) {
    if (!loader->isReached && isInUse(*loader, liveness)) {
      markLoader(*loader, visitor);
      markedAny = true;
    }
    return loader->isReached;
  });
  return markedAny;
}

size_t unloadableLoaderCount() { return marking().unloadableCount; }

std::span<Loader* const> unreachedLoaders() { return marking().unreached; }

void suspendLoaderMarking() {
  for (Loader* loader : marking().unreached) loader->isReached = true;
  marking().unreached.clear();
}

// Marking beside the program does not tell the client of the classes that it meets, so withInstances may lack some.
void abandonLoaderMarking() {
  forEachClass([](Class& type) { type.instanceMarked &= type.loader->isPermanent; });
  marking().withInstances.clear();
}

void detachUnreachedLoaders(Loader*& detached) {
  for (Class* type : marking().withInstances) type->instanceMarked = false;
  marking().withInstances.clear();
  if (marking().unreached.empty()) return;
  filterLoadersWithYoungRoots([](const Loader& loader) { return loader.isReached; });
  for (Loader* loader : marking().unreached) {
    detach(*loader);
    loader->next = std::exchange(detached, loader);
  }
  marking().unreached.clear();
}

}  // namespace vm
