// Makes the java.lang.reflect objects for methods, constructors, fields and record components, and runs reflective
// calls. Such an object names its member by a class and a `slot`, which is the member's index among that class's
// methods or fields.
#include "vm/jdk/reflection/reflection.h"

#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/reflection/annotations.h"
#include "vm/jdk/reflection/natives.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/linking/resolution.h"
#include "vm/model/class_versions.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

constexpr auto kField = "java/lang/reflect/Field";

// The fields in which a Method, Constructor or Field object stores its class and slot.
struct MemberFields {
  KnownClass type;
  KnownField<> holder;
  KnownField<int32_t> slot;
};
constexpr MemberFields kMethodFields{known::Method::klass, known::Method::clazz, known::Method::slot};
constexpr MemberFields kConstructorFields{known::Constructor::klass, known::Constructor::clazz,
                                          known::Constructor::slot};
constexpr MemberFields kFieldFields{known::Field::klass, known::Field::clazz, known::Field::slot};

Result<Handle<Array>> holdAnnotations(Thread& thread, Class& version, Attributes attributes, AnnotationKind kind) {
  return thread.hold(TRY(annotationBytes(thread, version, attributes, kind)));
}

// The result stays loaded until the HandleScope ends, even if the class is redefined meanwhile.
const Method& holdDeclaration(Thread& thread, Method& identity) {
  const Method& declared = identity.current().declaration();
  static_cast<void>(thread.hold(declared.version().mirror()));
  return declared;
}

Result<Handle<Object>> holdType(Thread& thread, const Class& user, std::string_view descriptor) {
  return thread.hold(TRY(loadTypeFor(thread, user, descriptor))->mirror());
}

Result<Ref<Array>> parameterTypes(Thread& thread, const Method& method) {
  std::vector<Class*> types;
  for (std::string_view parameter : Parameters(method.descriptor->text())) {
    types.push_back(TRY(loadTypeFor(thread, *method.holder, parameter)));
  }
  return buildClassArray(thread, types);
}

Result<Ref<Array>> exceptionTypes(Thread& thread, const Method& method) {
  ByteReader reader(method.attributes.find(method.pool(), "Exceptions").value_or(Bytes()));
  return buildArray(thread, *coreClasses.classClass, reader.u2(), [&](size_t /*index*/) -> Result<Ref<Object>> {
    return TRY(loadClassFor(thread, *method.holder, method.pool().className(reader.u2())))->mirror();
  });
}

Result<Ref<Array>> getDeclaredFields(Thread& thread, Handle<Object> mirror, bool publicOnly) {
  Class& type = classOf(mirror);
  TRY(linkClass(thread, type));
  std::vector<Field*> fields;
  for (Field& field : type.fields) {
    if (!field.isInjected && (!publicOnly || field.access.isPublic())) fields.push_back(&field);
  }
  return buildArray(thread, *TRY(kFieldFields.type.load(thread)), fields.size(),
                    [&](size_t i) { return reflectField(thread, *fields[i]); });
}

template <bool Constructors>
Result<Ref<Array>> getDeclaredMethods(Thread& thread, Handle<Object> mirror, bool publicOnly) {
  Class& type = classOf(mirror);
  TRY(linkClass(thread, type));
  std::vector<Method*> methods;
  for (Method* method : declaredMethodsOf(type)) {
    bool isWanted = method->isConstructor() == Constructors && !method->isClassInitializer();
    if (isWanted && (!publicOnly || method->access.isPublic())) methods.push_back(method);
  }
  Class* component = TRY((Constructors ? kConstructorFields : kMethodFields).type.load(thread));
  return buildArray(thread, *component, methods.size(), [&](size_t i) { return reflectMethod(thread, *methods[i]); });
}

