// The functions that list classes, and describe classes, fields and objects.
#include "gc/heap.h"
#include "vm/jvmti/attributes.h"
#include "vm/jvmti/entry.h"
#include "vm/model/class_versions.h"
#include "vm/model/core_classes.h"
#include "vm/model/inner_classes.h"
#include "vm/runtime/mirrors.h"

namespace vm::jvmti {
namespace {

bool hasClassFile(const Class& type) { return !type.isArray() && !type.isPrimitive(); }

jvmtiError checkPrepared(const Class& type) {
  return hasClassFile(type) && acquire(type.state) == ClassState::Loaded ? JVMTI_ERROR_CLASS_NOT_PREPARED
                                                                         : JVMTI_ERROR_NONE;
}

// A loader's list also has the classes that are still being defined, or have lost a race to be defined.
bool isFindable(Class& type) {
  const Class& element = type.innermostElement();
  if (element.isPrimitive()) return type.isArray();
  return element.isHidden || element.loader->classes.find(element.name) == &element;
}

jvmtiError getLoadedClasses(Call& call, jint& count, jclass*& classes) {
  std::vector<const Class*> found;
  forEachClass([&](Class& type) {
    if (isFindable(type)) found.push_back(&type);
  });
  call.giveLocals(count, classes, found);
  return JVMTI_ERROR_NONE;
}

// The classes that the loader has initiated, with the array types that it could name.
jvmtiError getLoaderClasses(Call& call, ObjectOrNull loader, jint& count, jclass*& classes) {
  if (loader && !known::ClassLoader::klass.isInstance(loader)) return JVMTI_ERROR_INVALID_OBJECT;
  std::vector<const Class*> found;
  auto addWithArrays = [&](const Class* type) {
    for (; type != nullptr; type = acquire(type->arrayType)) found.push_back(type);
  };
  loaderOf(loader).classes.forEach([&](const SymbolRef& /*name*/, const Class& type) { addWithArrays(&type); });
  for (const Type element : kPrimitiveTypes) addWithArrays(primitiveClass(element).arrayType);
  call.giveLocals(count, classes, found);
  return JVMTI_ERROR_NONE;
}

jvmtiError getSignature(Call& /*call*/, Class& type, char** signature, char** generic) {
  std::string text = type.descriptor();
  if (type.innermostElement().isHidden) text[text.rfind('+')] = '.';
  giveSignatures(text, type.newestVersion().attributes, type.newestVersion(), signature, generic);
  return JVMTI_ERROR_NONE;
}

jvmtiError getStatus(Call& /*call*/, Class& type, jint& status) {
  const ClassState state = acquire(type.state);
  if (!hasClassFile(type)) {
    status = type.isArray() ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
  } else {
    status = (state != ClassState::Loaded ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
             (state == ClassState::Initialized ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
             (state == ClassState::Failed ? JVMTI_CLASS_STATUS_ERROR : 0);
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError getSourceFileName(Call& /*call*/, Class& type, char*& name) {
  const SymbolRef& file = type.newestVersion().sourceFile();
  if (file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  name = copyString(file->text());
  return JVMTI_ERROR_NONE;
}

jvmtiError getDebugExtension(Call& /*call*/, Class& type, char*& text) {
  const std::optional<Bytes> body = type.newestVersion().attribute("SourceDebugExtension");
  if (!body) return JVMTI_ERROR_ABSENT_INFORMATION;
  text = copyString({reinterpret_cast<const char*>(body->data()), body->size()});
  return JVMTI_ERROR_NONE;
}

// Unlike Class.getModifiers, this keeps ACC_SUPER.
jvmtiError getModifiers(Call& /*call*/, Class& type, jint& modifiers) {
  modifiers = modifiersOf(type) | (hasClassFile(type) ? type.access.bits & AccessFlags::kSuper : 0);
  return JVMTI_ERROR_NONE;
}

jvmtiError getMethods(Call& /*call*/, Class& type, jint& count, jmethodID*& methods) {
  JVMTI_TRY(checkPrepared(type));
  std::vector<jmethodID> ids;
  for (const Method* method : declaredMethodsOf(type)) ids.push_back(idOf(*method));
  giveArray(count, methods, ids);
  return JVMTI_ERROR_NONE;
}

jvmtiError getFields(Call& /*call*/, Class& type, jint& count, jfieldID*& fields) {
  JVMTI_TRY(checkPrepared(type));
  std::vector<jfieldID> ids;
  for (const Field& field : type.fields) {
    if (!field.isInjected) ids.push_back(idOf(field));
  }
  giveArray(count, fields, ids);
  return JVMTI_ERROR_NONE;
}

jvmtiError getInterfaces(Call& call, Class& type, jint& count, jclass*& interfaces) {
  JVMTI_TRY(checkPrepared(type));
  call.giveLocals(count, interfaces, hasClassFile(type) ? type.directInterfaces : std::span<Class*>());
  return JVMTI_ERROR_NONE;
}

jvmtiError getVersionNumbers(Call& /*call*/, Class& type, jint& minor, jint& major) {
  if (!hasClassFile(type)) return JVMTI_ERROR_ABSENT_INFORMATION;
  minor = type.newestVersion().minorVersion;
  major = type.newestVersion().majorVersion;
  return JVMTI_ERROR_NONE;
}

size_t operandBytesOf(const ConstantPool& pool, size_t index) {
  switch (pool.tag(index)) {
    case Tag::Utf8:
      return 2 + pool.text(index).size();
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType:
      return 2;
    case Tag::MethodHandle:
      return 3;
    case Tag::Long:
    case Tag::Double:
      return 8;
    default:
      return 4;
  }
}

// The pool is still in place in the class file, so the result is the bytes from its first entry to the end of its last.
jvmtiError getConstantPool(Call& /*call*/, Class& type, jint& entryCount, jint& byteCount, unsigned char*& bytes) {
  if (!hasClassFile(type)) return JVMTI_ERROR_ABSENT_INFORMATION;
  const ConstantPool& pool = type.newestVersion().pool;
  size_t last = pool.entries.size() - 1;
  if (pool.tag(last) == Tag::Invalid) --last;
  entryCount = static_cast<jint>(pool.entries.size());
  giveArray(byteCount, bytes, Bytes(pool.entries[1].data.get(), pool.operands(last) + operandBytesOf(pool, last)));
  return JVMTI_ERROR_NONE;
}

jvmtiError isInterface(Call& /*call*/, Class& type, jboolean& result) {
  result = type.isInterface();
  return JVMTI_ERROR_NONE;
}

jvmtiError isArray(Call& /*call*/, Class& type, jboolean& result) {
  result = type.isArray();
  return JVMTI_ERROR_NONE;
}

jvmtiError getLoader(Call& call, Class& type, jobject& loader) {
  call.giveLocal(loader, type.loader->object());
  return JVMTI_ERROR_NONE;
}

jvmtiError getFieldName(Call& /*call*/, Class& type, Field& field, char** name, char** signature, char** generic) {
  JVMTI_TRY(checkFieldOf(type, field));
  if (name != nullptr) *name = copyString(field.name->text());
  giveSignatures(field.descriptor->text(), declarationOf(field).attributes, field.holder->newestVersion(), signature,
                 generic);
  return JVMTI_ERROR_NONE;
}

jvmtiError getFieldHolder(Call& call, Class& type, Field& field, jclass& holder) {
  JVMTI_TRY(checkFieldOf(type, field));
  call.giveLocal(holder, *field.holder);
  return JVMTI_ERROR_NONE;
}

jvmtiError getFieldModifiers(Call& /*call*/, Class& type, Field& field, jint& modifiers) {
  JVMTI_TRY(checkFieldOf(type, field));
  modifiers = field.access.bits;
  return JVMTI_ERROR_NONE;
}

jvmtiError isFieldSynthetic(Call& /*call*/, Class& type, Field& field, jboolean& result) {
  JVMTI_TRY(checkFieldOf(type, field));
  result = isSynthetic(field.access, field.attributes, field.holder->pool);
  return JVMTI_ERROR_NONE;
}

jvmtiError getObjectSize(Call& /*call*/, Handle<Object> object, jlong& bytes) {
  bytes = static_cast<jlong>(gc::objectSize(object.get().get()));
  return JVMTI_ERROR_NONE;
}

jvmtiError getHashCode(Call& /*call*/, Handle<Object> object, jint& hash) {
  hash = gc::identityHash(object.get().get());
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addClassFunctions(Registry& registry) {
  using enum Capability;
  // Methods are always kept in the order of their class file.
  for (Capability each : {GetSourceFileName, GetSourceDebugExtension, GetConstantPool, GetSyntheticAttribute,
                          MaintainOriginalMethodOrder})
    registry.offer(each);
  JVMTI_ENTRY(registry, GetLoadedClasses, getLoadedClasses, kLive);
  JVMTI_ENTRY(registry, GetClassLoaderClasses, getLoaderClasses, kLive);
  JVMTI_ENTRY(registry, GetClassSignature, getSignature, kStartOrLive);
  JVMTI_ENTRY(registry, GetClassStatus, getStatus, kStartOrLive);
  JVMTI_ENTRY(registry, GetSourceFileName, getSourceFileName, kStartOrLive, GetSourceFileName);
  JVMTI_ENTRY(registry, GetSourceDebugExtension, getDebugExtension, kStartOrLive, GetSourceDebugExtension);
  JVMTI_ENTRY(registry, GetClassModifiers, getModifiers, kStartOrLive);
  JVMTI_ENTRY(registry, GetClassMethods, getMethods, kStartOrLive);
  JVMTI_ENTRY(registry, GetClassFields, getFields, kStartOrLive);
  JVMTI_ENTRY(registry, GetImplementedInterfaces, getInterfaces, kStartOrLive);
  JVMTI_ENTRY(registry, GetClassVersionNumbers, getVersionNumbers, kStartOrLive);
  JVMTI_ENTRY(registry, GetConstantPool, getConstantPool, kStartOrLive, GetConstantPool);
  JVMTI_ENTRY(registry, IsInterface, isInterface, kStartOrLive);
  JVMTI_ENTRY(registry, IsArrayClass, isArray, kStartOrLive);
  JVMTI_ENTRY(registry, GetClassLoader, getLoader, kStartOrLive);

  JVMTI_ENTRY(registry, GetFieldName, getFieldName, kStartOrLive);
  JVMTI_ENTRY(registry, GetFieldDeclaringClass, getFieldHolder, kStartOrLive);
  JVMTI_ENTRY(registry, GetFieldModifiers, getFieldModifiers, kStartOrLive);
  JVMTI_ENTRY(registry, IsFieldSynthetic, isFieldSynthetic, kStartOrLive, GetSyntheticAttribute);

  JVMTI_ENTRY(registry, GetObjectSize, getObjectSize, kStartOrLive);
  JVMTI_ENTRY(registry, GetObjectHashCode, getHashCode, kStartOrLive);
}

}  // namespace vm::jvmti
