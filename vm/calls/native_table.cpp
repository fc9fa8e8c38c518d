#include "vm/calls/native_table.h"

#include <algorithm>
#include <vector>

namespace vm {
namespace {

// In order of class name. Filled before any thread but the first exists.
std::vector<NativeTable::Binding>& table() {
  static auto* bindings = new std::vector<NativeTable::Binding>;
  return *bindings;
}

auto firstAfter(std::string_view className) {
  return std::upper_bound(
      table().begin(), table().end(), className,
      [](std::string_view name, const NativeTable::Binding& binding) { return name < binding.className; });
}

}  // namespace

void NativeTable::add(const Binding& binding) { table().insert(firstAfter(binding.className), binding); }

std::span<const NativeTable::Binding> NativeTable::bindings() { return table(); }

bool NativeTable::matches(const Binding& binding, const Method& method) {
  if (method.name->chars()[0] != binding.name[0] || !method.name->is(binding.name)) return false;
  if (binding.leaf == nullptr && !method.access.isNative() && !method.isConstructor()) return false;
  std::string letters = method.access.isStatic() ? "" : "L";
  for (std::string_view parameter : Parameters(method.descriptor->text()))
    letters += static_cast<char>(typeOf(parameter));
  return letters + static_cast<char>(method.returnType) == binding.letters;
}

void NativeTable::bindMethodsOf(Class& type) {
  for (auto binding = firstAfter(type.name->text());
       binding != table().begin() && type.name->is((--binding)->className);) {
    for (Method& method : type.methods) {
      if (!matches(*binding, method)) continue;
      method.native = reinterpret_cast<void*>(binding->function);
      method.leaf = binding->leaf;
      method.entry = binding->leaf != nullptr ? MethodEntry::Leaf : MethodEntry::Native;
    }
  }
}

}  // namespace vm
