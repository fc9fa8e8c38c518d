#include "vm/runtime/mirrors.h"

#include "vm/model/core_classes.h"
#include "vm/model/loader.h"
#include "vm/model/typed_values.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/modules.h"

namespace vm {
namespace {

constexpr InjectedField kInjectedFields[] = {
    {"java/lang/Class", "vmType", "J"},
    {"java/lang/Class", "vmProtectionDomain", "Ljava/lang/Object;"},
    {"java/lang/Class", "vmSigners", "Ljava/lang/Object;"},
    {"java/lang/Class", "vmModifiers", "I"},
    {"java/lang/ClassLoader", "vmLoader", "J"},
    {"java/lang/Module", "vmModule", "J"},
    {"java/lang/invoke/MemberName", "vmMethod", "J"},
};

constinit KnownField<Loader*> loaderField{"java/lang/ClassLoader", "vmLoader"};
constinit KnownField<> classLoaderField{"java/lang/Class", "classLoader"};
constinit KnownField<> componentTypeField{"java/lang/Class", "componentType"};
constinit KnownField<> classDataField{"java/lang/Class", "classData"};

struct BoxClass {
  constexpr BoxClass(Type type, const char* name) : type(type), name(name), known(name), value(name, "value") {}

  Type type;
  std::string_view name;
  KnownClass known;
  KnownField<int8_t> value;  // for its offset
};

constinit BoxClass boxClasses[] = {
    {Type::Int, "java/lang/Integer"},   {Type::Long, "java/lang/Long"},   {Type::Boolean, "java/lang/Boolean"},
    {Type::Double, "java/lang/Double"}, {Type::Float, "java/lang/Float"}, {Type::Char, "java/lang/Character"},
    {Type::Byte, "java/lang/Byte"},     {Type::Short, "java/lang/Short"},
};

BoxClass* boxClassOf(const Class& type) {
  for (BoxClass& candidate : boxClasses) {
    if (type.name->is(candidate.name) && type.loader->isBoot()) return &candidate;
  }
  return nullptr;
}

}  // namespace

std::span<const InjectedField> injectedFields() { return kInjectedFields; }

Loader& loaderOf(Ref<Object> classLoader) {
  if (!classLoader) return bootLoader();
  if (Loader* known = loaderField.get(classLoader)) return *known;
  return makeLoaderOnce(classLoader, classLoader->at<Loader*>(loaderField.offset()));
}

Result<> createMirror(Thread& thread, Class& type, Handle<Object> protectionDomain, Handle<Object> classData) {
  Class& classClass = *coreClasses.classClass;
  Ref<Object> object = TRY(newTenuredObject(thread, classClass, classClass.instanceSize + type.staticBytes));
  object->at<gc::Tail>(classClass.instanceSize - sizeof(gc::Tail)) = {type.staticReferenceCount, type.staticBytes};
  for (Field& field : type.fields) {
    if (field.access.isStatic()) field.offset += classClass.instanceSize;
  }
  mirror::type.set(object, &type);
  mirror::module.set(object, moduleObjectOf(type));
  mirror::protectionDomain.set(object, protectionDomain);
  classLoaderField.set(object, type.loader->object());
  classDataField.set(object, classData);
  if (type.isArray()) componentTypeField.set(object, type.component->mirror());
  type.loader->setRoot(*type.mirrorRoot, object);
  return {};
}

Result<Ref<Object>> box(Thread& thread, Type type, Slot value) {
  for (BoxClass& candidate : boxClasses) {
    if (candidate.type != type) continue;
    Ref<Object> boxed = TRY(candidate.known.allocate(thread));
    storeValue(boxed, candidate.value.offset(), type, value);
    return boxed;
  }
  return Ref<Object>(type == Type::Void ? nullptr : value.object());
}

Type boxedTypeOf(Ref<Object> object) {
  BoxClass* found = object ? boxClassOf(object->type()) : nullptr;
  return found == nullptr ? Type::Reference : found->type;
}

Slot unbox(Ref<Object> boxed) {
  BoxClass& found = *boxClassOf(boxed->type());
  return loadValue(boxed, found.value.offset(), found.type);
}

}  // namespace vm
