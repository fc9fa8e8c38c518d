// Most of the work is done in Java. This file resolves the arguments, and calls the JDK's MethodHandleNatives with
// them.
#include "vm/linking/method_handles.h"

#include <algorithm>

#include "vm/classes/access.h"
#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

constinit port::Mutex linkersLock{port::LockRank::Linkers};
VM_PERSISTENT SymbolMap<Method> linkers;  // by name and descriptor together

Result<Class*> loadAccessibleType(Thread& thread, Class& user, std::string_view descriptor) {
  Class* type = TRY(loadTypeFor(thread, user, descriptor));
  if (Problem problem = classAccessProblem(user, *type))
    return raiseMessage(thread, errors::kIllegalAccess, problem.text());
  return type;
}

// Returns a Class object for a field descriptor, or a MethodType for a method descriptor.
Result<Handle<Object>> typeObjectOf(Thread& thread, Class& user, std::string_view descriptor) {
  if (descriptor[0] != '(') return thread.hold(TRY(loadAccessibleType(thread, user, descriptor))->mirror());
  Handle<Array> parameters =
      thread.hold(TRY(newObjectArray(thread, *coreClasses.classClass, parameterCount(descriptor))));
  size_t index = 0;
  for (std::string_view parameter : Parameters(descriptor)) {
    Class* type = TRY(loadAccessibleType(thread, user, parameter));
    parameters->store(index++, type->mirror());
  }
  Handle<Object> result = thread.hold(TRY(loadAccessibleType(thread, user, returnDescriptor(descriptor)))->mirror());
  return thread.hold(
      TRY(known::MethodHandleNatives::findMethodHandleType.call<Ref<Object>>(thread, result, parameters)));
}

Result<Ref<Object>> boxedConstant(Thread& thread, Class& user, uint16_t index) {
  const ConstantPool& pool = user.pool;
  switch (pool.tag(index)) {
    case Tag::Integer:
      return box(thread, Type::Int, {pool.bits32(index)});
    case Tag::Float:
      return box(thread, Type::Float, {pool.bits32(index)});
    case Tag::Long:
      return box(thread, Type::Long, {pool.bits64(index)});
    case Tag::Double:
      return box(thread, Type::Double, {pool.bits64(index)});
    default:
      return TRY(resolveConstant(thread, user, index))->load();
  }
}

// What the JDK needs in order to run the bootstrap method of a Dynamic or InvokeDynamic entry.
struct Bootstrap {
  Handle<Object> caller;
  int32_t poolIndex;
  Handle<Object> method;
  Handle<Object> name;
  Handle<Object> type;
  Handle<Array> arguments;
};

Result<Bootstrap> prepareBootstrap(Thread& thread, Class& user, uint16_t index) {
  const ConstantPool& pool = user.pool;
  ByteReader in = bootstrapEntryOf(user, index);
  Bootstrap bootstrap{thread.hold(user.identity().mirror()), index};
  bootstrap.method = thread.hold(TRY(boxedConstant(thread, user, in.u2())));
  bootstrap.name = thread.hold(TRY(internString(thread, pool.memberName(index)->text())));
  bootstrap.type = TRY(typeObjectOf(thread, user.identity(), pool.memberDescriptorText(index)));
  uint16_t count = in.u2();
  if (count > 0) bootstrap.arguments = thread.hold(TRY(newArray(thread, *coreClasses.objectArray, count)));
  for (size_t i = 0; i < count; ++i) {
    Ref<Object> argument = TRY(boxedConstant(thread, user, in.u2()));
    bootstrap.arguments->store(i, argument);
  }
  return bootstrap;
}

// Calls whichever of the JDK's two forms of a linking method exists. They differ only in taking the entry's index.
template <typename... More>
Result<Ref<Object>> runBootstrap(Thread& thread, KnownMethod plain, KnownMethod withIndex, const Bootstrap& site,
                                 More... more) {
  if (plain.exists())
    return plain.call<Ref<Object>>(thread, site.caller, site.method, site.name, site.type, site.arguments, more...);
  return withIndex.call<Ref<Object>>(thread, site.caller, site.poolIndex, site.method, site.name, site.type,
                                     site.arguments, more...);
}

