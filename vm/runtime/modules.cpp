#include "vm/runtime/modules.h"

#include <fmt/core.h>

#include "vm/known/known.h"
#include "vm/model/loader.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

// Guards changes to the modules and their lists. Readers take no lock.
port::Mutex modulesLock{port::LockRank::Modules};
VM_PERSISTENT Low<ModuleList> allModules VM_GUARDED_BY(modulesLock);
VM_PERSISTENT Module* javaBase = nullptr;

bool contains(const Low<ModuleList>& list, const Module* module) {
  for (const ModuleList* link = acquire(list); link != nullptr; link = link->next) {
    if (link->module == module) return true;
  }
  return false;
}

bool add(Low<ModuleList>& list, Loader& owner, Module& module) {
  port::LockGuard guard(modulesLock);
  if (contains(list, &module)) return false;
  // The link is dropped when either module is unloaded. If the owner is permanent, the link goes in the other module's
  // arena, so that its memory is freed too.
  auto* link = (owner.isPermanent ? *module.loader : owner).arena.make<ModuleList>();
  *link = {&module, list};
  publish(list, link);
  return true;
}

// True if there was any.
bool dropUnloaded(Low<ModuleList>& list) {
  bool hasDropped = false;
  for (Low<ModuleList>* link = &list; *link != nullptr;) {
    if ((*link)->module->loader->isReached) {
      link = &(*link)->next;
    } else {
      *link = (*link)->next;
      hasDropped = true;
    }
  }
  return hasDropped;
}

// Returns the class's Module. An unnamed module gets its record on first use, so the result is null if no read or
// export has ever mentioned that module.
const Module* recordOf(const Class& type) {
  if (type.package->module != nullptr) return type.package->module;
  Ref<Object> unnamed = moduleObjectOf(type);
  return unnamed ? known::Module::vmModule.get(unnamed) : nullptr;
}

std::string describeModule(const Class& type) {
  const Module* module = type.package->module;
  if (module == nullptr) return "unnamed module";
  bool isOfJdk = module->location != nullptr && module->location->text().starts_with("jrt:/");
  if (module->version == nullptr || isOfJdk) return fmt::format("module {}", module->name->text());
  return fmt::format("module {}@{}", module->name->text(), module->version->text());
}

std::string describePlace(const Class& type) {
  return describeModule(type) + " of loader " + describeLoader(*type.loader);
}

// The first boot classes are loaded before any java.lang.Module exists, so their mirrors are updated afterwards.
void giveBootClassesTheirModules() {
  forEachClass([](Class& type) {
    if (type.mirrorRoot != nullptr && type.mirror()) known::Class::module.set(type.mirror(), moduleObjectOf(type));
  });
}

}  // namespace

Module& moduleOf(Ref<Object> moduleObject) {
  if (Module* known = known::Module::vmModule.get(moduleObject)) return *known;
  Loader& loader = loaderOf(known::Module::loader.get(moduleObject));
  port::LockGuard guard(modulesLock);
  if (Module* known = known::Module::vmModule.get(moduleObject)) return *known;
  auto* module = loader.arena.make<Module>();
  module->loader = &loader;
  module->objectRoot = &loader.addRoot(moduleObject);
  auto* link = loader.arena.make<ModuleList>();
  *link = {module, allModules};
  allModules = link;
  known::Module::vmModule.set(moduleObject, module);
  return *module;
}

