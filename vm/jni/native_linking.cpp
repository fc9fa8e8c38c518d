#include "vm/jni/native_linking.h"

#include "hooks/method_events.h"
#include "port/file.h"
#include "vm/calls/native_table.h"
#include "vm/classes/member_lookup.h"
#include "vm/known/known.h"
#include "vm/logging/logging.h"
#include "vm/model/loader.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/tool_events.h"

namespace vm {
namespace {

struct FromAgents {
  std::vector<port::LibraryHandle> libraries;
  Words prefixes;
};

constinit port::Mutex agentsLock{port::LockRank::ToolTables};
constinit FromAgents* fromAgents VM_GUARDED_BY(agentsLock) = nullptr;

FromAgents& editFromAgents() VM_REQUIRES(agentsLock) {
  if (fromAgents == nullptr) fromAgents = new FromAgents;
  return *fromAgents;
}

FromAgents copyFromAgents() {
  const port::LockGuard guard(agentsLock);
  return fromAgents == nullptr ? FromAgents() : *fromAgents;
}

// Escapes a name, given in modified UTF-8, as the JNI specification's "Resolving Native Method Names" requires: '/'
// becomes _, '_' becomes _1, ';' becomes _2, '[' becomes _3, and any other character but an ASCII letter or digit
// becomes _0xxxx.
std::string mangle(std::string_view name) {
  std::string mangled;
  for (unsigned c : decodeUtf8(name)) {
    bool isPlain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    size_t escape = c < 0x80 ? std::string_view("/_;[").find(static_cast<char>(c)) : std::string_view::npos;
    if (isPlain) {
      mangled += static_cast<char>(c);
    } else if (escape != std::string_view::npos) {
      mangled += escape == 0 ? "_" : fmt::format("_{}", escape);
    } else {
      mangled += fmt::format("_0{:04x}", c);
    }
  }
  return mangled;
}

Result<void*> findInLibraries(Thread& thread, const Method& method, const std::string& symbol) {
  const Loader& loader = *method.holder->loader;
  // ClassLoader.findNative cannot search libjava, because the VM loaded that library itself. It cannot search any
  // library until the JDK has booted.
  if (loader.isBoot()) {
    if (void* function = port::findSymbol(process.javaLibrary, symbol.c_str())) return function;
    if (!process.hasBooted && symbol.starts_with("Java_java_lang_")) return nullptr;
  }
  Handle<Object> name = thread.hold(TRY(newString(thread, symbol)));
  Handle<Object> classLoader = thread.hold(loader.object());
  if (known::ClassLoader::findNative.exists())
    return reinterpret_cast<void*>(TRY(known::ClassLoader::findNative.call<int64_t>(thread, classLoader, name)));
  // This form also checks that the method's module may use native code (JEP 472).
  Handle<Object> javaName = thread.hold(TRY(newString(thread, method.name->text())));
  return reinterpret_cast<void*>(TRY(known::ClassLoader::findNativeFor.call<int64_t>(
      thread, classLoader, thread.hold(method.holder->mirror()), name, javaName)));
}

Result<void*> findFunction(Thread& thread, const Method& method, std::string_view name) {
  std::string_view descriptor = method.descriptor->text();
  std::string shortName = "Java_" + mangle(method.holder->name->text()) + "_" + mangle(name);
  // JNI tries the short name first, and then the long name, which adds the parameter types to tell overloads apart.
  for (const std::string& symbol :
       {shortName, shortName + "__" + mangle(descriptor.substr(1, descriptor.find(')') - 1))}) {
    if (void* function = TRY(findInLibraries(thread, method, symbol))) return function;
    for (port::LibraryHandle library : copyFromAgents().libraries) {
      if (void* function = port::findSymbol(library, symbol.c_str())) return function;
    }
  }
  return nullptr;
}

// The Java method that stands in the place which this native method had before agents renamed it, or null.
const Method* wrapperOf(const Method& native) {
  std::string_view name = native.name->text();
  const Words prefixes = copyFromAgents().prefixes;
  for (size_t i = prefixes.size(); i-- > 0;) {
    if (name.starts_with(prefixes[i])) name.remove_prefix(prefixes[i].size());
  }
  Method* wrapper = lookUpMethod(*native.holder, KeptSymbol(name), native.descriptor);
  return wrapper == nullptr || wrapper->current().access.isNative() ? nullptr : wrapper;
}

}  // namespace

Result<void*> linkNative(Thread& thread, Method& method) {
  if (method.isSignaturePolymorphic) {
    return raise(thread, errors::kUnsupportedOperation, "{}.{} cannot be invoked reflectively",
                 method.holder->externalName().substr(method.holder->package->name->length + 1), method.name->text());
  }
  void* function = TRY(findFunction(thread, method, method.name->text()));
  if (const Method* wrapper = function == nullptr ? wrapperOf(method) : nullptr)
    function = TRY(findFunction(thread, method, wrapper->name->text()));
  if (function == nullptr) return raise(thread, errors::kUnsatisfiedLink, "'{}'", method.sourceSignature());
  return bindJniFunction(thread, method, function);
}

bool bindRenamedBuiltIn(Method& method) {
  const Method* wrapper = method.holder->loader->isBoot() ? wrapperOf(method) : nullptr;
  if (wrapper == nullptr) return false;
  // A wrapper that a retransformation has made still has the binding that it had as a native method.
  void* function = wrapper->native;
  for (const NativeTable::Binding& binding : NativeTable::bindings()) {
    if (method.holder->name->is(binding.className) && wrapper->name->is(binding.name) &&
        binding.implementation.fits(method.descriptor->text(), method.access.isStatic()))
      function = reinterpret_cast<void*>(binding.implementation.function);
  }
  if (function != nullptr) publish(method.native, function);
  return function != nullptr;
}

void* bindJniFunction(Thread& thread, Method& method, void* function) {
  if (logging::isOn("jni,resolve", logging::Level::Debug)) {
    logging::write(
        "jni,resolve", logging::Level::Debug,
        fmt::format("[Registering JNI native method {}.{}]", method.holder->externalName(), method.name->text()));
  }
  function = hooks::Hooks::fire(hooks::NativeBound{&method, function}).function;
  function = tool_events::fire(tool_events::NativeBinding{thread, method, function}).function;
  publish(method.jni.function, function);
  return function;
}

void addAgentLibrary(port::LibraryHandle library) {
  const port::LockGuard guard(agentsLock);
  editFromAgents().libraries.push_back(library);
}

void setNativePrefixes(const Words& prefixes) {
  const port::LockGuard guard(agentsLock);
  editFromAgents().prefixes = prefixes;
}

// Not every agent wraps every method, so a prefix is kept only if a method of that name exists.
Method* nativeWrappedBy(const Method& wrapper) {
  std::string name(wrapper.name->text());
  for (const std::string& prefix : copyFromAgents().prefixes) {
    const KeptSymbol symbol = findSymbol(prefix + name);
    Method* inner = symbol == nullptr ? nullptr : lookUpMethod(*wrapper.holder, symbol, wrapper.descriptor);
    if (inner == nullptr) continue;
    if (inner->current().access.isNative()) return &inner->current();
    name.insert(0, prefix);
  }
  return nullptr;
}

}  // namespace vm
