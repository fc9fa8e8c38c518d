#include "vm/model/class.h"

#include "vm/classfile/attribute_rules.h"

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
  return methodIndex.find(methods, methodName, descriptor);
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
