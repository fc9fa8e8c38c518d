#include "vm/calls/native_table.h"

#include <algorithm>
#include <vector>

#include "vm/known/tables/intrinsics.h"

namespace vm {
namespace {

// Sorted by class name. The table needs no lock, because it is filled before a second thread exists.
std::vector<NativeTable::Binding>& table() {
  static auto* bindings = new std::vector<NativeTable::Binding>;
  return *bindings;
}

auto firstAfter(std::string_view className) {
  return std::upper_bound(
      table().begin(), table().end(), className,
      [](std::string_view name, const NativeTable::Binding& binding) { return name < binding.className; });
}

constinit const NativeTable::Implementation* intrinsicLeaves[kRowCount<Intrinsic>] = {};

void implement(Method& method, const NativeTable::Implementation& implementation) {
  method.native = reinterpret_cast<void*>(implementation.function);
  method.leaf = implementation.leaf;
  method.entry = implementation.leaf != nullptr ? MethodEntry::Leaf : MethodEntry::Native;
}

void bindIn(Class& type, const NativeTable::Binding& binding) {
  for (Method& method : type.methods) {
    if (NativeTable::matches(binding, method)) implement(method, binding.implementation);
  }
}

void markIntrinsics(Class& type) {
  const std::span<const IntrinsicRow> rows = intrinsicsOf(type.name->text());
  if (rows.empty()) return;
  for (Method& method : type.methods) {
    method.intrinsic = findIntrinsic(rows, method.name->text(), method.descriptor->text());
    if (const auto* leaf = NativeTable::leafOf(method.intrinsic)) implement(method, *leaf);
  }
}

}  // namespace

bool NativeTable::Implementation::fits(std::string_view descriptor, bool isStatic) const {
  std::string wanted = isStatic ? "" : "L";
  for (std::string_view parameter : Parameters(descriptor)) wanted += static_cast<char>(typeOf(parameter));
  return wanted + static_cast<char>(typeOf(returnDescriptor(descriptor))) == letters;
}

void NativeTable::attach(Intrinsic intrinsic, const Implementation& leaf) {
  intrinsicLeaves[static_cast<size_t>(intrinsic)] = &leaf;
}

const NativeTable::Implementation* NativeTable::leafOf(Intrinsic intrinsic) {
  return intrinsicLeaves[static_cast<size_t>(intrinsic)];
}

void NativeTable::add(const Binding& binding, Releases releases) {
  if (!releases.hasRunning()) return;
  if (loaded_ != nullptr) return bindIn(*loaded_, binding);
  table().insert(firstAfter(binding.className), binding);
}

std::span<const NativeTable::Binding> NativeTable::bindings() { return table(); }

bool NativeTable::matches(const Binding& binding, const Method& method) {
  if (method.name->chars()[0] != binding.name[0] || !method.name->is(binding.name)) return false;
  return (method.access.isNative() || method.isConstructor()) &&
         binding.implementation.fits(method.descriptor->text(), method.access.isStatic());
}

void NativeTable::bindMethodsOf(Class& type) {
  // The class's bindings are adjacent, so walk back from the last of them.
  for (auto binding = firstAfter(type.name->text());
       binding != table().begin() && type.name->is((--binding)->className);) {
    bindIn(type, *binding);
  }
  markIntrinsics(type);
}

}  // namespace vm
