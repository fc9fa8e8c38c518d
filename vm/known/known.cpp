#include "vm/known/known.h"

#include "vm/model/loader.h"
#include "vm/upcalls/class_services.h"

namespace vm {

Result<Class*> KnownClass::load(Thread& thread) {
  if (type_ == nullptr) type_ = TRY(theVm.classes->findBootClass(thread, intern(name_)));
  if (type_ == nullptr) port::exhausted("this JDK has no class {}", dotted(name_));
  return type_;
}

Result<Class*> KnownClass::initialize(Thread& thread) {
  if (!TRY(load(thread))->isInitialized()) TRY(theVm.classes->initialize(thread, *type_));
  return type_;
}

Result<Ref<Object>> KnownClass::allocate(Thread& thread) {
  return theVm.classes->newInstance(thread, *TRY(initialize(thread)));
}

Class* KnownClass::ifLoaded() {
  if (type_ != nullptr) return type_;
  Class* found = bootLoader().classes.find(intern(name_));
  if (found != nullptr) type_ = found;
  return found;
}

bool KnownClass::isInstance(Ref<Object> object) {
  return object && ifLoaded() != nullptr && object->type().isSubtypeOf(*type_);
}

uint32_t findFieldOffset(const char* className, const char* fieldName) {
  Class* type = bootLoader().classes.find(intern(className));
  if (type == nullptr) port::fatal("field {}.{} is needed before its class is loaded", dotted(className), fieldName);
  for (const Field& field : type->fields) {
    if (field.name->is(fieldName)) return field.offset;
  }
  port::exhausted("this JDK has no field {}.{}", dotted(className), fieldName);
}

Result<Method*> KnownMethod::resolve(Thread& thread) {
  Class& holder = *TRY(holder_.initialize(thread));
  if (method_ == nullptr) method_ = holder.declaredMethod(intern(name_), intern(descriptor_));
  if (method_ == nullptr) port::exhausted("this JDK has no method {}.{}{}", holder.externalName(), name_, descriptor_);
  return method_;
}

}  // namespace vm
