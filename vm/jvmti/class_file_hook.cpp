#include "vm/jvmti/class_file_hook.h"

#include "hooks/class_events.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/registry.h"
#include "vm/jvmti/results.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"

namespace vm::jvmti {
namespace {

using tool_events::Transformation;

std::unordered_map<const Class*, std::vector<uint8_t>>& keptInputs() VM_REQUIRES(tablesLock) {
  static auto& inputs = *new std::unordered_map<const Class*, std::vector<uint8_t>>;
  return inputs;
}

void onClassUnloaded(hooks::ClassUnloaded& event) {
  const port::LockGuard guard(tablesLock);
  keptInputs().erase(event.type);
}

// Runs one of the two parts of the chain.
void runEnvironments(const tool_events::ClassFileLoading& file, const Class* redefined, bool canRetransform) {
  Transformation& transformation = file.transformation;
  post(file.thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, [&](const Delivery& to) {
    if (to.env.isRetransformationIncapable == canRetransform) return;
    if (to.env.phase() == Phase::Primordial && !to.env.has(Capability::EarlyClassHookEvents)) return;
    const Bytes input = transformation.result ? Bytes(*transformation.result) : file.bytes;
    jint length = 0;
    unsigned char* output = nullptr;
    to.call<jvmtiEventClassFileLoadHook>(to.jni, redefined == nullptr ? nullptr : to.local(*redefined),
                                         to.local(file.loader.object()), file.name, to.local(file.protectionDomain),
                                         static_cast<jint>(input.size()), input.data(), &length, &output);
    if (output == nullptr) return;
    if (canRetransform && !transformation.retransformationInput)
      transformation.retransformationInput.emplace(input.begin(), input.end());
    transformation.result.emplace(output, output + std::max(length, 0));
    freeResult(output);
  });
}

// Agents also change the classes that are first needed to mount a virtual thread, although they see no other event
// then.
void onClassFileLoading(tool_events::ClassFileLoading& file) {
  const bool wasSwitching = std::exchange(file.thread.tools.isSwitchingThreads, false);
  runEnvironments(file, nullptr, false);
  runEnvironments(file, nullptr, true);
  file.thread.tools.isSwitchingThreads = wasSwitching;
}

// Changed code may call an agent's classes, which are in the unnamed module of the boot or the application loader.
Result<> letModuleReadAgents(Thread& thread, const Class& type) {
  Module* module = type.package->module;
  if (module == nullptr || currentStage() < Stage::Start) return {};
  const Ref<Object> application = TRY(known::ClassLoaders::appClassLoader.call<Ref<Object>>(thread));
  // The VM's edges come first, because the Java code may load further classes of this module.
  const bool isNewForApplication = addRead(*module, moduleOf(known::ClassLoader::unnamedModule.get(application)));
  const bool isNewForBoot = addRead(*module, moduleOf(bootLoader().unnamedModuleRoot->load()));
  if (!isNewForApplication && !isNewForBoot) return {};
  return known::Modules::transformedByAgent.call(thread, thread.hold(module->objectRoot->load()));
}

void onTransformedClassMade(tool_events::TransformedClassMade& event) {
  noteTransformed(event.thread, event.type, event.transformation);
}

}  // namespace

Transformation transformAgain(Thread& thread, Class& type, Bytes bytes, Change change) {
  HandleScope scope(thread);
  Transformation transformation;
  const tool_events::ClassFileLoading file{
      thread, *type.loader, type.name->chars(), scope.hold(protectionDomainOf(type.mirror())), bytes, transformation};
  if (change == Change::Redefinition) runEnvironments(file, &type, false);
  runEnvironments(file, &type, true);
  return transformation;
}

void noteTransformed(Thread& thread, Class& type, Transformation& transformation) {
  if (transformation.retransformationInput) {
    [[maybe_unused]] static const bool kIsListening = (listenIf<hooks::ClassUnloaded, onClassUnloaded>(true), true);
    const port::LockGuard guard(tablesLock);
    keptInputs()[&type] = std::move(*transformation.retransformationInput);
  } else {
    const port::LockGuard guard(tablesLock);
    keptInputs().erase(&type);
  }
  const HandleScope scope(thread);
  if (letModuleReadAgents(thread, type).failed()) thread.takeException();
}

std::optional<std::vector<uint8_t>> retransformationInputOf(const Class& type) {
  const port::LockGuard guard(tablesLock);
  const auto found = keptInputs().find(&type);
  return found == keptInputs().end() ? std::nullopt : std::optional(found->second);
}

void addClassFileHook(Registry& registry) {
  registry.offer(Capability::AllClassHookEvents);
  registry.offer(Capability::EarlyClassHookEvents, {.needsOnLoad = true});
  listenIf<tool_events::TransformedClassMade, onTransformedClassMade>(true);
  forward<tool_events::ClassFileLoading, onClassFileLoading, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK>(registry);
}

}  // namespace vm::jvmti
