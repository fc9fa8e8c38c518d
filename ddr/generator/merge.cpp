#include "ddr/generator/merge.h"

#include <fmt/core.h>

#include <algorithm>

namespace ddr {
namespace {

template <typename T>
const T* named(const std::vector<T>& items, const std::string& name) {
  auto found = std::find_if(items.begin(), items.end(), [&](const T& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

// A compiler leaves out what an object does not use, so only what both descriptions have is compared.
Problem MergedStructures::add(const Structure& structure) {
  auto [entry, isNew] = byName_.try_emplace(structure.name, structure);
  Structure& known = entry->second;
  if (isNew) return {};
  if (known.size != structure.size) return fmt::format("its size is {}, and elsewhere {}", structure.size, known.size);
  for (const Field& field : structure.fields) {
    const Field* other = named(known.fields, field.name);
    if (other != nullptr && other->offset != field.offset && named(structure.fields, field.name) == &field)
      return fmt::format("{} is at {}, and elsewhere at {}", field.name, field.offset, other->offset);
  }
  for (const Constant& constant : structure.constants) {
    const Constant* other = named(known.constants, constant.name);
    if (other == nullptr)
      known.constants.push_back(constant);
    else if (other->value != constant.value)
      return fmt::format("{} is {}, and elsewhere {}", constant.name, constant.value, other->value);
  }
  return {};
}

std::vector<Structure> MergedStructures::sorted() const {
  std::vector<Structure> all;
  for (const auto& [name, structure] : byName_) {
    std::vector<Constant>& constants = all.emplace_back(structure).constants;
    // Only the structure that holds a namespace's constants, or the build flags, has no size.
    if (structure.size != 0) continue;
    std::sort(constants.begin(), constants.end(), [](const Constant& a, const Constant& b) { return a.name < b.name; });
  }
  return all;
}

}  // namespace ddr
