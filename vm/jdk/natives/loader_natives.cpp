// The native methods of ClassLoader, BootLoader and Module. The natives that define and find classes go through libjava
// instead: see jni/jvm_entries.cpp.
#include "vm/classes/boot_class_path.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/natives/natives.h"
#include "vm/known/known.h"
#include "vm/logging/logging.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

namespace Directives = known::AssertionStatusDirectives;

std::string internalName(Ref<Object> string) { return slashed(toModifiedUtf8(string)); }

Ref<Object> findLoaded(Thread& /*thread*/, Handle<Object> loader, Handle<Object> name) {
  const KeptSymbol symbol = name ? findSymbol(internalName(name)) : KeptSymbol();
  Class* type = symbol == nullptr ? nullptr : findLoadedClass(loaderOf(loader), symbol);
  return type == nullptr ? nullptr : type->mirror();
}

Result<> fillDirectives(Thread& thread, Handle<Object> directives, bool forPackages) {
  std::vector<std::string> names;
  std::vector<bool> enabled;
  for (const AssertionRule& rule : process.assertions.rules) {
    if (rule.isPackage != forPackages) continue;
    names.push_back(rule.name);
    enabled.push_back(rule.enables);
  }
  Ref<Array> array = TRY(buildStringArray(thread, names));
  (forPackages ? Directives::packages : Directives::classes).set(directives, array);
  array = TRY(buildPrimitiveArray(thread, Type::Boolean, enabled));
  (forPackages ? Directives::packageEnabled : Directives::classEnabled).set(directives, array);
  return {};
}

// Gives the JDK the -ea and -da options of the command line.
Result<Ref<Object>> retrieveDirectives(Thread& thread) {
  Handle<Object> directives = thread.hold(TRY(Directives::klass.allocate(thread)));
  TRY(fillDirectives(thread, directives, false));
  TRY(fillDirectives(thread, directives, true));
  Directives::deflt.set(directives, process.assertions.inApplication);
  return directives.get();
}

// The most specific rule wins: a rule for the class itself, or else the rule for the nearest enclosing package. Among
// equally specific rules, the last wins.
bool desiredAssertionStatus(Thread& /*thread*/, Handle<Object> mirror) {
  const Class& type = classOf(mirror);
  bool enabled = type.loader->isBoot() ? process.assertions.inSystem : process.assertions.inApplication;
  size_t bestLength = 0;
  for (const AssertionRule& rule : process.assertions.rules) {
    std::string name = type.externalName();
    bool inPackage = rule.name.empty() ? type.package->name->length == 0 : name.starts_with(rule.name + ".");
    if ((rule.isPackage ? inPackage : name == rule.name) && rule.name.size() >= bestLength) {
      enabled = rule.enables;
      bestLength = rule.name.size();
    }
  }
  return enabled;
}

Result<Ref<Array>> systemPackageNames(Thread& thread) {
  std::vector<std::string> names;
  bootLoader().packages.forEach([&](const SymbolRef& name, const Package& package) {
    bool isDynamic = package.module != nullptr && package.module->location == nullptr;  // a proxy's module
    if (package.hasClasses && !isDynamic) names.emplace_back(name->text());
  });
  return buildStringArray(thread, names);
}

Result<Ref<Object>> systemPackageLocation(Thread& thread, Handle<Object> name) {
  const KeptSymbol symbol = findSymbol(toModifiedUtf8(name.get()));
  const Package* package = symbol == nullptr ? nullptr : bootLoader().packages.find(symbol);
  if (package == nullptr || !package->hasClasses) return nullptr;
  if (package->module != nullptr) {
    const SymbolRef& location = package->module->location;
    return location == nullptr ? nullptr : TRY(newString(thread, location->text()));
  }
  std::string path = appendedSourceOf(symbol);
  return path.empty() ? nullptr : TRY(newString(thread, path));
}

void setUnnamedModule(Thread& /*thread*/, Handle<Object> module) { setBootUnnamedModule(module); }

