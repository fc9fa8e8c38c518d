// A call reaches a body through the method's identity, so replacing a body is one store. Only what has looked past an
// identity needs more: compiled code that has inlined the body, and the interpreter's calls of trivial methods.
#include "vm/redefinition/installation.h"

#include <algorithm>
#include <unordered_set>

#include "hooks/hooks.h"
#include "port/address_map.h"
#include "vm/classes/method_tables.h"
#include "vm/interpreter/interpreter.h"
#include "vm/known/known.h"
#include "vm/model/class_versions.h"
#include "vm/model/core_classes.h"
#include "vm/model/loader.h"
#include "vm/model/vm.h"
#include "vm/redefinition/compatibility.h"
#include "vm/redefinition/redefinition.h"
#include "vm/redefinition/same_code.h"
#include "vm/redefinition/subclasses.h"
#include "vm/runtime/code_changes.h"
#include "vm/runtime/execution_events.h"

namespace vm {
namespace {

// An arena never frees, so the array doubles: a length that is a power of two means that it is full.
template <typename T>
void append(std::span<T>& items, Arena& arena, T item) {
  if (items.empty() || std::has_single_bit(items.size())) {
    const std::span<T> larger = arena.makeArray<T>(std::max<size_t>(1, 2 * items.size()));
    std::ranges::copy(items, larger.begin());
    items = larger.first(items.size());
  }
  items = {items.data(), items.size() + 1};
  items.back() = item;
}

// Puts an added method in each table where it overrides what `type` has inherited.
void enterInTables(Class& type, Method& added) {
  hierarchyLock().assertWorldIsStopped();
  auto isOverridden = [&](const Method& occupant) {
    return occupant.name == added.name && occupant.descriptor == added.descriptor &&
           !occupant.holder->isSubtypeOf(type) && canOverride(type, occupant);
  };
  auto enterIn = [&](std::span<Low<Method>> table) {
    for (Low<Method>& slot : table) {
      if (isOverridden(*slot)) slot = &added;
    }
  };
  forClassAndSubclasses(type, [&](Class& each) {
    enterIn(each.vtable());
    for (const InterfaceEntry& entry : each.interfaceSlots()) {
      if (entry.methods != nullptr) enterIn({entry.methods.get(), entry.interface->interfaceMethodCount});
    }
  });
}

// Keeps loaded the versions that calls can still reach. Any other goes once no frame or backtrace names it.
void keepVersionsInUse(Class& type) {
  ClassVersions& versions = *type.versions;
  std::vector<const Class*> inUse{versions.newest};
  for (size_t slot = 0; slot < type.methods.size() + versions.addedMethods.size(); ++slot) {
    const Class* version = methodInSlot(type, slot).current().laterVersion;
    if (version != nullptr && std::ranges::find(inUse, version) == inUse.end()) inUse.push_back(version);
  }
  while (versions.inUse.size() < inUse.size())
    append<Low<Root>>(versions.inUse, type.loader->arena, &type.loader->addRoot(nullptr));
  for (size_t i = 0; i < versions.inUse.size(); ++i)
    type.loader->setRoot(*versions.inUse[i], i < inUse.size() ? inUse[i]->mirror() : nullptr);
}

// The work of one pause.
class Installer {
 public:
  void install(Class& version) {
    hierarchyLock().assertWorldIsStopped();
    Class& type = *version.versionOf;
    for (Method* old : declaredMethodsOf(type)) {
      if (old->current().hasBreakpoints) outdated_.insert(&old->current());  // they are about to be cleared
      if (version.declaredMethod(old->name, old->descriptor) == nullptr) removeMethod(*old);
    }
    if (type.versions == nullptr) type.versions = type.loader->arena.make<ClassVersions>();
    type.versions->newest = &version;
    const size_t addedBefore = type.versions->addedMethods.size();
    for (Method& body : version.methods) {
      body.bodyOf = identityFor(type, body);
      if (body.bodyOf == nullptr) {
        addMethod(type, body);
      } else if (body.bodyOf->entry == MethodEntry::Removed || !haveSameCode(body.bodyOf->current(), body)) {
        replaceBody(*body.bodyOf, body);
      }
    }
    keepVersionsInUse(type);
    // The JDK compares this count to see that what it has cached for reflection is stale.
    forClassAndSubclasses(type, [](Class& each) {
      known::Class::classRedefinedCount.set(each.mirror(), known::Class::classRedefinedCount.get(each.mirror()) + 1);
    });
    hooks::Hooks::fire(ClassRedefined{&type});
    for (Method* added : type.versions->addedMethods.subspan(addedBefore)) {
      considerMethods({added, 1});
      added->current().isWatched = added->isWatched;
    }
  }

