// Resuming reruns phases 1 and 3 of System's initialisation, and the few class initialisers that depend on the process.
// It skips phase 2, which builds the module system, because the snapshot holds that result.
//
// Any other class that the warm-up initialises and that depends on the process must be listed in kUninitialized. A
// class that depends only on a property is safe, because setting that property forces a cold boot.
#include "vm/snapshot/resumption.h"

#include <algorithm>
#include <vector>

#include "gc/barrier.h"
#include "port/file.h"
#include "port/time.h"
#include "vm/classes/definition.h"
#include "vm/classes/loading.h"
#include "vm/jdk/boot/boot.h"
#include "vm/jdk/boot/natives.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/process.h"
#include "vm/runtime/references.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/tool_events.h"
#include "vm/snapshot/uninitialize.h"
#include "vm/support/persistent.h"

extern const uint8_t warmupClassStart[];
extern const uint8_t warmupClassEnd[];

namespace vm {
namespace {

// Resuming reads these properties again, so setting them needs no cold boot. An entry that ends in a dot is a prefix.
constexpr std::string_view kRereadProperties[] = {"user.",
                                                  "java.vm.",
                                                  "file.encoding",
                                                  "stdin.encoding",
                                                  "stdout.encoding",
                                                  "stderr.encoding",
                                                  "java.io.tmpdir",
                                                  "java.home",
                                                  "java.class.path",
                                                  "java.library.path",
                                                  "java.security.manager",
                                                  "java.system.class.loader",
                                                  "jdk.boot.class.path.append",
                                                  "jdk.debug",
                                                  "jdk.module.enable.native.access.",
                                                  "sun.boot.library.path",
                                                  "sun.java.command",
                                                  "sun.java.launcher",
                                                  "sun.management.compiler",
                                                  "sun.nio.MaxDirectMemorySize",
                                                  "sun.stdout.encoding",
                                                  "sun.stderr.encoding",
                                                  "http.",
                                                  "https.",
                                                  "ftp."};

// Classes whose names have these prefixes are saved as if they had never been initialised.
constexpr std::string_view kUninitialized[] = {
    // These hold native resources, such as libraries and mapped files.
    "sun/nio/fs/", "sun/nio/ch/", "java/nio/Bits", "java/nio/file/FileSystems$", "jdk/internal/jimage/",
    "jdk/internal/loader/NativeLibraries$LibraryPaths", "jdk/internal/module/SystemModuleFinders$SystemImage",
    // These keep what they first read of the properties and of --enable-preview.
    "jdk/internal/util/StaticProperty", "jdk/internal/misc/PreviewFeatures",
    // These depend on properties that programs commonly set at the start of `main`.
    "java/util/Arrays$LegacyMergeSort", "sun/util/locale/provider/", "sun/util/cldr/", "sun/util/resources/",
    "sun/text/", "java/text/DecimalFormatSymbols", "java/util/Formatter"};
// These classes also depend on such properties, or on --enable-preview. Their nested classes must stay initialised,
// because the snapshot holds instances of them.
constexpr std::string_view kUninitializedAlone[] = {"java/util/ResourceBundle", "java/lang/runtime/SwitchBootstraps"};

// The natives with which the JDK's libraries cache JNI ids and register other natives. A snapshot does not save the
// libraries' memory, so resuming calls these again.
VM_PERSISTENT std::span<Method*> librarySetUps;

Result<> initializeAgain(Thread& thread, KnownMethod initializer) {
  return call(thread, initializer.in(*initializer.holder().ifLoaded()));
}

// Loads and links the classes in the JDK's own list of those that most programs use. They are not initialised, so they
// cannot depend on the process.
Result<> preloadCommonClasses(Thread& thread, const std::string& javaHome) {
  std::string list = port::readFile(javaHome + "/lib/classlist").value_or("");
  for (size_t start = 0, end = 0; (end = list.find('\n', start)) != std::string::npos; start = end + 1) {
    Class* type = TRY(findBootClass(thread, intern(std::string_view(list).substr(start, end - start))));
    if (type != nullptr) TRY(linkClass(thread, *type));
  }
  return {};
}

Result<> warmUp(Thread& thread) {
  Bytes bytes(warmupClassStart, warmupClassEnd);
  Class& warmup =
      *TRY(defineClass(thread, {.loader = &bootLoader(), .name = nullptr, .bytes = bytes, .source = "the VM"}));
  TRY(initializeClass(thread, warmup));
  TRY(call(thread, *warmup.declaredMethod(intern("run"), intern("()V"))));
  // The class stays loaded, to keep alive what it has linked. Programs must not find the class or its unnamed package.
  {
    Loader& loader = bootLoader();
    port::LockGuard guard(loader.lock);
    loader.classes.set(loader.lock, loader.arena, warmup.name, nullptr);
  }
  warmup.package->hasClasses = false;
  return {};
}

bool isSavedUninitialized(const Class& type) {
  auto isPrefix = [&](std::string_view prefix) { return type.name->text().starts_with(prefix); };
  if (std::ranges::count(kUninitializedAlone, type.name->text()) != 0) return true;
  // Leave the lambdas of those classes initialised. They have no state, and linked call sites keep instances of them.
  return !type.isHidden && std::any_of(std::begin(kUninitialized), std::end(kUninitialized), isPrefix);
}

Result<> forgetNativeState(Thread& thread) {
  Handle<Object> libraries = thread.hold(TRY(known::BootLoader::getNativeLibraries.call<Ref<Object>>(thread)));
  TRY(known::Map::clear.callVirtual(thread, thread.hold(known::NativeLibraries::libraries.get(libraries))));
  TRY(known::Set::clear.callVirtual(
      thread, thread.hold(known::NativeLibraries::loadedLibraryNames.get(libraries->type().mirror()))));
  uninitializeClasses(thread, [](const Class& type) { return isSavedUninitialized(type); });
  return {};
}

void recordLibrarySetUps() {
  std::vector<Method*> found;
  forEachClass([&](Class& type) {
    for (Method& method : type.methods) {
      bool isSetUp = method.name->is("initIDs") || method.name->is("registerNatives");
      if (isSetUp && method.jni.function != nullptr && type.isInitialized()) found.push_back(&method);
    }
  });
  librarySetUps = bootLoader().arena.copy<Method*>(found);
}

// Clears the fields that make System's phases refuse to run twice, and the values that resuming will compute again.
Result<> rewindPhases(Thread& thread) {
  Handle<Object> self(&thread.javaThread);
  if (known::ThreadGroup::remove.exists())
    TRY(known::ThreadGroup::remove.call(thread, thread.hold(known::Thread::group.get(self)), self));
  known::VM::initLevel.setStatic(0);
  known::VM::savedProps.setStatic(nullptr);
  known::Terminator::handler.setStatic(nullptr);
  known::ClassLoader::systemLoader.setStatic(nullptr);
  known::Charset::defaultCharset.setStatic(nullptr);
  known::Locale::defaultDisplayLocale.setStatic(nullptr);
  known::Locale::defaultFormatLocale.setStatic(nullptr);
  if (known::System::notSupportedJnuEncoding.exists()) known::System::notSupportedJnuEncoding.setStatic(nullptr);
  // Reflection reads its properties on first use.
  if (known::ReflectionFactory::initted.exists()) known::ReflectionFactory::initted.setStatic(false);
  if (known::ReflectionFactory::config.exists()) known::ReflectionFactory::config.setStatic(nullptr);
  return {};
}

// The salt varies the iteration order of Set.of and Map.of from run to run. These classes' initialisers also make
// singletons, so they cannot simply run again.
void renewCollectionConstants() {
  constexpr uint64_t kScrambler = 0x9e3779b97f4a7c15;  // 2^64 divided by the golden ratio, as in Fibonacci hashing
  auto salt = static_cast<int64_t>(static_cast<uint64_t>(port::monotonicNanos()) * kScrambler >> 32);
  known::ImmutableCollections::salt.setStatic(salt);
  known::ImmutableCollections::reverse.setStatic((salt & 1) == 0);
  known::ConcurrentHashMap::processorCount.setStatic(static_cast<int32_t>(process.processors));
}

// The saved instructions have handlers with the card barriers built in. Those also serve a policy that needs no
// barriers, but a policy with barriers of its own needs every method decoded again.
void suitHandlersToBarriers() {
  if (gc::activeBarrierSet != gc::BarrierSet::Other) return;
  forEachClass([](Class& type) {
    for (Method& method : type.methods) method.decoded = method.decodedPlainly = nullptr;
  });
}

Result<> renewClassPath(Thread& thread) {
  Handle<Object> name = thread.hold(TRY(newString(thread, "java.class.path")));
  Handle<Object> text = thread.hold(TRY(known::System::getProperty.call<Ref<Object>>(thread, name)));
  Handle<Object> path = thread.hold(TRY(known::URLClassPath::constructor.construct(thread, text, false)));
  return known::BuiltinClassLoader::setClassPath.call(
      thread, thread.hold(TRY(known::ClassLoaders::appClassLoader.call<Ref<Object>>(thread))), path);
}

// An agent may have appended to the boot class path. The VM finds the classes there, and the JDK the resources.
Result<> renewBootClassPath(Thread& thread) {
  const std::string* appended = process.property("jdk.boot.class.path.append");
  if (appended == nullptr) return {};
  Handle<Object> text = thread.hold(TRY(newString(thread, *appended)));
  Handle<Object> path = thread.hold(TRY(known::URLClassPath::constructor.construct(thread, text, true)));
  return known::BuiltinClassLoader::setClassPath.call(
      thread, thread.hold(TRY(known::ClassLoaders::bootLoader.call<Ref<Object>>(thread))), path);
}

// Repeats the step of phase 2 that acts on --enable-native-access, and warns of the modules in it that are unknown.
Result<> enableNativeAccess(Thread& thread) {
  namespace Bootstrap = known::ModuleBootstrap;
  auto isOption = [](const Property& property) { return property.name == "jdk.module.enable.native.access.0"; };
  if (std::ranges::none_of(process.properties, isOption)) return {};
  // From JDK 21 on, the class's initialiser reads the option and keeps it. On 17 the step reads the option itself.
  if (Bootstrap::decodeEnableNativeAccess.exists()) {
    Handle<Object> names = thread.hold(TRY(Bootstrap::decodeEnableNativeAccess.call<Ref<Object>>(thread)));
    (Bootstrap::nativeAccessModules.exists() ? Bootstrap::nativeAccessModules : Bootstrap::userNativeAccessModules)
        .setStatic(names.get());
    if (Bootstrap::hasNativeAccessFlag.exists())
      Bootstrap::hasNativeAccessFlag.setStatic(!TRY(known::Collection::isEmpty.callVirtual<bool>(thread, names)));
  }
  return Bootstrap::addEnableNativeAccess.call(thread,
                                               thread.hold(TRY(known::ModuleLayer::boot.call<Ref<Object>>(thread))));
}

}  // namespace

Result<> prepareJdkForSnapshot(Thread& thread, const std::string& javaHome) {
  HandleScope scope(thread);
  deferThreadStarts();
  TRY(bootJdk(thread));
  TRY(warmUp(thread));
  TRY(preloadCommonClasses(thread, javaHome));
  TRY(forgetNativeState(thread));
  if (clearedReferences() != nullptr) TRY(known::Reference::processPendingReferences.call(thread));
  recordLibrarySetUps();
  return rewindPhases(thread);
}

Result<> resumeJdk(Thread& thread) {
  HandleScope scope(thread);
  NativeTable natives;
  bindJdkNatives(natives);
  suitHandlersToBarriers();
  resumeMainThread(thread);
  for (Method* setUp : librarySetUps) TRY(call(thread, *setUp));
  renewCollectionConstants();
  TRY(initializeAgain(thread, known::FileDescriptor::initializer));
  TRY(known::System::initPhase1.call(thread));
  TRY(initializeAgain(thread, known::File::initializer));
  Ref<Object> locale = TRY(known::Locale::initDefault.call<Ref<Object>>(thread));
  known::Locale::defaultLocale.setStatic(locale);
  TRY(renewClassPath(thread));
  TRY(renewBootClassPath(thread));
  TRY(enableNativeAccess(thread));
  constexpr int32_t kModuleSystemInitialized = 2;  // the level that phase 2 would have set
  TRY(known::VM::setInitLevel.call(thread, int32_t{kModuleSystemInitialized}));
  TRY(startDeferredThreads(thread));
  tool_events::fire(tool_events::ModulesReady{thread});
  return known::System::initPhase3.call(thread);
}

std::string propertyNamesInUse() {
  auto isNameLetter = [](char letter) {
    return letter == '.' || letter == '_' || letter == '-' || std::isalnum(static_cast<uint8_t>(letter)) != 0;
  };
  std::string names = "\n";
  forEachInternedString([&](Ref<Object> string) {
    std::string text = toModifiedUtf8(string);
    if (text.find('.') != std::string::npos && std::all_of(text.begin(), text.end(), isNameLetter))
      names.append(text).append("\n");
  });
  return names;
}

bool needsColdBoot(std::string_view property, std::string_view namesInUse) {
  for (std::string_view reread : kRereadProperties) {
    if (reread.ends_with('.') ? property.starts_with(reread) : property == reread) return false;
  }
  // The JDK builds the names of the numbered module properties at run time, so they are not among the literals.
  return property.starts_with("jdk.module.") ||
         namesInUse.find(fmt::format("\n{}\n", property)) != std::string_view::npos;
}

}  // namespace vm
