// Gives agents the names of methods and classes. An agent knows a method only by an opaque key, which is the Method's
// address, and may ask about it after its class has been unloaded.
#include <map>
#include <set>
#include <string>

#include "hooks/class_events.h"
#include "hooks/hooks.h"
#include "port/memory.h"
#include "vm/agent/functions.h"
#include "vm/model/class.h"
#include "vm/model/class_versions.h"
#include "vm/redefinition/redefinition.h"

namespace vm::agent {
namespace {

// A method's names are copied when an agent first asks for them, or else when its class is unloaded. A key is never
// dereferenced until it has been found in a loaded class.
class Dictionary {
 public:
  void add(const Class& type) {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    const port::LockGuard guard(lock_);
    if (type.methods.empty()) return;
    const Method* first = type.methods.data();
    loaded_[first] = &type;
    // The new methods may reuse the addresses of unloaded methods, whose descriptions are now stale.
    described_.erase(described_.lower_bound(first), described_.lower_bound(first + type.methods.size()));
  }

  void addNewMethodsOf(const Class& type) {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    const port::LockGuard guard(lock_);
    for (Method* added : type.versions->addedMethods) described_[added] = infoOf(added->current());
  }

  void retire(const Class& type) {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    const port::LockGuard guard(lock_);
    if (type.methods.empty() || loaded_.erase(type.methods.data()) == 0) return;
    for (const Method& method : type.methods) described_[&method] = infoOf(method);
  }

  std::optional<VitrineMethodInfo> find(const Method* key) {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    const port::LockGuard guard(lock_);
    if (auto found = described_.find(key); found != described_.end()) return found->second;
    auto after = loaded_.upper_bound(key);
    if (after == loaded_.begin()) return std::nullopt;
    for (const Method& method : std::prev(after)->second->methods) {
      if (&method == key) return described_[key] = infoOf(method);
    }
    return std::nullopt;
  }

  const char* nameOf(const Class& type) {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    const port::LockGuard guard(lock_);
    return keep(type.externalName());
  }

 private:
  const char* keep(std::string_view text) VM_REQUIRES(lock_) { return texts_.emplace(text).first->c_str(); }

  VitrineMethodInfo infoOf(const Method& method) VM_REQUIRES(lock_) {
    const SymbolRef& file = method.declaration().version().sourceFile();
    return {keep(method.holder->externalName()), keep(method.name->text()), keep(method.descriptor->text()),
            keep(file != nullptr ? file->text() : ""), method.lineNumber(0)};
  }

  port::Mutex lock_{port::LockRank::AgentDictionary};
  std::map<const Method*, const Class*> loaded_ VM_GUARDED_BY(lock_);  // keyed by the class's first method
  std::map<const Method*, VitrineMethodInfo> described_ VM_GUARDED_BY(lock_);
  std::set<std::string> texts_ VM_GUARDED_BY(lock_);
};

constinit Dictionary* dictionary = nullptr;

VitrineStatus describeMethod(const VitrineVm* /*vm*/, const VitrineMethod* method, VitrineMethodInfo* info) {
  if (info == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  std::optional<VitrineMethodInfo> found = dictionary->find(reinterpret_cast<const Method*>(method));
  if (found) *info = *found;
  return found ? VITRINE_OK : VITRINE_NOT_AVAILABLE;
}

}  // namespace

void startDictionary() {
  using hooks::Hooks;
  dictionary = new Dictionary;
  Hooks::on<hooks::ClassLoaded>([](const auto& event) { dictionary->add(*event.type); }, hooks::kFirstAgent)
      .keepForever();
  Hooks::on<ClassRedefined>([](const auto& event) { dictionary->addNewMethodsOf(*event.type); }, hooks::kFirstAgent)
      .keepForever();
  Hooks::on<hooks::ClassUnloaded>([](const auto& event) { dictionary->retire(*event.type); }, hooks::kFirstAgent)
      .keepForever();
}

void addDictionaryFunctions(VitrineVm& table) {
  table.describeMethod = describeMethod;
  table.className = [](const VitrineVm*, const VitrineClass* type) {
    return type == nullptr ? "?" : dictionary->nameOf(*reinterpret_cast<const Class*>(type));
  };
}

}  // namespace vm::agent
