// MethodHandleNatives: resolving and describing MemberNames.
#include "vm/jdk/invoke/member_names.h"

#include "vm/classes/loading.h"
#include "vm/jdk/invoke/natives.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/linking/method_handles.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"
#include "vm/upcalls/compiler.h"

namespace vm {
namespace {

constexpr const char* kNatives = "java/lang/invoke/MethodHandleNatives";

// MemberName.flags, above the modifiers.
constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kCallerSensitive = 0x100000;
constexpr int32_t kTrustedFinal = 0x200000;
constexpr int kKindShift = 24;
constexpr int32_t kUnconditionalLookup = 0x20;

int32_t flagsOf(AccessFlags access, ReferenceKind kind) {
  return access.bits | static_cast<int32_t>(kind) << kKindShift;
}
ReferenceKind kindOf(Ref<Object> member) {
  return static_cast<ReferenceKind>(known::MemberName::flags.get(member) >> kKindShift & 0xf);
}
bool isField(Ref<Object> member) { return (known::MemberName::flags.get(member) & kIsField) != 0; }

void describeField(Ref<Object> member, Field& field, bool isSetter) {
  ReferenceKind getter = field.access.isStatic() ? ReferenceKind::GetStatic : ReferenceKind::GetField;
  ReferenceKind setter = field.access.isStatic() ? ReferenceKind::PutStatic : ReferenceKind::PutField;
  known::MemberName::flags.set(member, flagsOf(field.access, isSetter ? setter : getter) | kIsField |
                                           (field.isTrustedFinal() ? kTrustedFinal : 0));
  known::MemberName::clazz.set(member, field.holder->mirror());
  known::MemberName::vmMethod.as<Field*>().set(member, &field);
}

// The kind tells the JDK which linker to use. A class stands as the holder of an interface method that it inherits.
void describeMethod(Ref<Object> member, Method& method, Class& named, bool isDispatched) {
  bool isOverridable = isDispatched && method.canBeOverridden();
  Class& holder = isOverridable && method.holder->isInterface() && !named.isInterface() ? named : *method.holder;
  ReferenceKind kind = method.access.isStatic() ? ReferenceKind::InvokeStatic
                       : !isOverridable         ? ReferenceKind::InvokeSpecial
                       : holder.isInterface()   ? ReferenceKind::InvokeInterface
                                                : ReferenceKind::InvokeVirtual;
  known::MemberName::flags.set(member, flagsOf(method.access, kind) |
                                           (method.isConstructor() ? kIsConstructor : kIsMethod) |
                                           (method.isCallerSensitive ? kCallerSensitive : 0));
  known::MemberName::clazz.set(member, holder.mirror());
  known::MemberName::vmMethod.set(member, &method);
}

// The type is a MethodType, a Class or a descriptor.
std::string descriptorOf(Ref<Object> type) {
  if (&type->type() == coreClasses.string) return toModifiedUtf8(type);
  if (&type->type() == coreClasses.classClass) return classOf(type).descriptor();
  std::string descriptor = "(";
  Ref<Array> parameters = known::MethodType::ptypes.get(type);
  for (int32_t i = 0; i < parameters->length; ++i) descriptor += classOf(parameters->load(i)).descriptor();
  return descriptor.append(")").append(classOf(known::MethodType::rtype.get(type)).descriptor());
}

Result<> link(Thread& thread, Handle<Object> member, Class* caller, bool isChecked) {
  Class& declared = classOf(known::MemberName::clazz.get(member));
  Class& named = declared.isArray() ? *coreClasses.object : declared;
  const KeptSymbol name(toModifiedUtf8(known::MemberName::name.get(member)));
  const KeptSymbol descriptor(descriptorOf(known::MemberName::type.get(member)));
  ReferenceKind kind = kindOf(member);
  TRY(linkClass(thread, named));
  if (isField(member)) {
    // The JDK checks access to fields itself.
    Field& field = *TRY(linkField(thread, nullptr, named, name, descriptor));
    describeField(member, field, kind >= ReferenceKind::PutField);
    return {};
  }
  bool wantsInterface = kind == ReferenceKind::InvokeInterface;
  if ((wantsInterface || kind == ReferenceKind::InvokeVirtual) && named.isInterface() != wantsInterface) {
    return raise(thread, errors::kIncompatibleClassChange, "{} is {}an interface", named.externalName(),
                 wantsInterface ? "not " : "");
  }
  Method* method = TRY(linkMethod(thread, isChecked ? caller : nullptr, named, name, descriptor));
  if (method->isSignaturePolymorphic) method = linkerFor(*method, descriptor->text());
  if (method == nullptr || method->isClassInitializer() || (method->isConstructor() && method->holder != &named)) {
    return raise(thread, errors::kNoSuchMethod, "{}.{}{}", named.externalName(), name->text(), descriptor->text());
  }
  if (method->access.isStatic() != (kind == ReferenceKind::InvokeStatic)) {
    return raise(thread, errors::kIncompatibleClassChange, "{} is {}static", method->qualifiedName(),
                 method->access.isStatic() ? "" : "not ");
  }
  if (kind == ReferenceKind::InvokeSpecial) {
    method = selectSpecial(caller, named, *method);
    if (method == nullptr)
      return raise(thread, errors::kIncompatibleClassChange, "Conflicting default methods: {}{}", name->text(),
                   descriptor->text());
    if (method->access.isAbstract()) return raise(thread, errors::kAbstractMethod, "'{}'", method->sourceSignature());
  }
  describeMethod(member, *method, named, kind == ReferenceKind::InvokeVirtual || wantsInterface);
  return {};
}

Result<Ref<Object>> resolve(Thread& thread, Handle<Object> member, Handle<Object> caller, int32_t lookupMode,
                            bool isSpeculative) {
  if (!member || !known::MemberName::clazz.get(member) || !known::MemberName::name.get(member) ||
      !known::MemberName::type.get(member)) {
    return raiseMessage(thread, errors::kIllegalArgument, "nothing to resolve");
  }
  if (known::MemberName::vmMethod.get(member) != nullptr) return member.get();
  if (!link(thread, member, caller ? &classOf(caller) : nullptr, (lookupMode & kUnconditionalLookup) == 0).failed())
    return member.get();
  if (!isSpeculative || !pendingIs(thread, errors::kLinkage)) return Thrown{};
  thread.takeException();
  return nullptr;
}

Result<> expand(Thread& thread, Handle<Object> member) {
  if (known::MemberName::vmMethod.get(member) == nullptr) return {};
  Field* field = isField(member) ? known::MemberName::vmMethod.as<Field*>().get(member) : nullptr;
  Method* method = known::MemberName::vmMethod.get(member);
  if (!known::MemberName::name.get(member)) {
    Ref<Object> name = TRY(internString(thread, (field != nullptr ? field->name : method->name)->text()));
    known::MemberName::name.set(member, name);
  }
  if (!known::MemberName::type.get(member)) {
    Ref<Object> descriptor =
        TRY(newString(thread, (field != nullptr ? field->descriptor : method->descriptor)->text()));
    known::MemberName::type.set(member, descriptor);
  }
  return {};
}

// A signature-polymorphic method stays unresolved, which the JDK expects.
void init(Thread& /*thread*/, Handle<Object> member, Handle<Object> reflected) {
  if (known::Field::klass.isInstance(reflected)) return describeField(member, fieldOfReflected(reflected), false);
  if (Method& method = methodOfReflected(reflected); !method.isSignaturePolymorphic) initMemberName(member, method);
}

int64_t fieldOffset(Object* member) {
  return known::MemberName::vmMethod.as<Field*>().get(Ref<Object>(member))->offset;
}
Object* staticFieldBase(Object* member) { return known::MemberName::clazz.get(Ref<Object>(member)).get(); }

// For the JDK's assertions: a field's offset and holder, or a method's table index (negative for none) and itself.
Result<Ref<Array>> getMemberVmInfo(Thread& thread, Handle<Object> member) {
  bool isDispatched =
      kindOf(member) == ReferenceKind::InvokeVirtual || kindOf(member) == ReferenceKind::InvokeInterface;
  int64_t index = isField(member) ? int64_t{known::MemberName::vmMethod.as<Field*>().get(member)->offset}
                  : isDispatched  ? known::MemberName::vmMethod.get(member)->tableIndex
                                  : -2;
  Handle<Object> boxed = thread.hold(TRY(box(thread, Type::Long, Slot::of(index))));
  Ref<Array> info = TRY(newArray(thread, *coreClasses.objectArray, 2));
  info->store(0, boxed);
  info->store(1, isField(member) ? known::MemberName::clazz.get(member) : member.get());
  return info;
}

void setCallSiteTarget(Thread& thread, Handle<Object> callSite, Handle<Object> target) {
  known::CallSite::target.set(callSite, target);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (theVm.compiler != nullptr) theVm.compiler->callSiteChanged(thread, callSite);
}

// The VM keeps nothing in a call site's context, and has no constants for the JDK's assertions to compare.
void clearCallSiteContext(Object* /*context*/) {}
int32_t getNamedConstant(int32_t /*which*/, Object* /*name*/) { return 0; }

}  // namespace

void initMemberName(Ref<Object> member, Method& method) { describeMethod(member, method, *method.holder, true); }

void bindMemberNameNatives(NativeTable& natives) {
  natives.bind<init>(kNatives, "init");
  natives.bind<expand>(kNatives, "expand");
  natives.bind<resolve>(kNatives, "resolve");
  natives.bindLeaf<fieldOffset>(kNatives, "objectFieldOffset");
  natives.bindLeaf<fieldOffset>(kNatives, "staticFieldOffset");
  natives.bindLeaf<staticFieldBase>(kNatives, "staticFieldBase");
  natives.bind<getMemberVmInfo>(kNatives, "getMemberVMInfo");
  natives.bind<setCallSiteTarget>(kNatives, "setCallSiteTargetNormal");
  natives.bind<setCallSiteTarget>(kNatives, "setCallSiteTargetVolatile");
  natives.bindLeaf<clearCallSiteContext>(kNatives, "clearCallSiteContext");
  natives.bindLeaf<getNamedConstant>(kNatives, "getNamedCon");
}

}  // namespace vm
