// The JNI functions that access fields and call Java methods.
#include <cstdarg>

#include "hooks/hooks.h"
#include "vm/classes/member_lookup.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jni/entry.h"
#include "vm/linking/initialization.h"
#include "vm/linking/resolution.h"
#include "vm/model/typed_values.h"
#include "vm/probes/probe_events.h"
#include "vm/runtime/exceptions.h"
#include "vm/stack/frame_cursor.h"

namespace vm::jni {
namespace {

template <bool IsStatic>
Result<Field*> findField(Thread& thread, Class& type, const char* name, const char* descriptor) {
  TRY(initializeClass(thread, type));
  const KeptSymbol fieldName(name);
  const KeptSymbol fieldType(descriptor);
  // Unlike field resolution (JVMS 5.4.3.2), this search continues past a static field when it wants an instance field,
  // and the reverse.
  for (Class* holder = &type; holder != nullptr; holder = holder->superclass) {
    Field* field = lookUpField(*holder, fieldName, fieldType);
    if (field != nullptr && field->access.isStatic() == IsStatic) return field;
  }
  if (IsStatic) return raiseMessage(thread, errors::kNoSuchField, name);
  return raise(thread, errors::kNoSuchField, "{}.{} {}", type.externalName(), name, descriptor);
}

template <bool IsStatic>
Result<Method*> findMethod(Thread& thread, Class& type, const char* name, const char* descriptor) {
  TRY(initializeClass(thread, type));
  const KeptSymbol symbol(name == nullptr ? "<init>" : name);
  // Constructors and class initialisers are not inherited.
  bool isInherited = !symbol->text().starts_with('<');
  Method* method = isInherited ? lookUpMethod(type, symbol, KeptSymbol(descriptor))
                               : type.declaredMethod(symbol, KeptSymbol(descriptor));
  if (method != nullptr && method->access.isStatic() == IsStatic) return method;
  if (method == nullptr) return raiseMessage(thread, errors::kNoSuchMethod, symbol->text());
  return raise(thread, errors::kNoSuchMethod, "{}{}.{}{}", IsStatic ? "static " : "", type.descriptor(), symbol->text(),
               descriptor);
}

// Reads the union's member of type T. All the members start at the same address.
template <typename T>
T narrow(jvalue value) {
  if constexpr (!std::is_void_v<T>) return *reinterpret_cast<T*>(&value);
}

// The event names the newest Java frame, so there is none in a thread that has no such frame.
[[gnu::cold]] void fireFieldUse(Thread& thread, const Field& field, jobject holder, const HeldValue& written) {
  const FrameCursor frame(thread);
  if (!frame) return;
  hooks::Hooks::fire(WatchedFieldUsed{
      {&thread, &frame.method(), frame.bci()}, &field, field.access.isStatic() ? nullptr : handleOf(holder), written});
}

// The shared body of all the Get<Type>Field and Set<Type>Field functions, and of their static forms.
struct FieldAccess {
  const char* function;
  Type type;
  bool isStatic;

  const Field& checkedField(Thread& thread, jobject object, jfieldID id) const {
    const Field& field = *reinterpret_cast<Field*>(id);
    if (isChecking) {
      checkArgument(thread, id);
      isStatic ? checkArgument(thread, static_cast<jclass>(object)) : checkArgument(thread, object);
      checkField(thread, field, type, isStatic, handleOf(object));
    }
    return field;
  }

  Ref<Object> holder(const Field& field, jobject object) const {
    return isStatic ? field.holder->mirror() : handleOf(object).get();
  }

  [[gnu::noinline]] jvalue get(JNIEnv* env, jobject object, jfieldID id) const {
    Transition transition(env, function, {});
    const Field& field = checkedField(transition.thread(), object, id);
    if (field.isReadWatched) fireFieldUse(transition.thread(), field, object, {});
    return valueOf(transition.thread(), type, loadValue(holder(field, object), field.offset, type));
  }

