#include "vm/classes/link_messages.h"

#include <fmt/core.h>

#include "vm/known/known.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"

namespace vm {
namespace {

const char* kindOf(const Class& type) {
  return type.isInterface() ? "interface" : type.access.isAbstract() ? "abstract class" : "class";
}

std::string loaderNameOf(const Class& type) { return describeLoader(*type.loader); }

// As on HotSpot, the parent is named only for a loader that is not one of the JDK's three built-in loaders.
std::string originWithParent(const Class& type) {
  const Loader& loader = *type.loader->host;
  if (loader.isPermanent) return describeClassOrigin(type);
  return describeClassOrigin(type) + ", parent loader " +
         describeLoader(loaderOf(known::ClassLoader::parent.get(loader.object())));
}

std::string originsOf(const Class& first, const Class& second) {
  return fmt::format("({}; {})", originWithParent(first), originWithParent(second));
}

const char* modifierOf(const Method& method) { return method.access.isAbstract() ? "abstract " : ""; }

}  // namespace

std::string violatedByUse(const Class& user, const Class& named, const Method& method, const SymbolRef& disputed) {
  const Class& holder = *method.holder;
  std::string_view descriptor = method.descriptor->text();
  return fmt::format(
      "loader constraint violation: when resolving {}method '{} {}.{}({})' the class loader {} of the current class, "
      "{}, and the class loader {} for the method's defining class, {}, have different Class objects for the type {} "
      "used in the signature {}",
      named.isInterface() ? "interface " : "", sourceTypeName(returnDescriptor(descriptor)), named.externalName(),
      method.name->text(), sourceParameterList(descriptor), loaderNameOf(user), user.name->text(), loaderNameOf(holder),
      holder.name->text(), disputed->text(), originsOf(user, holder));
}

std::string violatedByUse(const Class& user, const Class& /*named*/, const Field& field, const SymbolRef& disputed) {
  const Class& holder = *field.holder;
  return fmt::format(
      "loader constraint violation: when resolving field \"{0}\" of type {1}, the class loader {2} of the current "
      "class, {3}, and the class loader {4} for the field's defining {5}, {6}, have different Class objects for type "
      "{1} {7}",
      field.name->text(), dotted(disputed->text()), loaderNameOf(user), user.externalName(), loaderNameOf(holder),
      kindOf(holder), holder.externalName(), originsOf(user, holder));
}

std::string violatedByOverride(const Class& type, const Method& selected, const Method& declared,
                               const SymbolRef& disputed) {
  const Class& below = *selected.holder;
  const Class& above = *declared.holder;
  std::string conflict =
      fmt::format("have different Class objects for the type {} used in the signature", dotted(disputed->text()));
  if (above.isInterface()) {
    return fmt::format(
        "loader constraint violation in interface itable initialization for class {}: when selecting method '{}' the "
        "class loader {} for super interface {}, and the class loader {} of the selected method's {}, {} {} {}",
        type.externalName(), declared.sourceSignature(), loaderNameOf(above), above.externalName(), loaderNameOf(below),
        kindOf(below), below.externalName(), conflict, originsOf(above, below));
  }
  return fmt::format(
      "loader constraint violation for class {}: when selecting overriding method '{}' the class loader {} of the "
      "selected method's type {}, and the class loader {} for its super type {} {} {}",
      type.externalName(), selected.sourceSignature(), loaderNameOf(below), below.externalName(), loaderNameOf(above),
      above.externalName(), conflict, originsOf(below, above));
}

std::string violatedByLoading(const Loader& loader, const Class& type, const Class& bound) {
  return fmt::format(
      "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was previously "
      "loaded by {}. ({})",
      describeLoader(loader), kindOf(type), type.externalName(), kindOf(bound), loaderNameOf(bound),
      originWithParent(bound));
}

std::string duplicateDefinition(const Class& type, const Class& known) {
  return fmt::format("loader {} attempted duplicate {} definition for {}. ({})", loaderNameOf(type), kindOf(type),
                     type.externalName(), originWithParent(known));
}

std::string missingImplementation(const Class& receiver, const Method& resolved, const Method& selected) {
  std::string_view descriptor = resolved.descriptor->text();
  std::string message = fmt::format(
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{} {}({})' of {} {}.",
      receiver.externalName(), modifierOf(resolved), sourceTypeName(returnDescriptor(descriptor)),
      resolved.name->text(), sourceParameterList(descriptor), kindOf(*resolved.holder),
      resolved.holder->externalName());
  if (selected.holder == resolved.holder) return message;
  return fmt::format("{} Selected method is '{}{}'.", message, modifierOf(selected), selected.sourceSignature());
}

}  // namespace vm
