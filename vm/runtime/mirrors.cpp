#include "vm/runtime/mirrors.h"

#include "vm/known/known.h"
#include "vm/model/core_classes.h"
#include "vm/model/inner_classes.h"
#include "vm/model/loader.h"
#include "vm/model/typed_values.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/modules.h"

namespace vm {
namespace {

struct BoxClass {
  Type type;
  KnownClass known;
  UntypedKnownField value;
};

constexpr BoxClass kBoxClasses[] = {
    {Type::Int, known::Integer::klass, known::Integer::value},
    {Type::Long, known::Long::klass, known::Long::value},
    {Type::Boolean, known::Boolean::klass, known::Boolean::value},
    {Type::Double, known::Double::klass, known::Double::value},
    {Type::Float, known::Float::klass, known::Float::value},
    {Type::Char, known::Character::klass, known::Character::value},
    {Type::Byte, known::Byte::klass, known::Byte::value},
    {Type::Short, known::Short::klass, known::Short::value},
};

const BoxClass* boxClassOf(const Class& type) {
  for (const BoxClass& candidate : kBoxClasses) {
    if (candidate.known.is(type)) return &candidate;
  }
  return nullptr;
}

}  // namespace

Loader& loaderOf(Ref<Object> classLoader) {
  if (!classLoader) return bootLoader();
  if (Loader* known = known::ClassLoader::vmLoader.get(classLoader)) return *known;
  return makeLoaderOnce(classLoader, classLoader->at<Loader*>(known::ClassLoader::vmLoader.offset()));
}

Result<> createMirror(Thread& thread, Class& type, Handle<Object> protectionDomain, Handle<Object> classData) {
  Class& classClass = *coreClasses.classClass;
  Ref<Object> object = TRY(newTenuredObject(thread, classClass, classClass.instanceSize + type.staticBytes));
  object->at<gc::Tail>(classClass.instanceSize - sizeof(gc::Tail)) = {type.staticReferenceCount, type.staticBytes};
  // Layout gave each static field an offset within the tail. From here on it is an offset within the mirror.
  for (Field& field : type.fields) {
    if (field.access.isStatic()) field.offset += classClass.instanceSize;
  }
  known::Class::vmType.set(object, &type);
  known::Class::module.set(object, moduleObjectOf(type));
  protectionDomainField().set(object, protectionDomain);
  if (known::Class::modifiers.exists()) known::Class::modifiers.set(object, modifiersOf(type));
  if (known::Class::primitive.exists()) known::Class::primitive.set(object, type.isPrimitive());
  known::Class::classLoader.set(object, type.loader->object());
  known::Class::classData.set(object, classData);
  if (type.isArray()) known::Class::componentType.set(object, type.component->mirror());
  type.loader->setRoot(*type.mirrorRoot, object);
  return {};
}

Result<Ref<Object>> box(Thread& thread, Type type, Slot value) {
  for (const BoxClass& candidate : kBoxClasses) {
    if (candidate.type != type) continue;
    Ref<Object> boxed = TRY(candidate.known.allocate(thread));
    storeValue(boxed, candidate.value.offset(), type, value);
    return boxed;
  }
  return Ref<Object>(type == Type::Void ? nullptr : value.object());
}

Type boxedTypeOf(Ref<Object> object) {
  const BoxClass* found = object ? boxClassOf(object->type()) : nullptr;
  return found == nullptr ? Type::Reference : found->type;
}

Slot unbox(Ref<Object> boxed) {
  const BoxClass& found = *boxClassOf(boxed->type());
  return loadValue(boxed, found.value.offset(), found.type);
}

}  // namespace vm