// Resolves the member that a MethodHandle constant names, which must happen before the classes in its descriptor are
// resolved (JVMS 5.4.3.5). The JDK repeats these checks, but would report most failures as an IllegalAccessError.
Result<> checkHandleTarget(Thread& thread, Class& version, Class& named, uint16_t member, ReferenceKind kind) {
  Class& user = version.identity();
  const SymbolRef& name = version.pool.memberName(member);
  const SymbolRef& descriptor = version.pool.memberDescriptor(member);
  TRY(linkClass(thread, named));
  if (kind <= ReferenceKind::PutStatic) {
    // The JDK checks access to fields itself.
    TRY(linkField(thread, nullptr, named, name, descriptor));
    return {};
  }
  Method& method = *TRY(linkMethod(thread, &user, named, name, descriptor));
  if (method.isConstructor() && method.holder != &named)
    return raise(thread, errors::kNoSuchMethod, "{}.<init>{}", named.externalName(), descriptor->text());
  // The verifier applies the same rule to the invokespecial instruction.
  if (kind == ReferenceKind::InvokeSpecial && named.isInterface() && &named != &user &&
      std::ranges::find(user.directInterfaces, &named) == user.directInterfaces.end()) {
    return raise(thread, errors::kIncompatibleClassChange, "{} is not a direct superinterface of {}",
                 named.externalName(), user.externalName());
  }
  if (method.access.isStatic() == (kind == ReferenceKind::InvokeStatic)) return {};
  return raise(thread, errors::kIncompatibleClassChange, "{} is {}static", method.qualifiedName(),
               method.access.isStatic() ? "" : "not ");
}

Result<Ref<Object>> makeHandleConstant(Thread& thread, Class& version, uint16_t index) {
  const ConstantPool& pool = version.pool;
  Class& user = version.identity();
  uint16_t member = pool.handleMemberIndex(index);
  Class& named = *TRY(resolveClass(thread, version, pool.memberClassIndex(member)));
  if (pool.tag(member) != Tag::Fieldref && named.isInterface() != (pool.tag(member) == Tag::InterfaceMethodref)) {
    return raise(thread, errors::kIncompatibleClassChange, "A method handle constant of {} takes {} for {}",
                 user.externalName(), named.externalName(), named.isInterface() ? "a class" : "an interface");
  }
  TRY(checkHandleTarget(thread, version, named, member, pool.handleKind(index)));
  Handle<Object> name = thread.hold(TRY(internString(thread, pool.memberName(member)->text())));
  // As with getfield, a field may be used even if its type is not accessible.
  std::string_view descriptor = pool.memberDescriptorText(member);
  Handle<Object> type = pool.tag(member) == Tag::Fieldref
                            ? thread.hold(TRY(loadTypeFor(thread, user, descriptor))->mirror())
                            : TRY(typeObjectOf(thread, user, descriptor));
  return known::MethodHandleNatives::linkMethodHandleConstant.call<Ref<Object>>(
      thread, thread.hold(user.mirror()), static_cast<int32_t>(pool.handleKind(index)), thread.hold(named.mirror()),
      name, type);
}

// An array of one element, through which the JDK returns the appendix.
Result<Handle<Array>> newAppendixBox(Thread& thread) {
  return thread.hold(TRY(newArray(thread, *coreClasses.objectArray, 1)));
}

// Turns each reference type into Object, and each type narrower than an int into int. Calls whose descriptors erase to
// the same text share one linker.
std::string erased(std::string_view descriptor) {
  auto basic = [](std::string_view type) -> std::string_view {
    if (typeOf(type) == Type::Reference) return "Ljava/lang/Object;";
    return sizeShiftOf(typeOf(type)) < 2 ? "I" : type;
  };
  std::string result = "(";
  for (std::string_view parameter : Parameters(descriptor)) result += basic(parameter);
  return result.append(")").append(basic(returnDescriptor(descriptor)));
}

// Makes a hidden copy of a signature-polymorphic method, with a descriptor of its own.
Method& addLinker(const PermanentSymbol& key, const Method& polymorphic, std::string_view descriptor, MethodEntry entry)
    VM_REQUIRES(linkersLock) {
  Arena& arena = bootLoader().arena;
  Method& linker = *arena.make<Method>() = polymorphic;
  linker.descriptor = intern(descriptor);
  linker.entry = entry;
  linker.access.bits &= ~AccessFlags::kVarargs;
  linker.argumentSlots = parameterSlots(descriptor) + (linker.access.isStatic() ? 0 : 1);
  linker.returnType = typeOf(returnDescriptor(descriptor));
  linker.isSignaturePolymorphic = false;
  linker.isHidden = true;
  linkers.set(linkersLock, arena, key, &linker);
  return linker;
}

}  // namespace

// The attribute's entries vary in length (JVMS 4.7.23), so skip the count and then each earlier entry.
ByteReader bootstrapEntryOf(const Class& user, uint16_t index) {
  ByteReader in(*user.attribute("BootstrapMethods"));
  in.skip(2);
  for (int earlier = user.pool.first(index); earlier > 0; --earlier) {
    in.skip(2);
    in.skip(in.u2() * size_t{2});
  }
  return in;
}