// Reads one record_component_info (JVMS 4.7.30), and leaves `reader` at the next.
Result<Ref<Object>> reflectComponent(Thread& thread, Class& version, ByteReader& reader) {
  Class& record = version.identity();
  const SymbolRef& name = version.pool.symbol(reader.u2());
  std::string_view descriptor = version.pool.text(reader.u2());
  Attributes attributes{reader.position()};
  for (int left = reader.u2(); left > 0; --left) {
    reader.u2();
    reader.skip(reader.u4());
  }
  Handle<Object> component = thread.hold(TRY(known::RecordComponent::klass.allocate(thread)));
  // Making a value may move the component. Passing the value as an argument ensures that the component's handle is read
  // afterwards.
  auto set = [&](KnownField<> field, Ref<Object> value) { field.set(component, value); };
  set(known::RecordComponent::clazz, record.mirror());
  set(known::RecordComponent::name, TRY(internString(thread, name->text())));
  set(known::RecordComponent::type, TRY(holdType(thread, record, descriptor)));
  set(known::RecordComponent::signature, TRY(genericSignature(thread, version.pool, attributes)));
  set(known::RecordComponent::annotations,
      TRY(annotationBytes(thread, version, attributes, AnnotationKind::Declaration)));
  set(known::RecordComponent::typeAnnotations,
      TRY(annotationBytes(thread, version, attributes, AnnotationKind::Types)));
  if (Method* accessor = record.declaredMethod(name, KeptSymbol("()" + std::string(descriptor)))) {
    set(known::RecordComponent::accessor, TRY(reflectMethod(thread, *accessor)));
  }
  return component.get();
}

Result<Ref<Array>> getRecordComponents(Thread& thread, Handle<Object> mirror) {
  if (!classOf(mirror).isRecord) return nullptr;
  Class& type = holdNewestVersion(thread, classOf(mirror));
  ByteReader reader(type.attribute("Record").value_or(Bytes()));
  Class* component = TRY(known::RecordComponent::klass.load(thread));
  return buildArray(thread, *component, reader.u2(),
                    [&](size_t /*index*/) { return reflectComponent(thread, type, reader); });
}

Result<Ref<Array>> getParameters(Thread& thread, Handle<Object> executable) {
  const Method& method = holdDeclaration(thread, methodOfReflected(executable));
  std::optional<Bytes> attribute = method.attributes.find(method.pool(), "MethodParameters");
  if (!attribute) return nullptr;
  ByteReader reader(*attribute);
  Class* component = TRY(known::Parameter::klass.load(thread));
  return buildArray(thread, *component, reader.u1(), [&](size_t index) -> Result<Ref<Object>> {
    uint16_t nameIndex = reader.u2();
    int32_t flags = reader.u2();
    if (nameIndex != 0 && method.pool().tag(nameIndex) != Tag::Utf8) {
      return raise(thread, errors::kIllegalArgument, "Wrong type at constant pool index");
    }
    Handle<Object> name = thread.hold(nameIndex == 0 ? nullptr : TRY(newString(thread, method.pool().text(nameIndex))));
    return known::Parameter::constructor.construct(thread, name, flags, executable, static_cast<int32_t>(index));
  });
}

Result<Ref<Array>> getMethodTypeAnnotations(Thread& thread, Handle<Object> reflected) {
  const Method& declared = holdDeclaration(thread, methodOfReflected(reflected));
  return annotationBytes(thread, declared.version(), declared.attributes, AnnotationKind::Types);
}

Result<Ref<Array>> getFieldTypeAnnotations(Thread& thread, Handle<Object> reflected) {
  const Field& field = fieldOfReflected(reflected);
  return annotationBytes(thread, field.holder->newestVersion(), declarationOf(field).attributes, AnnotationKind::Types);
}

std::optional<Slot> convertArgument(Ref<Object> argument, const Class& parameter) {
  if (parameter.isPrimitive()) {
    if (!argument || boxedTypeOf(argument) == Type::Reference) return std::nullopt;
    return widen(unbox(argument), boxedTypeOf(argument), parameter.primitiveType);
  }
  if (argument && !argument->type().isSubtypeOf(parameter)) return std::nullopt;
  return toSlot(argument);
}

