// The functions that list and change modules. The JDK keeps the module graph, so each change is a call of its code.
#include "vm/jvmti/entry.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"

namespace vm::jvmti {
namespace {

jvmtiError holdModule(jobject reference, Handle<Object>& module) {
  if (reference == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (!objectOf(reference) || !known::Module::klass.isInstance(objectOf(reference))) return JVMTI_ERROR_INVALID_MODULE;
  module = entry::holdArgument(reference);
  return JVMTI_ERROR_NONE;
}

jvmtiError holdClass(jclass reference, Handle<Object>& mirror) {
  if (reference == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (classOf(reference) == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  mirror = entry::holdArgument(reference);
  return JVMTI_ERROR_NONE;
}

jvmtiError getAllModules(Call& call, jint& count, jobject*& modules) {
  std::vector<Object*> found;
  forEachLoader([&](const Loader& loader) {
    if (loader.host != &loader) return;
    loader.modules.forEach(
        [&](const SymbolRef& /*name*/, const Module& module) { found.push_back(module.objectRoot->load().get()); });
    const Ref<Object> unnamed =
        loader.isBoot() ? loader.unnamedModuleRoot->load() : known::ClassLoader::unnamedModule.get(loader.object());
    if (unnamed) found.push_back(unnamed.get());
  });
  call.giveLocals(count, modules, found);
  return JVMTI_ERROR_NONE;
}

jvmtiError getNamedModule(Call& call, jobject loaderReference, std::string_view packageName, jobject& result) {
  const Handle<Object> loader = objectOf(loaderReference);
  if (loaderReference != nullptr && (!loader || !known::ClassLoader::klass.isInstance(loader)))
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const KeptSymbol name = findSymbol(packageName);
  const Package* package = name == nullptr ? nullptr : loaderOf(loader).packages.find(name);
  const Module* module = package == nullptr ? nullptr : acquire(package->module).get();
  call.giveLocal(result, module == nullptr ? nullptr : module->objectRoot->load());
  return JVMTI_ERROR_NONE;
}

jvmtiError addReads(Call& call, jobject from, jobject to) {
  Handle<Object> reader;
  Handle<Object> target;
  JVMTI_TRY(holdModule(from, reader));
  JVMTI_TRY(holdModule(to, target));
  return errorOf(call.thread, known::Modules::addReads.call(call.thread, reader, target));
}

template <const KnownMethod& Add>
jvmtiError addPackage(Call& call, jobject from, std::string_view packageName, jobject to) {
  Handle<Object> owner;
  Handle<Object> target;
  JVMTI_TRY(holdModule(from, owner));
  JVMTI_TRY(holdModule(to, target));
  const Handle<Object> name = call.thread.hold(newString(call.thread, packageName).value());
  return name ? errorOf(call.thread, Add.call(call.thread, owner, name, target)) : errorForException(call.thread);
}

jvmtiError addUses(Call& call, jobject user, jclass used) {
  Handle<Object> module;
  Handle<Object> service;
  JVMTI_TRY(holdModule(user, module));
  JVMTI_TRY(holdClass(used, service));
  return errorOf(call.thread, known::Modules::addUses.call(call.thread, module, service));
}

jvmtiError addProvides(Call& call, jobject provider, jclass provided, jclass implementing) {
  Handle<Object> module;
  Handle<Object> service;
  Handle<Object> implementation;
  JVMTI_TRY(holdModule(provider, module));
  JVMTI_TRY(holdClass(provided, service));
  JVMTI_TRY(holdClass(implementing, implementation));
  if (!known::Module::name.get(module)) return JVMTI_ERROR_NONE;  // an unnamed module declares no providers
  return errorOf(call.thread, known::Modules::addProvides.call(call.thread, module, service, implementation));
}

jvmtiError isModifiable(Call& /*call*/, jobject reference, jboolean& result) {
  Handle<Object> module;
  JVMTI_TRY(holdModule(reference, module));
  result = JNI_TRUE;
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addModuleFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, GetAllModules, getAllModules, kLive);
  JVMTI_ENTRY(registry, GetNamedModule, getNamedModule, kLive);
  JVMTI_ENTRY(registry, AddModuleReads, addReads, kLive);
  JVMTI_ENTRY(registry, AddModuleExports, addPackage<known::Modules::addExports>, kLive);
  JVMTI_ENTRY(registry, AddModuleOpens, addPackage<known::Modules::addOpens>, kLive);
  JVMTI_ENTRY(registry, AddModuleUses, addUses, kLive);
  JVMTI_ENTRY(registry, AddModuleProvides, addProvides, kLive);
  JVMTI_ENTRY(registry, IsModifiableModule, isModifiable, kLive);
}

}  // namespace vm::jvmti
