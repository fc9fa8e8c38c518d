// The VM's side of a class loader. A Loader owns the metadata of the classes that it defines, and they are unloaded
// together (JLS 12.7).
//
// Metadata refers to the Java heap only through the Root slots of its loader. In a global collection, those slots count
// as roots only once the loader is known to be reachable: through its ClassLoader object, an instance of one of its
// classes, or one of its methods on a stack. Marking repeats until it finds no more such loaders, and the rest are
// freed.
#pragma once

#include <span>

#include "port/sync.h"
#include "vm/model/object.h"
#include "vm/model/symbol_map.h"
#include "vm/support/arena.h"
#include "vm/support/function_ref.h"

namespace gc {
class Liveness;
class SlotVisitor;
}  // namespace gc

namespace vm {

struct Module;
struct ModuleList;

// A run-time package (JVMS 5.3). Two classes are in the same run-time package if they point to the same Package.
struct Package {
  SymbolRef name;      // with slashes
  Low<Module> module;  // null in the loader's unnamed module
  Low<ModuleList> exportedTo;
  bool isExportedToAll;
  bool isExportedToUnnamed;
  bool hasClasses;
};

// A block of a loader's Root slots, which follow this header. Blocks never move, so metadata can point to a slot.
struct RootBlock {
  Low<RootBlock> next;
  uint32_t used;
  uint32_t capacity;

  Root* roots() { return reinterpret_cast<Root*>(this + 1); }
};

struct Loader {
  static inline constinit port::SpinLock rootsLock{port::LockRank::LoaderRoots};

  Arena arena;
  SymbolOwner symbols;
  port::Mutex lock{port::LockRank::LoaderTables};  // for changes to `classes`, `packages` and `firstDefined`
  SymbolMap<Class> classes;                        // defined or initiated here, except hidden classes and arrays
  SymbolMap<Package> packages;
  SymbolMap<Module> modules;
  Low<Class> firstDefined;  // lists every class in the arena, through Class::nextInLoader
  Low<Root> objectRoot;     // the java.lang.ClassLoader; holds null for the boot loader
  Low<Root> unnamedModuleRoot;
  Low<RootBlock> rootBlocks VM_GUARDED_BY(rootsLock);
  Low<Loader> next;
  Low<Loader> previous;
  Low<Loader> nextWithYoungRoots VM_GUARDED_BY(rootsLock);
  // Normally this points to the Loader itself. A hidden class that can be unloaded alone gets a Loader of its own,
  // whose `host` is the real loader; the host's tables, object and unnamed module are then the ones in use. To ask
  // whether two classes share a loader, compare the hosts.
  Low<Loader> host;
  // A later version of a class is unloaded alone too, and so has a Loader of its own. It is not in `firstDefined`.
  Low<Class> classVersion;
  bool isPermanent;   // never unloaded: the boot, platform and application loaders
  bool isPrivileged;  // the boot and platform loaders, whose JDK-internal annotations take effect
  bool isReached;     // the mark bit; after marking, false only for loaders that are being unloaded
  bool hasYoungRoots VM_GUARDED_BY(rootsLock);  // true if a root may refer to a young object

  [[nodiscard]] Ref<Object> object() const { return objectRoot->load(); }
  [[nodiscard]] bool isBoot() const;
  // The object that keeps the loader alive: its ClassLoader, or the mirror of a class that is unloaded alone.
  [[nodiscard]] Ref<Object> anchor() const;

  // A slot that keeps `value` alive for as long as this loader lives.
  Root& addRoot(Ref<Object> value);
  // Always change a root with this function. It is the write barrier that lets a scavenge find the loader.
  void setRoot(Root& root, Ref<Object> value);
  // Returns the package of that name. A package that does not exist yet is created in the unnamed module.
  Package& package(const SymbolRef& name);
  // Keeps `other` alive for as long as this loader lives. Call it before this loader's metadata points to the other's.
  void dependOn(Loader& other);

  void visitRoots(gc::SlotVisitor& visitor);
};

Loader& bootLoader();
// Makes the Loader of a java.lang.ClassLoader and stores it in `home`, unless another thread has just done so.
Loader& makeLoaderOnce(Ref<Object> classLoader, Loader*& home);
// Makes the Loader for a hidden class that is not strongly tied to `host`, or for a version of a class. It starts with
// `isPermanent` set, so that it is not unloaded while the class is being defined, and the caller clears the flag
// afterwards.
Loader& newGuestLoader(Loader& host);
// The visitor runs in a NoSafepointScope, so no loader is unloaded meanwhile.
void forEachLoader(FunctionRef<void(Loader&)> visit);
void forEachClass(FunctionRef<void(Class&)> visit);

struct ClassCounts {
  uint64_t loaded;
  uint64_t unloaded;
};
ClassCounts& classCounts();

// The collector calls the remaining functions, through gc::Client, while the world is stopped.
void visitYoungLoaderRoots(gc::SlotVisitor& visitor);
void beginLoaderMarking(gc::SlotVisitor& visitor);
void markLoader(Loader& loader, gc::SlotVisitor& visitor);
// Marks the loader of a class whose Shape::instanceMarked has just been set.
void markLoaderOfInstance(const Class& type, gc::SlotVisitor& visitor);
bool markReachedLoaders(gc::SlotVisitor& visitor, const gc::Liveness& liveness);
// After marking: the number of loaders that could have been unloaded, and those that are to be.
size_t unloadableLoaderCount();
std::span<Loader* const> unreachedLoaders();
// A pause that began marking calls one of these two. The first counts every loader as reached again. The second takes
// the unreached loaders out of the list and the hierarchy, and prepends them to `detached`, through `next`.
void suspendLoaderMarking();
void detachUnreachedLoaders(Loader*& detached);
// For a suspended marking that will never be completed: forgets which classes it has met.
void abandonLoaderMarking();

}  // namespace vm