// An exception that the method throws is wrapped in an InvocationTargetException. An exception about the arguments is
// not wrapped.
Result<Slot> callReflectively(Thread& thread, Method& method, Handle<Object> receiver, Ref<Array> types,
                              Handle<Array> arguments) {
  if (types->length != (arguments ? arguments->length : 0))
    return raise(thread, errors::kIllegalArgument, "wrong number of arguments");
  Slot slots[kMaxArgumentSlots + 1];
  Slot* next = slots;
  if (!method.access.isStatic()) *next++ = toSlot(receiver);
  for (int32_t i = 0; i < types->length; ++i) {
    const Class& parameter = classOf(types->load(i));
    std::optional<Slot> value = convertArgument(arguments->load(i), parameter);
    if (!value && !arguments->load(i)) return raise(thread, errors::kIllegalArgument);
    if (!value) return raise(thread, errors::kIllegalArgument, "argument type mismatch");
    next[0] = *value;
    next[1] = {};  // the second slot of a long or double; otherwise the next argument overwrites it
    next += slotsOf(parameter.primitiveType);
  }
  Result<Slot> result = callWithSlots(thread, method, slots);
  if (!result.failed()) return result;
  Handle<Object> cause = thread.hold(thread.takeException());
  return throwAnew(thread, TRY(known::InvocationTargetException::constructor.construct(thread, cause)));
}

Result<Ref<Object>> invokeMethod(Thread& thread, Handle<Object> reflected, Handle<Object> receiver,
                                 Handle<Array> arguments) {
  Method* method = &methodOfReflected(reflected);
  TRY(initializeClass(thread, *method->holder));
  if (!method->access.isStatic()) {
    if (!receiver) return raiseNullPointer(thread);
    if (!receiver->type().isSubtypeOf(*method->holder)) {
      return raise(thread, errors::kIllegalArgument, "object is not an instance of declaring class");
    }
    method = selectMethod(receiver->type(), *method);
  }
  Slot result = TRY(
      callReflectively(thread, *method, receiver, known::Method::parameterTypes.get(reflected).as<Array>(), arguments));
  return box(thread, method->returnType, result);
}

Result<Ref<Object>> newInstance(Thread& thread, Handle<Object> reflected, Handle<Array> arguments) {
  Method& constructor = methodOfReflected(reflected);
  Handle<Object> object = thread.hold(reportMadeByNative(thread, TRY(instantiate(thread, *constructor.holder))));
  TRY(callReflectively(thread, constructor, object, known::Constructor::parameterTypes.get(reflected).as<Array>(),
                       arguments));
  return object.get();
}

}  // namespace

Method& methodOfReflected(Ref<Object> methodOrConstructor) {
  const MemberFields& fields =
      known::Method::klass.is(methodOrConstructor->type()) ? kMethodFields : kConstructorFields;
  return methodInSlot(classOf(fields.holder.get(methodOrConstructor)), fields.slot.get(methodOrConstructor));
}

Field& fieldOfReflected(Ref<Object> field) {
  return classOf(kFieldFields.holder.get(field)).fields[kFieldFields.slot.get(field)];
}

Class& holdNewestVersion(Thread& thread, const Class& type) {
  static_cast<void>(thread.hold(type.newestVersion().mirror()));
  return type.newestVersion();
}

Result<Ref<Object>> reflectMethod(Thread& thread, Method& identity) {
  HandleScope scope(thread);
  const Method& method = holdDeclaration(thread, identity);
  auto annotationsOf = [&](AnnotationKind kind) {
    return holdAnnotations(thread, method.version(), method.attributes, kind);
  };
  Class& holder = *method.holder;
  Handle<Object> mirror = scope.hold(holder.mirror());
  Handle<Array> parameters = scope.hold(TRY(parameterTypes(thread, method)));
  Handle<Array> exceptions = scope.hold(TRY(exceptionTypes(thread, method)));
  Handle<Object> signature = scope.hold(TRY(genericSignature(thread, method.pool(), method.attributes)));
  Handle<Array> annotations = TRY(annotationsOf(AnnotationKind::Declaration));
  Handle<Array> parameterAnnotations = TRY(annotationsOf(AnnotationKind::Parameters));
  int32_t modifiers = method.access.bits;
  auto slot = static_cast<int32_t>(slotOfMethod(identity));
  if (method.isConstructor()) {
    return known::Constructor::constructor.construct(thread, mirror, parameters, exceptions, modifiers, slot, signature,
                                                     annotations, parameterAnnotations);
  }
  Handle<Object> name = scope.hold(TRY(internString(thread, method.name->text())));
  Handle<Object> result = TRY(holdType(thread, holder, returnDescriptor(method.descriptor->text())));
  Handle<Array> defaultValue = TRY(annotationsOf(AnnotationKind::Default));
  return known::Method::constructor.construct(thread, mirror, name, parameters, result, exceptions, modifiers, slot,
                                              signature, annotations, parameterAnnotations, defaultValue);
}

