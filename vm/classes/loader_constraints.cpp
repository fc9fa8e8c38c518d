// For each name there are disjoint sets of loaders that must agree on it, kept as a union-find forest.
#include "vm/classes/loader_constraints.h"

#include <memory>
#include <unordered_map>

#include "vm/model/class.h"

namespace vm {
namespace {

struct Agreement {
  Class* type = nullptr;  // once one of the loaders knows the name
  size_t weight = 1;      // the lighter of two is merged into the heavier, which keeps the trees shallow
  std::shared_ptr<Agreement> mergedInto;
};

using AgreementsByLoader = std::unordered_map<const Loader*, std::shared_ptr<Agreement>>;
using ConstraintTable = std::unordered_map<KeptSymbol, AgreementsByLoader, SymbolHash, std::equal_to<>>;

constinit port::Mutex constraintsLock{port::LockRank::LoaderConstraints};

ConstraintTable& constraintsByName() VM_REQUIRES(constraintsLock) {
  static auto* table = new ConstraintTable;
  return *table;
}

// Also points the loader's entry straight at the root.
const std::shared_ptr<Agreement>& rootOf(std::shared_ptr<Agreement>& entry) {
  while (entry->mergedInto != nullptr) entry = std::shared_ptr(entry->mergedInto);
  return entry;
}

std::shared_ptr<Agreement> agreementOf(AgreementsByLoader& agreements, Loader& loader, const SymbolRef& name) {
  std::shared_ptr<Agreement>& entry = agreements[&loader];
  if (entry == nullptr) entry = std::make_shared<Agreement>(Agreement{.type = loader.classes.find(name)});
  return rootOf(entry);
}

// Null if the loader is free to choose.
Agreement* findAgreement(const Loader& loader, const SymbolRef& name) VM_REQUIRES(constraintsLock) {
  auto agreements = constraintsByName().find(name);
  if (agreements == constraintsByName().end()) return nullptr;
  auto entry = agreements->second.find(&loader);
  return entry == agreements->second.end() ? nullptr : rootOf(entry->second).get();
}

bool constrain(const SymbolRef& name, Loader& first, Loader& second) {
  // What a loader knows never changes, so loaders that both know the name need no record.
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

// Whether `loader` may come to know `type` by its name; if so, those constrained with it now must too.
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
    // Only the JDK's own loaders can define these, so each name has one class.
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
  // Held until the class is in the table, or a constraint made meanwhile would take the name for unknown.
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
    // Only entries refer to a root now, so this finds the loaders that have no other to agree with.
    std::erase_if(agreements, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  std::erase_if(constraintsByName(), [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace vm
