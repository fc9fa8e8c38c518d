#include "vm/debugger/value_types.h"

#include <algorithm>

#include "vm/classes/loading.h"

namespace vm {
namespace {

// No class may be loaded here. If the loader has not met the described class, the name of a supertype has to do.
bool isOfDescribedType(const Class& type, std::string_view descriptor, Loader& loader) {
  if (descriptor.starts_with('['))
    return type.isArray() && isOfDescribedType(*type.component, descriptor.substr(1), loader);
  if (type.isPrimitive() || !descriptor.starts_with('L')) return type.descriptor() == descriptor;
  const KeptSymbol name(descriptor.substr(1, descriptor.size() - 2));
  if (const Class* described = findLoadedClass(loader, name)) return type.isSubtypeOf(*described);
  for (const Class* above = &type; above != nullptr; above = above->superclass) {
    if (above->name == name) return true;
  }
  return std::ranges::any_of(type.interfaceSlots(), [&](const InterfaceEntry& each) {
    return each.interface != nullptr && each.interface->name == name;
  });
}

}  // namespace

bool fitsDescriptor(const HeldValue& value, std::string_view descriptor, const Method& user) {
  const Type declared = typeOf(descriptor);
  if (value.type == Type::Int)
    return std::string_view("ZBCSI").find(static_cast<char>(declared)) != std::string_view::npos;
  if (value.type != declared) return false;
  return !value.reference || isOfDescribedType(value.reference->type(), descriptor, *user.holder->loader->host);
}

}  // namespace vm
