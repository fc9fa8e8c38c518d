// The VM's side of a class loader: it owns the metadata of the classes that it defines, and dies with them.
#pragma once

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

// A run-time package. Two classes are in the same one if they have the same Package.
struct Package {
  SymbolRef name;      // with slashes
  Low<Module> module;  // null in the loader's unnamed module
  Low<ModuleList> exportedTo;
  bool isExportedToAll;
  bool isExportedToUnnamed;
  bool hasClasses;
};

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
  SymbolMap<Class> classes;                        // those it defined or initiated, but not hidden classes or arrays
  SymbolMap<Package> packages;
  SymbolMap<Module> modules;
  Low<Class> firstDefined;  // all that live in the arena, through Class::nextInLoader
  Low<Root> objectRoot;     // the java.lang.ClassLoader; holds null for the boot loader
  Low<Root> unnamedModuleRoot;
  Low<RootBlock> rootBlocks VM_GUARDED_BY(rootsLock);
  Low<Loader> next;
  Low<Loader> nextWithYoungRoots VM_GUARDED_BY(rootsLock);
  // Itself, unless it exists only so that one hidden class can be unloaded alone. Then `host` is the real loader,
  // whose tables, object and unnamed module count. Compare hosts to ask whether two classes share a loader.
  Low<Loader> host;
  bool isPermanent;   // boot, platform and application loaders
  bool isPrivileged;  // boot and platform: the JDK's annotations count
  bool isReached;     // during global marking; afterwards false only for loaders about to be unloaded
  bool hasYoungRoots VM_GUARDED_BY(rootsLock);  // or may have

  [[nodiscard]] Ref<Object> object() const { return objectRoot->load(); }
  [[nodiscard]] bool isBoot() const;

  // A slot that keeps `value` alive for as long as this loader lives.
  Root& addRoot(Ref<Object> value);
  void setRoot(Root& root, Ref<Object> value);  // the only way to change one
  // Makes it, in the unnamed module, if need be.
  Package& package(const SymbolRef& name);
  // Keeps another loader's metadata alive for as long as this one's refers to it.
  void dependOn(Loader& other);

  void visitRoots(gc::SlotVisitor& visitor);
};

Loader& bootLoader();
// Makes the Loader of a java.lang.ClassLoader and stores it in `home`, unless another thread has just done so.
Loader& makeLoaderOnce(Ref<Object> classLoader, Loader*& home);
// For a hidden class that is not strongly tied to `host`. It is never unloaded while `isPermanent` stays set.
Loader& newHiddenClassLoader(Loader& host);
// The visitor runs in a NoSafepointScope, so no loader is unloaded meanwhile.
void forEachLoader(FunctionRef<void(Loader&)> visit);
void forEachClass(FunctionRef<void(Class&)> visit);

struct ClassCounts {
  uint64_t loaded;
  uint64_t unloaded;
};
ClassCounts& classCounts();

// With the world stopped, for the collector: see gc::Client.
void visitYoungLoaderRoots(gc::SlotVisitor& visitor);
void beginLoaderMarking(gc::SlotVisitor& visitor);
void markLoader(Loader& loader, gc::SlotVisitor& visitor);
bool markReachedLoaders(gc::SlotVisitor& visitor, const gc::Liveness& liveness);
Loader* detachUnreachedLoaders();  // chained through `next`
void freeLoaders(Loader* detached);

}  // namespace vm
