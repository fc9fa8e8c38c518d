#include "vm/classes/loading.h"

#include "vm/classes/boot_class_path.h"
#include "vm/classes/definition.h"
#include "vm/classes/layout.h"
#include "vm/classes/package_access.h"
#include "vm/classes/parallel_loading.h"
#include "vm/known/known.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/support/persistent.h"

namespace vm {

namespace {

// The boot loader's class files have their own arena. Its other metadata is read far more often, and so is best packed
// into few pages.
VM_PERSISTENT Arena bootClassFiles;

// Finds or loads a class. A missing class gives null with no exception pending, unless a Java loader has thrown one.
Result<Class*> search(Thread& thread, Loader& loader, const SymbolRef& name) {
  if (Class* known = findLoadedClass(loader, name)) return known;
  std::string_view text = name->text();
  if (!isValidClassName(text)) return nullptr;
  if (text[0] == '[') {
    std::string_view element = text.substr(1);
    if (typeOf(element) != Type::Reference) return &primitiveArrayClass(typeOf(element));
    Class* component = TRY(search(thread, loader, KeptSymbol(classNameOf(element))));
    return component == nullptr ? Result<Class*>(nullptr) : arrayOf(thread, *component);
  }
  if (!loader.isBoot()) return askJavaLoader(thread, *loader.host, name);
  TentativeArena arena(bootClassFiles);
  std::optional<BootClassFile> file = readBootClass(name, arena);
  if (!file) return nullptr;
  return defineFromArena(thread,
                         {.loader = &bootLoader(), .name = name, .bytes = file->bytes, .source = file->source.c_str()},
                         arena, true);
}

// Returns the array type whose display a new array of `component` extends: Object[] for String[], Object for int[].
Result<Class*> nearestArraySupertype(Thread& thread, const Class& component) {
  for (int i = Class::kDisplaySize - 1; i >= 0; --i) {
    Class* above = component.display[i];
    if (above != nullptr && above != &component) return arrayOf(thread, *above);
  }
  return coreClasses.object;
}

}  // namespace

Class* findLoadedClass(Loader& loader, const SymbolRef& name) {
  std::string_view text = name->text();
  if (!text.starts_with('[')) return loader.host->classes.find(name);
  if (!isValidFieldDescriptor(text)) return nullptr;
  size_t dimensions = text.find_first_not_of('[');
  std::string_view element = text.substr(dimensions);
  Class* type = element[0] == 'L' ? loader.host->classes.find(KeptSymbol(classNameOf(element)))
                                  : &primitiveClass(typeOf(element));
  for (; type != nullptr && dimensions > 0; --dimensions) type = acquire(type->arrayType);
  return type;
}

Result<Class*> findBootClass(Thread& thread, const SymbolRef& name) { return search(thread, bootLoader(), name); }

Result<Class*> findClass(Thread& thread, Loader& loader, const SymbolRef& name) {
  if (Class* found = TRY(search(thread, loader, name))) return found;
  return raiseMessage(thread, errors::kClassNotFound, name->text());
}

Result<Class*> loadClass(Thread& thread, Loader& loader, const SymbolRef& name) {
  Result<Class*> found = search(thread, loader, name);
  if (found.value() != nullptr) return found;
  if (found.failed() && !pendingIs(thread, errors::kClassNotFound)) return Thrown{};
  return raiseWithCause(thread, errors::kNoClassDefFound, name->text());
}

Result<Class*> loadClassFor(Thread& thread, const Class& user, const SymbolRef& name) {
  Class* found = TRY(loadClass(thread, *user.loader, name));
  TRY(giveClass(thread, user, *found));
  return found;
}

Result<Class*> loadTypeFor(Thread& thread, const Class& user, std::string_view descriptor) {
  if (typeOf(descriptor) != Type::Reference) return &primitiveClass(typeOf(descriptor));
  return loadClassFor(thread, user, KeptSymbol(classNameOf(descriptor)));
}

Result<Class*> arrayOf(Thread& thread, Class& component) {
  if (Class* known = acquire(component.arrayType)) return known;
  if (component.primitiveType == Type::Void) return raise(thread, errors::kIllegalArgument);
  if (component.name->text().find_first_not_of('[') >= kMaxArrayDimensions) {
    return raise(thread, errors::kIllegalArgument, "an array type has at most {} dimensions", kMaxArrayDimensions);
  }
  Class& type = layOutArray(component, *TRY(nearestArraySupertype(thread, component)));
  TRY(createMirror(thread, type, nullptr, nullptr));
  port::LockGuard guard(type.loader->lock);
  // Threads may race to make the array class. The first wins, and the others' copies are never used.
  if (component.arrayType == nullptr) {
    addToLoader(type);
    publish(component.arrayType, &type);
  }
  return component.arrayType.get();
}

Result<Ref<Array>> newObjectArray(Thread& thread, Class& component, int32_t length) {
  return newArray(thread, *TRY(arrayOf(thread, component)), length);
}

Result<> loadCoreClasses(Thread& thread) {
  auto load = [&](KnownClass known) {
    Class* type = findBootClass(thread, intern(known.name())).value();
    if (type == nullptr) port::exhausted("the JDK has no usable class {}", dotted(known.name()));
    return type;
  };
  coreClasses.object = load(known::Object::klass);
  coreClasses.objectConstructor = &known::Object::constructor.in(*coreClasses.object);
  coreClasses.cloneable = load(known::Cloneable::klass);
  coreClasses.serializable = load(known::Serializable::klass);
  load(known::ClassLoader::klass);
  for (Type type : kPrimitiveTypes) {
    Class& primitive = *(coreClasses.primitive(type) = &layOutPrimitive(type));
    port::LockGuard guard(primitive.loader->lock);
    addToLoader(primitive);
  }
  // Every mirror is an instance of java.lang.Class, so the classes loaded so far get their mirrors only now.
  coreClasses.classClass = load(known::Class::klass);
  for (Class* type = bootLoader().firstDefined; type != nullptr; type = type->nextInLoader) {
    TRY(createMirror(thread, *type, nullptr, nullptr));
  }
  for (Type type : kPrimitiveTypes) {
    if (type != Type::Void) TRY(arrayOf(thread, primitiveClass(type)));
  }
  coreClasses.byteArray = &primitiveArrayClass(Type::Byte);
  coreClasses.objectArray = TRY(arrayOf(thread, *coreClasses.object));
  coreClasses.string = load(known::String::klass);
  coreClasses.throwable = load(known::Throwable::klass);
  // The collector needs the offsets of the fields of SoftReference and Reference.
  load(known::SoftReference::klass);
  return {};
}

}  // namespace vm
