#include "vm/model/class.h"

#include "vm/classfile/attribute_rules.h"
#include "vm/model/class_versions.h"

namespace vm {

Class& Class::innermostElement() {
  Class* element = this;
  while (element->isArray()) element = element->component;
  return *element;
}

bool Class::isSubtypeOutsideDisplay(const Class& other) const {
  if (other.isInterface()) return findInterface(other) != nullptr;
  // Arrays are covariant (JLS 4.10.3).
  if (other.isArray()) return isArray() && component->isSubtypeOf(*other.component);
  const Class* ancestor = this;
  while (ancestor->depth > other.depth) ancestor = ancestor->superclass;
  return ancestor == &other;
}

Field* Class::declaredField(const SymbolRef& fieldName, const SymbolRef& descriptor) const {
  Field* field = fieldIndex.find(fields, fieldName, descriptor);
  return field == nullptr || field->isInjected ? nullptr : field;
}

Method* Class::declaredMethod(const SymbolRef& methodName, const SymbolRef& descriptor) const {
  // An added method may have taken the name of an earlier one, so the latest comes first.
  for (size_t i = versions == nullptr ? 0 : versions->addedMethods.size(); i-- > 0;) {
    Method* added = versions->addedMethods[i];
    if (added->name == methodName && added->descriptor == descriptor) return added;
  }
  return methodIndex.find(methods, methodName, descriptor);
}

Class& Class::newestVersion() const { return versions != nullptr ? *versions->newest : const_cast<Class&>(*this); }

// The pool's first entry follows the magic number, the two version numbers and the pool's size. The class's attributes
// end the file.
Bytes Class::classFile() const {
  constexpr size_t kHeaderBytes = 10;
  const uint8_t* end = attributes.table.get() + sizeof(uint16_t);
  attributes.forEach(pool, [&](std::string_view /*name*/, Bytes body) { end = body.data() + body.size(); });
  return {pool.entries[1].data.get() - kHeaderBytes, end};
}

Method& selectMethodByName(const Class& receiver, Method& added) {
  for (const Class* holder = &receiver; holder != added.holder; holder = holder->superclass) {
    Method* found = holder->declaredMethod(added.name, added.descriptor);
    const bool canSeeIt = !added.access.isPackagePrivate() || holder->package == added.holder->package;
    if (found != nullptr && found->isVirtual() && canSeeIt) return *found;
  }
  return added;
}

std::optional<Bytes> Class::attribute(std::string_view attributeName) const {
  std::optional<Bytes> body = attributes.find(pool, attributeName);
  return body && isCheckedAttribute(attributeName, majorVersion) ? body : std::nullopt;
}

const SymbolRef& Class::sourceFile() const {
  static constexpr SymbolRef kNone;
  std::optional<Bytes> body = attribute("SourceFile");
  return body ? pool.symbol(readU2(body->data())) : kNone;
}

std::string Class::externalName() const {
  std::string text = dotted(name->text());
  // Class.getName puts a slash before a hidden class's suffix. The internal name has a plus sign there, because a slash
  // would look like the end of a package name.
  if (const_cast<Class*>(this)->innermostElement().isHidden) text[text.rfind('+')] = '/';
  return text;
}

std::string Class::descriptor() const {
  return isPrimitive() ? std::string(1, static_cast<char>(primitiveType)) : descriptorOfClassName(name->text());
}

}  // namespace vm
