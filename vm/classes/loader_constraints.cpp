// For each class name, the loaders fall into disjoint sets whose members must agree on what the name means. The sets
// are kept as a union-find forest. An Agreement is a node of that forest, and the root holds the class of its set.
#include "vm/classes/loader_constraints.h"

#include <memory>
#include <unordered_map>

#include "vm/model/class.h"

namespace vm {
namespace {

struct Agreement {
  Class* type = nullptr;  // null until one of the loaders has loaded the name
  size_t weight = 1;      // for union by size, which keeps the trees shallow
  std::shared_ptr<Agreement> mergedInto;
};

using AgreementsByLoader = std::unordered_map<const Loader*, std::shared_ptr<Agreement>>;
using ConstraintTable = std::unordered_map<KeptSymbol, AgreementsByLoader, SymbolHash, std::equal_to<>>;

constinit port::Mutex constraintsLock{port::LockRank::LoaderConstraints};

ConstraintTable& constraintsByName() VM_REQUIRES(constraintsLock) {
  static auto* table = new ConstraintTable;
  return *table;
}

// The "find" operation. It also points the loader's entry straight at the root, to shorten later searches.
const std::shared_ptr<Agreement>& rootOf(std::shared_ptr<Agreement>& entry) {
  while (entry->mergedInto != nullptr) entry = std::shared_ptr(entry->mergedInto);
  return entry;
}

std::shared_ptr<Agreement> agreementOf(AgreementsByLoader& agreements, Loader& loader, const SymbolRef& name) {
  std::shared_ptr<Agreement>& entry = agreements[&loader];
  if (entry == nullptr) entry = std::make_shared<Agreement>(Agreement{.type = loader.classes.find(name)});
  return rootOf(entry);
}

// Returns null if no constraint on this name involves the loader.
Agreement* findAgreement(const Loader& loader, const SymbolRef& name) VM_REQUIRES(constraintsLock) {
  auto agreements = constraintsByName().find(name);
  if (agreements == constraintsByName().end()) return nullptr;
  auto entry = agreements->second.find(&loader);
  return entry == agreements->second.end() ? nullptr : rootOf(entry->second).get();
}

// The "union" operation. Returns false if the two sets already mean different classes by the name.
bool constrain(const SymbolRef& name, Loader& first, Loader& second) {
  // An entry in a loader's table never changes, so if both loaders have the name, no constraint needs to be recorded.
  Class* known = first.classes.find(name);
  if (Class* other = second.classes.find(name); known != nullptr && other != nullptr) return known == other;
  port::LockGuard guard(constraintsLock);
  AgreementsByLoader& agreements = constraintsByName()[KeptSymbol(name->text())];
  std::shared_ptr<Agreement> kept = agreementOf(agreements, first, name);
  std::shared_ptr<Agreement> merged = agreementOf(agreements, second, name);
  if (kept == merged) return true;
  if (kept->type != nullptr && merged->type != nullptr && kept->type != merged->type) return false;
  if (kept->weight < merged->weight) std::swap(kept, merged);
  if (kept->type == nullptr) kept->type = merged->type;
  kept->weight += merged->weight;
  merged->mergedInto = kept;
  return true;
}

// Whether the constraints let `loader` use `type` for its name. If so, `type` becomes the class of the loader's whole
// set.
bool satisfyConstraints(Loader& loader, Class& type) VM_REQUIRES(constraintsLock) {
  Agreement* agreement = findAgreement(loader, type.name);
  if (agreement == nullptr) return true;
  if (agreement->type == nullptr) agreement->type = &type;
  return agreement->type == &type;
}

}  // namespace

KeptSymbol constrainLoaders(std::string_view descriptor, Loader& first, Loader& second) {
  if (first.host == second.host) return {};
  for (size_t start = descriptor.find('L'); start != std::string_view::npos; start = descriptor.find('L', start)) {
    size_t end = descriptor.find(';', start);
    std::string_view text = descriptor.substr(start + 1, end - start - 1);
    start = end;
    // Only the boot and platform loaders can define classes in java.*, so each such name has only one class.
    if (text.starts_with("java/")) continue;
    if (KeptSymbol name(text); !constrain(name, *first.host, *second.host)) return name;
  }
  return {};
}

Class* boundClass(const Loader& loader, const SymbolRef& name) {
  port::LockGuard guard(constraintsLock);
  const Agreement* agreement = findAgreement(loader, name);
  return agreement == nullptr ? nullptr : agreement->type;
}

Class* enterInTable(Loader& loader, Class& type) {
  port::LockGuard tableGuard(loader.lock);
  if (Class* earlier = loader.classes.find(type.name)) return earlier;
  // Hold this lock until the class is in the table. Otherwise a constraint made in between would miss the class.
  port::LockGuard guard(constraintsLock);
  if (!satisfyConstraints(loader, type)) return nullptr;
  loader.classes.set(loader.lock, loader.arena, type.name, &type);
  return &type;
}

void forgetUnloadedConstraints() {
  constraintsLock.assertWorldIsStopped();
  for (auto& [name, agreements] : constraintsByName()) {
    std::erase_if(agreements, [](const auto& entry) { return !entry.first->isReached; });
    for (auto& [loader, entry] : agreements) {
      Class*& type = rootOf(entry)->type;
      if (type != nullptr && !type->loader->isReached) type = nullptr;
    }
    // Every entry now points straight at its root, so a use count of 1 means a loader that is alone in its set.
    std::erase_if(agreements, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  std::erase_if(constraintsByName(), [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace vm