Result<Ref<Object>> reflectField(Thread& thread, Field& field) {
  HandleScope scope(thread);
  Class& holder = *field.holder;
  Handle<Object> mirror = scope.hold(holder.mirror());
  Handle<Object> name = scope.hold(TRY(internString(thread, field.name->text())));
  Handle<Object> type = TRY(holdType(thread, holder, field.descriptor->text()));
  Class& version = holdNewestVersion(thread, holder);
  const Attributes attributes = declarationOf(field).attributes;
  Handle<Object> signature = scope.hold(TRY(genericSignature(thread, version.pool, attributes)));
  Handle<Array> annotations = TRY(holdAnnotations(thread, version, attributes, AnnotationKind::Declaration));
  return known::Field::constructor.construct(
      thread, mirror, name, type, int32_t{field.access.bits}, field.isTrustedFinal(),
      static_cast<int32_t>(&field - holder.fields.data()), signature, annotations);
}

bool isReflectionFrame(const Method& method) {
  const Class& holder = *method.holder;
  if (method.isCompiledLambdaForm) return true;
  if (known::Method::klass.is(holder)) return known::Method::invoke.is(method);
  return holder.depth >= 2 && known::MethodAccessorImpl::klass.ifLoaded() != nullptr &&
         holder.isSubtypeOf(*known::MethodAccessorImpl::klass.ifLoaded());
}

Result<Ref<Object>> genericSignature(Thread& thread, const ConstantPool& pool, Attributes attributes) {
  uint16_t index = ByteReader(attributes.find(pool, "Signature").value_or(Bytes())).u2();
  return pool.tag(index) == Tag::Utf8 ? TRY(newString(thread, pool.text(index))) : nullptr;
}

std::optional<Slot> widen(Slot value, Type from, Type to) {
  if (from == to) return value;
  // A type widens to every type after it in this list. A char widens to the same types as a short, and nothing widens
  // to a char.
  constexpr std::string_view kRisingWidth = "BSIJFD";
  size_t fromRank = kRisingWidth.find(static_cast<char>(from == Type::Char ? Type::Short : from));
  size_t toRank = kRisingWidth.find(static_cast<char>(to));
  if (toRank == kRisingWidth.npos || fromRank >= toRank) return std::nullopt;
  if (from == Type::Float) return Slot::of(static_cast<double>(value.as<float>()));
  int64_t integer = from == Type::Long ? value.as<int64_t>() : value.as<int32_t>();
  if (to == Type::Float) return Slot::of(static_cast<float>(integer));
  return to == Type::Double ? Slot::of(static_cast<double>(integer)) : Slot::of(integer);
}

void bindReflectionNatives(NativeTable& natives) {
  natives.bind<getDeclaredFields>("java/lang/Class", "getDeclaredFields0");
  natives.bind<getDeclaredMethods<false>>("java/lang/Class", "getDeclaredMethods0");
  natives.bind<getDeclaredMethods<true>>("java/lang/Class", "getDeclaredConstructors0");
  natives.bind<getRecordComponents>("java/lang/Class", "getRecordComponents0");
  natives.bind<getParameters>("java/lang/reflect/Executable", "getParameters0");
  natives.bind<getMethodTypeAnnotations>("java/lang/reflect/Executable", "getTypeAnnotationBytes0");
  natives.bind<getFieldTypeAnnotations>(kField, "getTypeAnnotationBytes0");
  natives.bind<invokeMethod>("jdk/internal/reflect/NativeMethodAccessorImpl", "invoke0", kUntil21);
  natives.bind<invokeMethod>("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", "invoke0", kSince21);
  natives.bind<newInstance>("jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0", kUntil21);
  natives.bind<newInstance>("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", "newInstance0",
                            kSince21);
}

}  // namespace vm
