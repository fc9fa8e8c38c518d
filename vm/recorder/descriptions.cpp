#include "vm/recorder/descriptions.h"

#include <unordered_map>
#include <unordered_set>

#include "port/sync.h"
#include "vm/known/known.h"
#include "vm/model/inner_classes.h"
#include "vm/model/thread_list.h"
#include "vm/recorder/java_texts.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

// Each thread's buffer keeps alive the strings of its events, so their length must be bounded.
constexpr int32_t kLongestSharedString = 1024;
// Describing a loader or a thread group describes those above it. A longer chain is cut, to protect the native stack.
constexpr int kLongestChain = 32;
// The VM's own threads have no Java id. This puts their keys above any that a Java thread will have.
constexpr uint64_t kFirstKeyOfVmThreads = uint64_t{1} << 55;
// A description with half a name has a key of its own, or the thread's other events would show that name too.
constexpr uint64_t kFirstKeyOfCutNames = uint64_t{1} << 54;

struct Layouts {
  const Layout& type = layoutOf("java.lang.Class");
  const Layout& string = layoutOf("java.lang.String");
  const Layout& thread = layoutOf("java.lang.Thread");
  const Layout& loader = layoutOf("jdk.types.ClassLoader");
  const Layout& method = layoutOf("jdk.types.Method");
  const Layout& module = layoutOf("jdk.types.Module");
  const Layout& package = layoutOf("jdk.types.Package");
  const Layout& group = layoutOf("jdk.types.ThreadGroup");
};

const Layouts& layouts() {
  static const Layouts kLayouts;
  return kLayouts;
}

// Tools tell classes and methods apart by their keys, so these constants stay for as long as what they describe.
struct Described {
  ConstantRef constant;
  const Loader* owner;  // whose arena has the metadata
};

constinit port::Mutex metadataLock{port::LockRank::RecorderData};
std::unordered_map<const void*, Described>& described() VM_REQUIRES(metadataLock) {
  static auto& table = *new std::unordered_map<const void*, Described>;
  return table;
}

ConstantRef describeOnce(const void* metadata, const Loader& owner, const Layout& type, FunctionRef<Record()> encode) {
  {
    const port::LockGuard guard(metadataLock);
    if (const auto found = described().find(metadata); found != described().end()) return found->second.constant;
  }
  Described made{makeConstant(type, encode()), &owner};
  const port::LockGuard guard(metadataLock);
  return described().try_emplace(metadata, std::move(made)).first->second.constant;
}

ConstantRef describeNextInChain(FunctionRef<ConstantRef()> describeNext) {
  static constinit thread_local int length = 0;
  if (length == kLongestChain) return nullptr;
  ++length;
  ConstantRef next = describeNext();
  --length;
  return next;
}

NamedValue::Value textOrNull(const SymbolRef& symbol) {
  return symbol == nullptr ? NamedValue::Value() : symbol->text();
}

ConstantRef describeModule(const Module* module, const Loader& loader) {
  const Layout& type = layouts().module;
  if (module == nullptr) return intern(type, encodeFields(type, {{"classLoader", describe(loader)}}));
  return intern(type, encodeFields(type, {{"name", textOrNull(module->name)},
                                          {"version", textOrNull(module->version)},
                                          {"location", textOrNull(module->location)},
                                          {"classLoader", describe(loader)}}));
}

ConstantRef describePackageOf(const Class& type) {
  const Package& package = *type.package;
  if (type.isPrimitive() || package.name->text().empty()) return nullptr;
  const bool isExported = package.module == nullptr || package.module->isOpen || package.isExportedToAll ||
                          package.isExportedToUnnamed || package.exportedTo != nullptr;
  return intern(layouts().package,
                encodeFields(layouts().package, {{"name", package.name->text()},
                                                 {"module", describeModule(package.module, *type.loader)},
                                                 {"exported", isExported}}));
}

ConstantRef describeGroup(Ref<Object> group) {
  if (!group) return nullptr;
  const ConstantRef parent = describeNextInChain([&] { return describeGroup(known::ThreadGroup::parent.get(group)); });
  const std::string name = textOf(known::ThreadGroup::name.get(group));
  return intern(layouts().group, encodeFields(layouts().group, {{"parent", parent}, {"name", name}}));
}

ConstantRef describeThreadOnce(uint64_t key, FunctionRef<Record()> encode) {
  return findOrMake(layouts().thread, bytesOf(&key), [&] { return makeConstant(layouts().thread, encode(), key); });
}

Record encodeVirtualThread(int64_t id, std::string_view name) {
  const bool hasGroup = known::ThreadConstants::klass.ifLoaded() != nullptr;
  const ConstantRef group = hasGroup ? describeGroup(known::ThreadConstants::virtualGroup.getStatic()) : nullptr;
  return encodeFields(layouts().thread,
                      {{"javaName", name}, {"javaThreadId", id}, {"group", group}, {"virtual", true}});
}