  void relinkCalls() const {
    if (relinkedNames_.empty()) return;
    forEachLoader([&](Loader& loader) {
      if (loader.classVersion != nullptr) relinkCallsIn(*loader.classVersion);
      for (Class* type = loader.firstDefined; type != nullptr; type = type->nextInLoader) relinkCallsIn(*type);
    });
  }

  [[nodiscard]] bool isOutdated(const CompiledMethod& code) const {
    return hasChangedDispatch_ ||
           std::ranges::any_of(code.bodies, [&](const Method* body) { return outdated_.contains(body); });
  }

 private:
  // Sends the method's calls to the interpreter, which then does as `entry` says.
  void retireBody(Method& identity, MethodEntry entry) {
    Method& old = identity.current();
    if (mayBeCalledWithoutFrame(identity)) relinkedNames_.push_back(&identity.name);
    // Object's constructor stays a native method, which calls the new body (jdk/natives/object_natives.cpp).
    if (&identity != coreClasses.objectConstructor) {
      if (old.codeLength > 0) old.useInterpreter();
      identity.entry = entry;
      identity.compiledEntry = reinterpret_cast<const void*>(port::kCodeCacheRange.start);
    }
    old.isObsolete = true;
    outdated_.insert(&old);
  }

  void replaceBody(Method& identity, Method& body) {
    retireBody(identity, MethodEntry::Redefined);
    body.isWatched = identity.isWatched;
    if (body.access.isNative() && identity.access.isNative()) {
      // An agent has taken its wrapper away again.
      body.native = identity.native;
      body.jni.function = identity.jni.function;
    }
    identity.newestBody = &body;
  }

  // An edit that drops a lambda must not break the instances that it has made, so under the enhanced option a removed
  // method is only hidden from reflection.
  void removeMethod(Method& identity) {
    if (!theVm.settings.mayChangeMethods) retireBody(identity, MethodEntry::Removed);
  }

  // The identity outlives the version, so it takes nothing from there but the signature.
  void addMethod(Class& type, Method& body) {
    Method& identity = *type.loader->arena.make<Method>();
    identity.compiledEntry = body.compiledEntry;
    identity.entry = MethodEntry::Redefined;
    identity.argumentSlots = body.argumentSlots;
    identity.returnType = body.returnType;
    identity.tableIndex = body.isVirtual() ? Method::kSelectedByName : Method::kNoTableIndex;
    identity.holder = &type;
    identity.newestBody = &body;
    identity.name = type.loader->symbols.intern(body.name->text());
    identity.descriptor = type.loader->symbols.intern(body.descriptor->text());
    identity.access = body.access;
    identity.isObsolete = true;
    body.bodyOf = &identity;
    append<Low<Method>>(type.versions->addedMethods, type.loader->arena, &identity);
    if (!body.isVirtual()) return;
    enterInTables(type, identity);
    relinkedNames_.push_back(&identity.name);  // a call of `super` in a subclass may now select it
    hasChangedDispatch_ = true;
  }

  void relinkCallsIn(Class& version) const {
    const ConstantPool& pool = version.pool;
    bool callsAny = false;
    for (size_t index = 1; index < pool.entries.size() && !callsAny; ++index) {
      if (pool.entries[index].resolved == 0) continue;
      if (pool.tag(index) != Tag::Methodref && pool.tag(index) != Tag::InterfaceMethodref) continue;
      callsAny =
          std::ranges::any_of(relinkedNames_, [&](const SymbolRef* name) { return *name == pool.memberName(index); });
    }
    if (callsAny) std::ranges::for_each(version.methods, forgetQuickenedCalls);
  }

  std::unordered_set<const Method*> outdated_;
  std::vector<const SymbolRef*> relinkedNames_;  // of the methods whose calls the interpreter must link again
  bool hasChangedDispatch_ = false;
};

}  // namespace

void installVersions(Thread& thread, std::span<Class* const> versions) {
  Installer installer;
  auto installAll = [&] {
    for (Class* version : versions) installer.install(*version);
    installer.relinkCalls();
  };
  changeCode(thread, installAll, [&](const CompiledMethod& code) { return installer.isOutdated(code); });
}

}  // namespace vm
