// The functions that change where the VM finds classes and native methods.
#include <algorithm>
#include <map>

#include "port/file.h"
#include "vm/classes/boot_class_path.h"
#include "vm/classes/member_lookup.h"
#include "vm/classes/zip_archive.h"
#include "vm/jni/native_linking.h"
#include "vm/jvmti/entry.h"
#include "vm/known/known.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm::jvmti {
namespace {

void appendToProperty(const char* name, std::string_view segment) {
  const std::string* old = process.property(name);
  std::string value = old == nullptr || old->empty() ? "" : *old + ":";
  process.properties.push_back({name, value.append(segment)});
}

// Once the VM runs, only a jar may be added.
bool isJar(const std::string& path) {
  const OrProblem<port::MappedFile> file = port::MappedFile::open(path);
  return !file.failed() && ZipArchive::hasEndRecord(file->bytes());
}

jvmtiError addToBootSearch(Environment& env, std::string_view segment) {
  const std::string path(segment);
  if (env.phase() == Phase::Live)
    return isJar(path) && appendToBootClassPath(path) ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (const std::string& part : splitAt(':', path)) appendToBootClassPath(part);
  appendToProperty("jdk.boot.class.path.append", path);
  return JVMTI_ERROR_NONE;
}

// Gives false if the system loader, which may be a program's own, lacks the method that agents need.
Result<bool> appendToSystemLoader(Thread& thread, std::string_view path) {
  constexpr KnownMethod kAppend = known::AppClassLoader::appendToClassPath;
  const Handle<Object> loader = thread.hold(TRY(known::ClassLoader::getSystemClassLoader.call<Ref<Object>>(thread)));
  Method* append = lookUpMethod(loader->type(), intern(kAppend.name()), intern(kAppend.descriptor()));
  if (append == nullptr || append->access.isStatic()) return false;
  TRY(call(thread, *append, loader, thread.hold(TRY(newString(thread, path)))));
  return true;
}

jvmtiError addToLiveSystemSearch(Call& call, std::string_view segment) {
  if (!isJar(std::string(segment))) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Result<bool> isSupported = appendToSystemLoader(call.thread, segment);
  if (isSupported.failed()) return errorForException(call.thread);
  return isSupported.value() ? JVMTI_ERROR_NONE : JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
}

jvmtiError addToSystemSearch(Environment& env, NotNull<const char*> segment) {
  if (env.phase() == Phase::Live) return entry::run(addToLiveSystemSearch, {kLive}, &env, segment.pointer);
  appendToProperty("java.class.path", segment.pointer);
  return JVMTI_ERROR_NONE;
}

// The caller is in a ChangeScope. The prefixes apply in the order of the environments, as their transformations do.
void setPrefixesOf(const Environment& env, Words prefixes) {
  static auto& prefixesOf = *new std::map<const Environment*, Words>;
  prefixesOf[&env] = std::move(prefixes);
  Words all;
  forEachEnvironment([&](const Environment& each) { std::ranges::copy(prefixesOf[&each], back_inserter(all)); });
  setNativePrefixes(all);
}

jvmtiError setPrefixes(Environment& env, jint count, NotNull<char**> given) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::span<char*> prefixes(given.pointer, count);
  if (std::ranges::count(prefixes, nullptr) != 0) return JVMTI_ERROR_NULL_POINTER;
  const ChangeScope change;
  setPrefixesOf(env, Words(prefixes.begin(), prefixes.end()));
  return JVMTI_ERROR_NONE;
}

jvmtiError setPrefix(Environment& env, const char* prefix) {
  return setPrefixes(env, prefix == nullptr ? 0 : 1, {const_cast<char**>(&prefix)});
}

}  // namespace

void addSearchPathFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, AddToBootstrapClassLoaderSearch, addToBootSearch, kOnLoadOrLive);
  JVMTI_ENTRY(registry, AddToSystemClassLoaderSearch, addToSystemSearch, kOnLoadOrLive);
  registry.offer(Capability::SetNativeMethodPrefix);
  JVMTI_ENTRY(registry, SetNativeMethodPrefix, setPrefix, kAnyPhase, Capability::SetNativeMethodPrefix);
  JVMTI_ENTRY(registry, SetNativeMethodPrefixes, setPrefixes, kAnyPhase, Capability::SetNativeMethodPrefix);
  registry.onDisposed.push_back([](Environment& env, Thread* /*thread*/) { setPrefixesOf(env, {}); });
}

}  // namespace vm::jvmti