Method* linkerFor(const Method& polymorphic, std::string_view descriptor) {
  constexpr std::pair<MethodId, MethodEntry> kKinds[] = {
      {MethodId::MethodHandle_invokeBasic, MethodEntry::InvokeBasic},
      {MethodId::MethodHandle_linkToStatic, MethodEntry::LinkToStatic},
      {MethodId::MethodHandle_linkToNative, MethodEntry::LinkToNative},
      {MethodId::MethodHandle_linkToSpecial, MethodEntry::LinkToSpecial},
      {MethodId::MethodHandle_linkToVirtual, MethodEntry::LinkToVirtual},
      {MethodId::MethodHandle_linkToInterface, MethodEntry::LinkToInterface}};
  for (auto [id, entry] : kKinds) {
    const std::string_view name = rowOf(id).name;
    if (!polymorphic.name->is(name) || !KnownMethod(id).exists()) continue;
    std::string basic = erased(descriptor);
    const PermanentSymbol key = intern(std::string(name).append(basic));
    port::LockGuard guard(linkersLock);
    if (Method* known = linkers.find(key)) return known;
    return &addLinker(key, polymorphic, basic, entry);
  }
  return nullptr;
}

Method& downcallMethodFor(const NativeSignature& signature) {
  std::string descriptor = "(";
  for (const NativeArgument& argument : signature.arguments)
    descriptor +=
        argument.type == Type::Reference ? "Ljava/lang/Object;" : std::string{static_cast<char>(argument.type)};
  descriptor += {')', static_cast<char>(signature.result)};
  const Method& polymorphic = known::MethodHandle::linkToNative.in(*known::MethodHandle::klass.ifLoaded());
  const PermanentSymbol key = intern(signature.key());
  port::LockGuard guard(linkersLock);
  if (Method* known = linkers.find(key)) return *known;
  Arena& arena = bootLoader().arena;
  NativeSignature& kept = *arena.make<NativeSignature>() = signature;
  kept.arguments = arena.copy(signature.arguments);
  kept.bufferedResults = arena.copy(signature.bufferedResults);
  Method& method = addLinker(key, polymorphic, descriptor, MethodEntry::Native);
  method.jni = {nullptr, &kept};
  return method;
}

void forEachLinker(FunctionRef<void(const Method&)> visit) {
  linkers.forEach([&](const SymbolRef& /*key*/, const Method& method) { visit(method); });
}

Result<LinkedCall> linkPolymorphicCall(Thread& thread, Class& user, Method& polymorphic, const SymbolRef& descriptor) {
  HandleScope scope(thread);
  Handle<Object> name = scope.hold(TRY(internString(thread, polymorphic.name->text())));
  Handle<Object> type = TRY(typeObjectOf(thread, user, descriptor->text()));
  Handle<Array> appendix = TRY(newAppendixBox(thread));
  Ref<Object> member = TRY(known::MethodHandleNatives::linkMethod.call<Ref<Object>>(
      thread, scope.hold(user.mirror()), static_cast<int32_t>(ReferenceKind::InvokeVirtual),
      scope.hold(polymorphic.holder->mirror()), name, type, appendix));
  return LinkedCall{known::MemberName::vmMethod.get(member), appendix->load(0)};
}

Result<LinkedCall> linkDynamicCall(Thread& thread, Class& user, uint16_t index) {
  HandleScope scope(thread);
  Bootstrap site = TRY(prepareBootstrap(thread, user, index));
  Handle<Array> appendix = TRY(newAppendixBox(thread));
  Ref<Object> member = TRY(runBootstrap(thread, known::MethodHandleNatives::linkCallSite,
                                        known::MethodHandleNatives::linkCallSiteAt, site, appendix));
  return LinkedCall{known::MemberName::vmMethod.get(member), appendix->load(0)};
}

Result<Ref<Object>> makeInvokeConstant(Thread& thread, Class& user, uint16_t index) {
  HandleScope scope(thread);
  const ConstantPool& pool = user.pool;
  if (pool.tag(index) == Tag::MethodType)
    return TRY(typeObjectOf(thread, user.identity(), pool.text(pool.first(index)))).get();
  if (pool.tag(index) == Tag::MethodHandle) return makeHandleConstant(thread, user, index);
  Bootstrap site = TRY(prepareBootstrap(thread, user, index));
  return runBootstrap(thread, known::MethodHandleNatives::linkDynamicConstant,
                      known::MethodHandleNatives::linkDynamicConstantAt, site);
}

}  // namespace vm