  [[gnu::noinline]] void set(JNIEnv* env, jobject object, jfieldID id, jvalue value) const {
    Transition transition(env, function, {});
    if (isChecking && type == Type::Reference) checkReference(transition.thread(), value.l);
    const Field& field = checkedField(transition.thread(), object, id);
    if (type == Type::Boolean) value.z &= 1;  // as putfield narrows it
    if (field.isWriteWatched) {
      fireFieldUse(transition.thread(), field, object,
                   {type, slotOf(type, value), type == Type::Reference ? handleOf(value.l) : nullptr});
    }
    storeValue(holder(field, object), field.offset, type, slotOf(type, value));
    if (field.access.isVolatile()) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }
};

// Reading a primitive is the commonest use of JNI, so it has a short path for each type.
template <typename T, bool IsStatic>
T primitiveAt(jobject object, jfieldID id) {
  const Field& field = *reinterpret_cast<Field*>(id);
  return (IsStatic ? field.holder->mirror() : handleOf(object).get())->at<T>(field.offset);
}

template <Type TheType, FunctionName Getter, FunctionName Setter, typename T, typename Holder>
void setAccessors(T (*&getter)(JNIEnv*, Holder, jfieldID), void (*&setter)(JNIEnv*, Holder, jfieldID, T)) {
  constexpr bool kIsStatic = std::is_same_v<Holder, jclass>;
  getter = [](JNIEnv* env, Holder holder, jfieldID id) {
    if constexpr (TheType != Type::Reference) {
      if (!isChecking && !reinterpret_cast<Field*>(id)->isReadWatched) [[likely]] {
        const Transition transition(env, Getter.text, {});
        return primitiveAt<T, kIsStatic>(holder, id);
      }
    }
    return narrow<T>(FieldAccess{Getter.text, TheType, kIsStatic}.get(env, holder, id));
  };
  setter = [](JNIEnv* env, Holder holder, jfieldID id, T value) {
    jvalue wide{};
    *reinterpret_cast<T*>(&wide) = value;
    FieldAccess{Setter.text, TheType, kIsStatic}.set(env, holder, id, wide);
  };
}

enum class CallKind : uint8_t { Virtual, Nonvirtual, Static, Construct };

// Reads the arguments of a call from an array of jvalues or from a va_list. In a va_list, C has promoted each float to
// a double, and each small integer to an int.
class Arguments {
 public:
  explicit Arguments(const jvalue* array) : array_(array) {}
  explicit Arguments(va_list* list) : list_(list) {}

  jvalue next(Type type) {
    if (list_ == nullptr) return *array_++;
    switch (type) {
      case Type::Float:
        return {.f = static_cast<float>(va_arg(*list_, double))};
      case Type::Double:
        return {.d = va_arg(*list_, double)};
      case Type::Long:
        return {.j = va_arg(*list_, jlong)};
      case Type::Reference:
        return {.l = va_arg(*list_, jobject)};
      default:
        return {.i = va_arg(*list_, jint)};
    }
  }

