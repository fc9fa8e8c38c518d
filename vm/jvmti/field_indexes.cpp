#include "vm/jvmti/field_indexes.h"

#include <algorithm>

#include "vm/model/core_classes.h"
#include "vm/runtime/mirrors.h"

namespace vm::jvmti {
namespace {

jint countFieldsOfInterfaces(const Class& type) {
  size_t count = 0;
  for (const InterfaceEntry& entry : type.interfaceSlots()) {
    if (entry.interface != nullptr && entry.interface != &type) count += entry.interface->fields.size();
  }
  return static_cast<jint>(count);
}

FieldIndexes::OfClass numberFields(const Class& type) {
  std::vector<const Class*> lineage;
  for (const Class* each = &type; each != nullptr; each = each->superclass) lineage.push_back(each);
  std::ranges::reverse(lineage);

  FieldIndexes::OfClass result;
  jint next = countFieldsOfInterfaces(type);
  for (const Class* holder : lineage) {
    for (const Field& field : holder->fields) {
      if (field.isInjected) {
        if (field.type == Type::Reference) result.injectedReferences.push_back(field.offset);
        continue;
      }
      const IndexedField indexed{field.offset, field.type, next++};
      if (!field.access.isStatic()) {
        result.instance.push_back(indexed);
      } else if (holder == &type) {
        result.statics.push_back(indexed);
      }
    }
  }
  return result;
}

}  // namespace

const FieldIndexes::OfClass& FieldIndexes::of(const Class& type) {
  const auto found = known_.find(&type);
  return (found != known_.end() ? found : known_.emplace(&type, numberFields(type)).first)->second;
}

const Class* classMirroredBy(Ref<Object> object) {
  if (&object->type() != coreClasses.classClass) return nullptr;
  const Class& type = vm::classOf(object);
  return type.isPrimitive() ? nullptr : &type;
}

}  // namespace vm::jvmti