Result<> define(Thread& thread, Handle<Object> object, bool isOpen, Handle<Object> version, Handle<Object> location,
                Handle<Array> packageNames) {
  Module& module = moduleOf(object);
  SymbolOwner& symbols = module.loader->symbols;
  auto symbolOrNull = [&](Ref<Object> string) { return string ? symbols.intern(toModifiedUtf8(string)) : nullptr; };
  std::vector<KeptSymbol> packages;
  for (int32_t i = 0; packageNames && i < packageNames->length; ++i) {
    std::string name = internalName(packageNames->load(i));
    if (!module.loader->isPrivileged && (name == "java" || name.starts_with("java/"))) {
      return raise(thread, errors::kIllegalArgument, "Class loader {} tried to define prohibited package name: {}",
                   describeLoader(*module.loader), dotted(name));
    }
    packages.emplace_back(name);
  }
  module.isOpen = isOpen;
  module.version = symbolOrNull(version);
  module.location = symbolOrNull(location);
  Problem problem = defineModule(module, toModifiedUtf8(known::Module::name.get(object)), packages);
  if (problem) return raiseMessage(thread, errors::kIllegalState, problem.text());
  if (logging::isOn("module,load")) {
    logging::write("module,load", logging::Level::Info,
                   fmt::format("{} location: {}", module.name->text(), location ? module.location->text() : "none"));
  }
  return {};
}

// A null `target` means every unnamed module.
void addReads(Thread& /*thread*/, Handle<Object> reader, Handle<Object> target) {
  if (target) return static_cast<void>(addRead(moduleOf(reader), moduleOf(target)));
  publish(moduleOf(reader).readsAllUnnamed, true);
}

// Does nothing for an unnamed module, which already exports all its packages.
Result<> exportPackage(Thread& thread, Handle<Object> object, Handle<Object> name, FunctionRef<void(Package&)> grant) {
  Module& module = moduleOf(object);
  if (module.name == nullptr) return {};
  Package* package = module.loader->packages.find(KeptSymbol(internalName(name)));
  if (package == nullptr || package->module != &module) {
    return raise(thread, errors::kIllegalArgument, "Package {} not found in module {}", toModifiedUtf8(name.get()),
                 module.name->text());
  }
  grant(*package);
  return {};
}

Result<> addExports(Thread& thread, Handle<Object> module, Handle<Object> name, Handle<Object> target) {
  return exportPackage(thread, module, name, [&](Package& package) { addExport(package, moduleOf(target)); });
}

template <bool Package::*Flag>
Result<> addWideExports(Thread& thread, Handle<Object> module, Handle<Object> name) {
  return exportPackage(thread, module, name, [](Package& package) { publish(package.*Flag, true); });
}

}  // namespace

void bindLoaderNatives(NativeTable& natives) {
  natives.bind<findLoaded>("java/lang/ClassLoader", "findLoadedClass0");
  natives.bind<retrieveDirectives>("java/lang/ClassLoader", "retrieveDirectives");
  natives.bind<desiredAssertionStatus>("java/lang/Class", "desiredAssertionStatus0");

  constexpr auto kBootLoader = "jdk/internal/loader/BootLoader";
  natives.bind<systemPackageNames>(kBootLoader, "getSystemPackageNames");
  natives.bind<systemPackageLocation>(kBootLoader, "getSystemPackageLocation");
  natives.bind<setUnnamedModule>(kBootLoader, "setBootLoaderUnnamedModule0");

  constexpr auto kModule = "java/lang/Module";
  natives.bind<define>(kModule, "defineModule0");
  natives.bind<addReads>(kModule, "addReads0");
  natives.bind<addExports>(kModule, "addExports0");
  natives.bind<addWideExports<&Package::isExportedToAll>>(kModule, "addExportsToAll0");
  natives.bind<addWideExports<&Package::isExportedToUnnamed>>(kModule, "addExportsToAllUnnamed0");
}

}  // namespace vm
