// The native methods of MethodHandleNatives, which resolve and describe MemberNames.
//
// The JDK implements method handles mostly in Java. It refers to a field or method with a MemberName, which holds a
// class, a name, a type and a reference kind (JVMS 5.4.3.5). To resolve a MemberName, the VM finds the member and
// stores its Field* or Method* in the injected field `vmMethod`.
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

// The bits of MemberName.flags above the access modifiers. The values are those of MethodHandleNatives.Constants.
constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kCallerSensitive = 0x100000;
constexpr int32_t kTrustedFinal = 0x200000;
constexpr int32_t kHiddenMember = 0x400000;
constexpr int kKindShift = 24;  // where the ReferenceKind starts
constexpr int32_t kKindMask = 0xf;
// Lookup.UNCONDITIONAL, the mode of MethodHandles.publicLookup(). The VM skips its access check for such a lookup.
constexpr int32_t kUnconditionalLookup = 0x20;

int32_t flagsOf(AccessFlags access, ReferenceKind kind) {
  return access.bits | static_cast<int32_t>(kind) << kKindShift;
}
ReferenceKind kindOf(Ref<Object> member) {
  return static_cast<ReferenceKind>(known::MemberName::flags.get(member) >> kKindShift & kKindMask);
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

// The reference kind tells the JDK which linker to use, so a method that cannot be overridden becomes InvokeSpecial, a
// direct call. If the class `named` inherits the method from an interface, that class is reported as the holder, and
// the call is virtual.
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

// `type` is the value of MemberName.type: a MethodType, a Class, or a String that holds a descriptor.
std::string descriptorOf(Ref<Object> type) {
  if (&type->type() == coreClasses.string) return toModifiedUtf8(type);
  if (&type->type() == coreClasses.classClass) return classOf(type).descriptor();
  std::string descriptor = "(";
  Ref<Array> parameters = known::MethodType::ptypes.get(type);
  for (int32_t i = 0; i < parameters->length; ++i) descriptor += classOf(parameters->load(i)).descriptor();
  return descriptor.append(")").append(classOf(known::MethodType::rtype.get(type)).descriptor());
}

// Finds the member that a MemberName names, much as resolving a symbolic reference does (JVMS 5.4.3).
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

// A speculative resolution returns null instead of throwing a LinkageError.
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

// Fills in the name and type of a resolved MemberName. The JDK asks for them only when it needs them.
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

// Resolves a MemberName from a java.lang.reflect object. The JDK expects a signature-polymorphic method to stay
// unresolved.
void init(Thread& /*thread*/, Handle<Object> member, Handle<Object> reflected) {
  if (known::Field::klass.isInstance(reflected)) return describeField(member, fieldOfReflected(reflected), false);
  if (Method& method = methodOfReflected(reflected); !method.isSignaturePolymorphic) initMemberName(member, method);
}

int64_t fieldOffset(Object* member) {
  return known::MemberName::vmMethod.as<Field*>().get(Ref<Object>(member))->offset;
}
Object* staticFieldBase(Object* member) { return known::MemberName::clazz.get(Ref<Object>(member)).get(); }

// Only the JDK's assertions call this. For a field it returns the offset and the holder. For a method it returns the
// table index, which is negative if calls are not dispatched, and the MemberName itself.
Result<Ref<Array>> getMemberVmInfo(Thread& thread, Handle<Object> member) {
  constexpr int64_t kNoTableIndex = -2;
  bool isDispatched =
      kindOf(member) == ReferenceKind::InvokeVirtual || kindOf(member) == ReferenceKind::InvokeInterface;
  int64_t index = isField(member) ? int64_t{known::MemberName::vmMethod.as<Field*>().get(member)->offset}
                  : isDispatched  ? known::MemberName::vmMethod.get(member)->tableIndex
                                  : kNoTableIndex;
  Handle<Object> boxed = thread.hold(TRY(box(thread, Type::Long, Slot::of(index))));
  Ref<Array> info = TRY(newArray(thread, *coreClasses.objectArray, 2));
  info->store(0, boxed);
  info->store(1, isField(member) ? known::MemberName::clazz.get(member) : member.get());
  return info;
}

// Compiled code may have inlined the old target, so the compiler must be told of the change.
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

int32_t frameFlagsOf(const Method& method) {
  return method.access.bits | (method.isCallerSensitive ? kCallerSensitive : 0) | (method.isHidden ? kHiddenMember : 0);
}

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
  natives.bindLeaf<clearCallSiteContext>(kNatives, "clearCallSiteContext", kOnly17);
  natives.bindLeaf<getNamedConstant>(kNatives, "getNamedCon");
}

}  // namespace vm
