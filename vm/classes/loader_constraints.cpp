// For each name there are disjoint sets of loaders that must agree on it.
#include "vm/classes/loader_constraints.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "vm/classes/class.h"

namespace vm {
namespace {

struct Agreement {
  Class* type;  // once one of the loaders knows the name
  std::unordered_set<const Loader*> loaders;
};

using ConstraintTable = std::unordered_map<KeptSymbol, std::vector<Agreement>, SymbolHash, std::equal_to<>>;

constinit port::Mutex constraintsLock{"loader constraints"};

ConstraintTable& constraintsByName() {
  static auto* table = new ConstraintTable;
  return *table;
}

size_t agreementOf(std::vector<Agreement>& agreements, Loader& loader, const SymbolRef& name) {
  for (size_t i = 0; i < agreements.size(); ++i) {
    if (agreements[i].loaders.contains(&loader)) return i;
  }
  agreements.push_back({loader.classes.find(name), {&loader}});
  return agreements.size() - 1;
}

bool constrain(const SymbolRef& name, Loader& first, Loader& second) {
  // What a loader knows never changes, so loaders that both know the name need no record.
  Class* known = first.classes.find(name);
  if (Class* other = second.classes.find(name); known != nullptr && other != nullptr) return known == other;
  port::LockGuard guard(constraintsLock);
  std::vector<Agreement>& agreements = constraintsByName()[KeptSymbol(name->text())];
  size_t keptIndex = agreementOf(agreements, first, name);
  size_t mergedIndex = agreementOf(agreements, second, name);
  if (keptIndex == mergedIndex) return true;
  if (agreements[keptIndex].loaders.size() < agreements[mergedIndex].loaders.size()) std::swap(keptIndex, mergedIndex);
  Agreement& kept = agreements[keptIndex];
  Agreement& merged = agreements[mergedIndex];
  if (kept.type != nullptr && merged.type != nullptr && kept.type != merged.type) return false;
  if (kept.type == nullptr) kept.type = merged.type;
  kept.loaders.merge(merged.loaders);
  agreements.erase(agreements.begin() + static_cast<ptrdiff_t>(mergedIndex));
  return true;
}

// Whether `loader` may come to know `type` by its name; if so, those constrained with it now must too.
bool satisfyConstraints(Loader& loader, Class& type) {
  auto found = constraintsByName().find(type.name);
  if (found == constraintsByName().end()) return true;
  for (Agreement& agreement : found->second) {
    if (!agreement.loaders.contains(&loader)) continue;
    if (agreement.type == nullptr) agreement.type = &type;
    return agreement.type == &type;
  }
  return true;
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
  auto found = constraintsByName().find(name);
  if (found == constraintsByName().end()) return nullptr;
  for (const Agreement& agreement : found->second) {
    if (agreement.loaders.contains(&loader)) return agreement.type;
  }
  return nullptr;
}

Class* enterInTable(Loader& loader, Class& type) {
  port::LockGuard tableGuard(loader.lock);
  if (Class* earlier = loader.classes.find(type.name)) return earlier;
  // Held until the class is in the table, or a constraint made meanwhile would take the name for unknown.
  port::LockGuard guard(constraintsLock);
  if (!satisfyConstraints(loader, type)) return nullptr;
  loader.classes.set(loader.arena, type.name, &type);
  return &type;
}

void forgetUnloadedConstraints() {
  for (auto& [name, agreements] : constraintsByName()) {
    for (Agreement& agreement : agreements) {
      std::erase_if(agreement.loaders, [](const Loader* loader) { return !loader->isReached; });
      if (agreement.type != nullptr && !agreement.type->loader->isReached) agreement.type = nullptr;
    }
    std::erase_if(agreements, [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
  }
  std::erase_if(constraintsByName(), [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace vm