Record encodeThread(Ref<Object> javaThread) {
  const int64_t id = known::Thread::tid.get(javaThread);
  const std::string name = textOf(known::Thread::name.get(javaThread));
  if (known::VirtualThread::klass.isInstance(javaThread)) return encodeVirtualThread(id, name);
  // A Thread is never freed, so this pointer can be followed even if the thread is just ending.
  const Thread* thread = known::Thread::vmThread.get(javaThread);
  return encodeFields(layouts().thread, {{"osName", name},
                                         {"osThreadId", thread == nullptr ? 0 : thread->identity.osId},
                                         {"javaName", name},
                                         {"javaThreadId", id},
                                         {"group", describeGroup(platform_thread::kGroup.get(javaThread))}});
}

}  // namespace

ConstantRef describe(const Class& type) {
  return describeOnce(&type, *type.loader, layouts().type, [&] {
    return encodeFields(layouts().type, {{"classLoader", describe(*type.loader)},
                                         {"name", type.name->text()},
                                         {"package", describePackageOf(type)},
                                         {"modifiers", modifiersOf(const_cast<Class&>(type))},
                                         {"hidden", type.isHidden}});
  });
}

ConstantRef describe(const Method& method) {
  const Method& identity = method.identity();
  return describeOnce(&identity, *identity.version().loader, layouts().method, [&] {
    return encodeFields(layouts().method, {{"type", describe(*identity.holder)},
                                           {"name", identity.name->text()},
                                           {"descriptor", identity.descriptor->text()},
                                           {"modifiers", identity.access.bits},
                                           {"hidden", static_cast<bool>(identity.isHidden)}});
  });
}

ConstantRef describe(const Loader& loader) {
  const Loader& host = *loader.host;
  return describeOnce(&host, host, layouts().loader, [&] {
    if (host.isBoot()) return encodeFields(layouts().loader, {{"name", "bootstrap"}});
    const ConstantRef type = describeNextInChain([&] { return describe(host.object()->type()); });
    const Ref<Object> name = known::ClassLoader::name.get(host.object());
    if (!name) return encodeFields(layouts().loader, {{"type", type}});
    return encodeFields(layouts().loader, {{"type", type}, {"name", textOf(name)}});
  });
}

void forgetUnloadedMetadata() {
  std::unordered_set<const Loader*> alive;
  forEachLoader([&](const Loader& loader) { alive.insert(&loader); });
  // The cache identifies a stack trace by the addresses of its methods.
  emptyConstantCache();
  const port::LockGuard guard(metadataLock);
  std::erase_if(described(), [&](const auto& entry) { return !alive.contains(entry.second.owner); });
}

void forgetAllMetadata() {
  emptyConstantCache();
  const port::LockGuard guard(metadataLock);
  described().clear();
}

ConstantRef describeThread(Ref<Object> javaThread) {
  // A thread that is attaching itself has no id until its constructor has run.
  const int64_t id = javaThread ? known::Thread::tid.get(javaThread) : 0;
  return id == 0 ? nullptr : describeThreadOnce(id, [&] { return encodeThread(javaThread); });
}

ConstantRef describeVirtualThread(int64_t id, std::u16string_view name, bool isNameCut) {
  if (ConstantRef cached = findCached(layouts().thread, bytesOf(&id))) return cached;
  return describeThreadOnce(isNameCut ? kFirstKeyOfCutNames + id : id,
                            [&] { return encodeVirtualThread(id, toModifiedUtf8(name)); });
}

ConstantRef describeCurrentThread(const Thread& thread) {
  if (thread.currentThread != nullptr) return describeThread(Ref<Object>(thread.currentThread));
  return describeThreadOnce(kFirstKeyOfVmThreads + thread.identity.osId, [&] {
    return encodeFields(layouts().thread, {{"osName", threadName(thread)}, {"osThreadId", thread.identity.osId}});
  });
}

ConstantRef describeThreadWithId(int64_t id) {
  if (id == 0) return nullptr;
  if (ConstantRef cached = findCached(layouts().thread, bytesOf(&id))) return cached;
  Ref<Object> found;
  forEachThread([&](const Thread& thread) {
    for (Object* candidate : {thread.javaThread, acquire(thread.currentThread)}) {
      if (candidate != nullptr && known::Thread::tid.get(Ref<Object>(candidate)) == id) found = Ref<Object>(candidate);
    }
  });
  return describeThread(found);
}

ConstantRef describeString(Ref<Object> string) {
  if (stringLength(string) > kLongestSharedString) return nullptr;
  const std::optional<std::string_view> ascii = asciiBytesOf(string);
  return ascii ? internText(layouts().string, *ascii) : internText(layouts().string, toModifiedUtf8(string));
}

}  // namespace vm::recorder
