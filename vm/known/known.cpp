// The lookups are cached without a lock. Threads that race find the same class or member, and so store the same value.
#include "vm/known/known.h"

#include "vm/model/loader.h"
#include "vm/upcalls/class_services.h"

namespace vm {
namespace {

template <typename Member>
bool describes(const MemberRow& row, const Member& member) {
  return member.name->is(row.name) && member.descriptor->is(row.descriptor) && row.releases.hasRunning();
}

}  // namespace

Result<Class*> KnownClass::load(Thread& thread) const {
  Class*& type = resolved();
  if (type == nullptr && rowOf(id_).releases.hasRunning())
    type = TRY(theVm.classes->findBootClass(thread, intern(name())));
  if (type == nullptr) port::exhausted("this JDK has no class {}", dotted(name()));
  return type;
}

Result<Class*> KnownClass::initialize(Thread& thread) const {
  Class* type = TRY(load(thread));
  if (!type->isInitialized()) TRY(theVm.classes->initialize(thread, *type));
  return type;
}

Result<Ref<Object>> KnownClass::allocate(Thread& thread) const {
  return theVm.classes->newInstance(thread, *TRY(initialize(thread)));
}

Class* KnownClass::ifLoaded() const {
  if (resolved() != nullptr || !rowOf(id_).releases.hasRunning()) return resolved();
  Class* found = bootLoader().classes.find(intern(name()));
  if (found != nullptr) resolved() = found;
  return found;
}

bool KnownClass::isInstance(Ref<Object> object) const {
  const Class* type = object ? ifLoaded() : nullptr;
  return type != nullptr && object->type().isSubtypeOf(*type);
}

bool KnownClass::isOfBootLoader(const Class& type) { return type.loader->isBoot(); }

const Field& UntypedKnownField::resolve() const {
  const MemberRow& row = rowOf(id_);
  const Class* type = holder().ifLoaded();
  if (type == nullptr)
    port::fatal("field {}.{} is needed before its class is loaded", dotted(holder().name()), row.name);
  for (const Field& field : type->fields) {
    if (describes(row, field)) return field;
  }
  port::exhausted("this JDK has no field {}.{}", dotted(holder().name()), row.name);
}

bool UntypedKnownField::is(const Field& field) const {
  return describes(rowOf(id_), field) && holder().is(*field.holder);
}

uint32_t UntypedKnownField::findOffset(FieldId id) { return UntypedKnownField(id).resolve().offset; }

Result<Method*> KnownMethod::resolve(Thread& thread) const {
  const Class& type = *TRY(holder().initialize(thread));
  Method*& method = methods[static_cast<size_t>(id_)];
  if (method == nullptr) method = &in(type);
  return method;
}

Method& KnownMethod::in(const Class& holder) const {
  Method* method =
      rowOf(id_).releases.hasRunning() ? holder.declaredMethod(intern(name()), intern(descriptor())) : nullptr;
  if (method == nullptr) port::exhausted("this JDK has no method {}.{}{}", holder.externalName(), name(), descriptor());
  return *method;
}

bool KnownMethod::isFullMatch(const Method& method) const {
  return describes(rowOf(id_), method) && holder().is(*method.holder);
}

}  // namespace vm