Problem defineModule(Module& module, std::string_view nameText, std::span<const KeptSymbol> packages) {
  const KeptSymbol name(nameText);
  port::LockGuard guard(modulesLock);
  if (module.loader->modules.find(name) != nullptr) return fmt::format("Module {} is already defined", name->text());
  bool isJavaBase = javaBase == nullptr && module.loader->isBoot() && name->is("java.base");
  for (const SymbolRef& packageName : packages) {
    const Package* taken = module.loader->packages.find(packageName);
    if (taken == nullptr || isJavaBase || (taken->module == nullptr && !taken->hasClasses)) continue;
    std::string owner = taken->module == nullptr ? "the unnamed module"
                                                 : fmt::format("another module, {},", taken->module->name->text());
    return fmt::format("Package {} for module {} is already in {} defined to the class loader",
                       dotted(packageName->text()), name->text(), owner);
  }
  module.name = module.loader->symbols.intern(nameText);
  module.loader->modules.set(modulesLock, module.loader->arena, name, &module);
  for (const SymbolRef& packageName : packages) publish(module.loader->package(packageName).module, &module);
  if (isJavaBase) {
    publish(javaBase, &module);
    giveBootClassesTheirModules();
  }
  return {};
}

void setBootUnnamedModule(Ref<Object> moduleObject) {
  bootLoader().setRoot(*bootLoader().unnamedModuleRoot, moduleObject);
}

bool addRead(Module& reader, Module& target) {
  // Every module reads itself and java.base, so those edges need no record.
  return &target != javaBase && &target != &reader && add(reader.reads, *reader.loader, target);
}

void addExport(Package& package, Module& target) { add(package.exportedTo, *package.module->loader, target); }

bool isJavaBaseDefined() { return acquire(javaBase) != nullptr; }

Ref<Object> moduleObjectOf(const Class& type) {
  if (const Module* module = acquire(type.package->module)) return module->objectRoot->load();
  const Loader& loader = *type.loader;
  if (!loader.isBoot()) return known::ClassLoader::unnamedModule.get(loader.object());
  return isJavaBaseDefined() ? loader.unnamedModuleRoot->load() : nullptr;
}

Problem moduleAccessProblem(const Class& accessor, const Class& target) {
  // Null stands for an unnamed module, which reads every module and exports all its packages (JVMS 5.3.6).
  const Module* from = accessor.package->module;
  const Module* to = target.package->module;
  if (from == to) return {};
  const Package& package = *target.package;
  bool reads = from == nullptr || to == javaBase || (to == nullptr && from->readsAllUnnamed) ||
               contains(from->reads, recordOf(target));
  bool isExported = to == nullptr || to->isOpen || package.isExportedToAll ||
                    (from == nullptr && package.isExportedToUnnamed) ||
                    contains(package.exportedTo, recordOf(accessor));
  if (reads && isExported) return {};

  auto nameOf = [](const Module* module) {
    return module == nullptr ? "unnamed module" : fmt::format("module {}", module->name->text());
  };
  std::string cause =
      reads ? fmt::format("{} does not export {} to {}", nameOf(to), dotted(package.name->text()), nameOf(from))
            : fmt::format("{} does not read {}", nameOf(from), nameOf(to));
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", accessor.externalName(),
                     nameOf(from), target.externalName(), nameOf(to), cause);
}

std::string describeClassOrigin(const Class& type) { return type.externalName() + " is in " + describePlace(type); }

std::string describeClassOrigins(const Class& first, const Class& second) {
  if (first.loader->host != second.loader->host || first.package->module != second.package->module) {
    return describeClassOrigin(first) + "; " + describeClassOrigin(second);
  }
  return fmt::format("{} and {} are in {}", first.externalName(), second.externalName(), describePlace(first));
}

std::string describeLoader(const Loader& loader) {
  if (loader.isBoot()) return "'bootstrap'";
  Ref<Object> name = known::ClassLoader::nameAndId.get(loader.object());
  return name ? toModifiedUtf8(name) : loader.object()->type().externalName();
}

void forgetUnloadedModules() {
  modulesLock.assertWorldIsStopped();
  if (!dropUnloaded(allModules)) return;
  for (ModuleList* link = allModules; link != nullptr; link = link->next) dropUnloaded(link->module->reads);
  forEachLoader([](Loader& loader) {
    if (!loader.isReached) return;
    loader.packages.forEach([](const SymbolRef& /*name*/, Package& package) { dropUnloaded(package.exportedTo); });
  });
}

}  // namespace vm