 private:
  const jvalue* array_ = nullptr;
  va_list* list_ = nullptr;
};

Result<Slot> runCall(Thread& thread, CallKind kind, Handle<Object> target, Method& named, Arguments arguments) {
  WorkScope scope(thread);
  Method* method = &named;
  if (kind == CallKind::Construct) target = thread.hold(TRY(instantiate(thread, classOf(target))));
  // A static call does not wait for its class to be initialised. GetStaticMethodID has already started the
  // initialisation, and the initialiser may itself be waiting for this call.
  if (kind != CallKind::Static && !target) return raiseNullPointer(thread);
  if (kind == CallKind::Virtual) {
    method = selectMethod(target->type(), named);
    if (method == nullptr) return raiseMissingInterface(thread, target->type(), *named.holder);
  }

  Slot slots[kMaxArgumentSlots + 1];
  Slot* next = slots;
  if (!named.access.isStatic()) *next++ = toSlot(target);
  for (std::string_view parameter : Parameters(named.descriptor->text())) {
    Type type = typeOf(parameter);
    jvalue value = arguments.next(type);
    if (isChecking && type == Type::Reference) checkReference(thread, value.l);
    next[0] = slotOf(type, value);
    next[1] = {};
    next += slotsOf(type);
  }
  Slot result = TRY(callWithSlots(thread, *method, slots));
  return kind == CallKind::Construct ? toSlot(target) : result;
}

// `target` is the receiver, or the class for Static and Construct.
[[gnu::noinline]] jvalue callJava(JNIEnv* env, const char* function, CallKind kind, Type type, jobject target,
                                  jmethodID id, Arguments arguments) {
  Transition transition(env, function, {});
  Thread& thread = transition.thread();
  Method& method = *reinterpret_cast<Method*>(id);
  bool constructs = kind == CallKind::Construct;
  if (isChecking) {
    checkArgument(thread, id);
    if (constructs || kind == CallKind::Static) checkArgument(thread, static_cast<jclass>(target));
    checkCall(thread, method, constructs ? Type::Void : type, kind == CallKind::Static, constructs ? nullptr : target);
  }
  Slot result = runCall(thread, kind, handleOf(target), method, arguments).value();
  // NewObject reports a failure by returning null, so its caller need not check for an exception.
  if (isChecking && !constructs) thread.jni.state->uncheckedCall = function;
  // If CallObjectMethod was used on a method that returns no reference, the result must not be taken for a pointer.
  if (type == Type::Reference && method.returnType != type && !constructs) return {};
  return valueOf(thread, type, result);
}

// JNI has three forms of each call function, such as CallIntMethod, CallIntMethodV and CallIntMethodA. `Unused` is the
// extra jclass parameter of the nonvirtual forms.
template <FunctionName Name, CallKind Kind, Type Returned, typename T, typename Target, typename... Unused>
struct CallForms {
  static T withArray(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, const jvalue* array) {
    return narrow<T>(callJava(env, Name.text, Kind, Returned, target, id, Arguments(array)));
  }
  static T withList(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, va_list given) {
    va_list list;
    va_copy(list, given);
    jvalue result = callJava(env, Name.text, Kind, Returned, target, id, Arguments(&list));
    va_end(list);
    return narrow<T>(result);
  }
  static T withEllipsis(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    jvalue result = callJava(env, Name.text, Kind, Returned, target, id, Arguments(&list));
    va_end(list);
    return narrow<T>(result);
  }
};

}  // namespace

#define CALL_FORMS(name, ...)                               \
  table.name = CallForms<#name, __VA_ARGS__>::withEllipsis; \
  table.name##V = CallForms<#name, __VA_ARGS__>::withList;  \
  table.name##A = CallForms<#name, __VA_ARGS__>::withArray

#define CALLS(Name, type, T)                                                                \
  CALL_FORMS(Call##Name##Method, CallKind::Virtual, type, T, jobject);                      \
  CALL_FORMS(CallNonvirtual##Name##Method, CallKind::Nonvirtual, type, T, jobject, jclass); \
  CALL_FORMS(CallStatic##Name##Method, CallKind::Static, type, T, jclass)

#define ACCESSORS(name, type) setAccessors<type, "Get" #name, "Set" #name>(table.Get##name, table.Set##name)

#define CALLS_AND_FIELDS(Name, type, T) \
  CALLS(Name, type, T);                 \
  ACCESSORS(Name##Field, type);         \
  ACCESSORS(Static##Name##Field, type)

void addMemberFunctions(FunctionTable& table) {
  JNI_ENTRY(table, GetFieldID, findField<false>);
  JNI_ENTRY(table, GetStaticFieldID, findField<true>);
  JNI_ENTRY(table, GetMethodID, findMethod<false>);
  JNI_ENTRY(table, GetStaticMethodID, findMethod<true>);

  CALL_FORMS(NewObject, CallKind::Construct, Type::Reference, jobject, jclass);
  CALLS(Void, Type::Void, void);
  CALLS_AND_FIELDS(Object, Type::Reference, jobject);
  CALLS_AND_FIELDS(Boolean, Type::Boolean, jboolean);
  CALLS_AND_FIELDS(Byte, Type::Byte, jbyte);
  CALLS_AND_FIELDS(Char, Type::Char, jchar);
  CALLS_AND_FIELDS(Short, Type::Short, jshort);
  CALLS_AND_FIELDS(Int, Type::Int, jint);
  CALLS_AND_FIELDS(Long, Type::Long, jlong);
  CALLS_AND_FIELDS(Float, Type::Float, jfloat);
  CALLS_AND_FIELDS(Double, Type::Double, jdouble);
}

}  // namespace vm::jni
