// The checks of member resolution return a LinkError instead of throwing, and run no Java code, so that the `resolve`
// and `peek` functions can share them. A `resolve` function first loads the classes and nest hosts that the checks
// need.
#include "vm/linking/resolution.h"

#include "vm/classes/access.h"
#include "vm/classes/link_messages.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/member_lookup.h"
#include "vm/classes/method_tables.h"
#include "vm/classes/pool_entries.h"
#include "vm/classes/saved_error.h"
#include "vm/classfile/versions.h"
#include "vm/known/tables/members.h"
#include "vm/linking/method_handles.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

constinit port::SpinLock callSitesLock{port::LockRank::CallSites};

struct LinkError {
  ErrorType type;
  std::string message;
};
using MaybeError = std::optional<LinkError>;

template <typename... Args>
LinkError linkError(ErrorType type, fmt::format_string<Args...> format, Args&&... args) {
  return {type, fmt::vformat(format, fmt::make_format_args(args...))};
}

Result<> raiseIf(Thread& thread, const MaybeError& error) {
  if (!error) return {};
  return raiseMessage(thread, error->type, error->message);
}

std::string describe(const Class& holder, const SymbolRef& name, const SymbolRef& descriptor) {
  return fmt::format("'{} {}.{}({})'", sourceTypeName(returnDescriptor(descriptor->text())), holder.externalName(),
                     name->text(), sourceParameterList(descriptor->text()));
}
std::string describe(const Method& method) {
  return "method " + describe(*method.holder, method.name, method.descriptor);
}
std::string describe(const Field& field) {
  return fmt::format("field {}.{}", field.holder->externalName(), field.name->text());
}

AccessFlags accessThrough(const Class& /*named*/, const Field& field) { return field.access; }
// Object.clone is protected, but the clone method of an array is public (JLS 10.7).
AccessFlags accessThrough(const Class& named, const Method& method) {
  return named.isArray() && method.name->is(rowOf(MethodId::Object_clone).name) ? AccessFlags{AccessFlags::kPublic}
                                                                                : method.access;
}

template <typename Member>
MaybeError checkUse(const Class& user, const Class& named, const Member& member) {
  const Class& holder = *member.holder;
  if (!canAccessMember(user, named, holder, accessThrough(named, member))) {
    const char* level = member.access.isPrivate() ? "private " : member.access.isProtected() ? "protected " : "";
    return linkError(errors::kIllegalAccess, "class {} tried to access {}{} ({})", user.externalName(), level,
                     describe(member), describeClassOrigins(user, holder));
  }
  const KeptSymbol disputed = constrainLoaders(member.descriptor->text(), *user.loader, *holder.loader);
  if (disputed == nullptr) return std::nullopt;
  return LinkError{errors::kLinkage, violatedByUse(user, named, member, disputed)};
}

template <typename Member>
Result<Member*> linkMember(Thread& thread, Class* user, const Class& named, Member& member) {
  if (user == nullptr) return &member;
  bool nestsDiffer = false;
  if (member.access.isPrivate() && user != member.holder) {
    const Class* host = TRY(nestHostOf(thread, *user));
    nestsDiffer = host != TRY(nestHostOf(thread, *member.holder));
  }
  MaybeError error = checkUse(*user, named, member);
  if (error && nestsDiffer) error->message += TRY(explainRejectedNestClaims(thread, *user, *member.holder));
  TRY(raiseIf(thread, error));
  return &member;
}

MaybeError checkFieldInstruction(const Method& user, Op op, const Field& field) {
  bool wantsStatic = op == Op::Getstatic || op == Op::Putstatic;
  if (field.access.isStatic() != wantsStatic) {
    return linkError(errors::kIncompatibleClassChange, "Expected {}static {}", wantsStatic ? "" : "non-",
                     describe(field));
  }
  if (!field.access.isFinal() || op == Op::Getstatic || op == Op::Getfield) return std::nullopt;
  // Only an initialiser may assign a final field (JVMS 6.5, putfield). As on HotSpot, a class file from before Java 9
  // may do so in any method of the field's class.
  bool inInitializer = wantsStatic ? user.isClassInitializer() : user.isConstructor();
  if (user.holder == field.holder && (inInitializer || user.version().majorVersion < kJava9)) return std::nullopt;
  return linkError(errors::kIllegalAccess, "Update to final {} attempted from {}, which is not its initializer",
                   describe(field), user.qualifiedName());
}

MaybeError checkKindOfClass(const Class& named, Tag tag) {
  if (named.isInterface() == (tag == Tag::InterfaceMethodref)) return std::nullopt;
  return linkError(errors::kIncompatibleClassChange, "Found {} {}, but {} was expected",
                   named.isInterface() ? "interface" : "class", named.externalName(),
                   named.isInterface() ? "class" : "interface");
}

MaybeError checkCallInstruction(Op op, const Class& named, const Method& method) {
  if (method.isConstructor() && method.holder != &named) {
    return LinkError{errors::kNoSuchMethod, describe(named, method.name, method.descriptor)};
  }
  if (method.access.isStatic() == (op == Op::Invokestatic)) return std::nullopt;
  return linkError(errors::kIncompatibleClassChange, "Expected {} {}",
                   op == Op::Invokestatic ? "static" : "instance, not static,", describe(method));
}

// Decides how a resolved call is dispatched. The target's method is null if invokespecial meets conflicting default
// methods.
CallTarget targetOf(Class& user, Op op, Class& named, Method& method) {
  using Dispatch = CallTarget::Dispatch;
  if (op == Op::Invokestatic) return {Dispatch::Direct, &method};
  if (op == Op::Invokespecial) {
    bool checksReceiver = user.isInterface() && !method.isConstructor();
    return {Dispatch::Direct, selectSpecial(&user, named, method), checksReceiver ? &user : nullptr};
  }
  Dispatch dispatch = !method.canBeOverridden()      ? Dispatch::Direct
                      : method.holder->isInterface() ? Dispatch::Interface
                                                     : Dispatch::Virtual;
  bool dispatchChecks = dispatch == Dispatch::Interface && method.holder == &named;
  return {dispatch, &method, op == Op::Invokeinterface && !dispatchChecks ? &named : nullptr};
}

const CallSiteLink* findCallSite(const Method& user, int bci) {
  const CallSiteLink* link = acquire(user.callSites);
  while (link != nullptr && link->bci != static_cast<uint32_t>(bci)) link = link->next;
  return link;
}

CallTarget targetOf(const CallSiteLink& link) {
  return {CallTarget::Dispatch::Direct, link.adapter, nullptr, link.appendix};
}

// Threads may race to link a call site, and all must use the first outcome (JVMS 5.4.3.6). Returns false if another
// thread's outcome was recorded first.
bool recordCallSite(Method& user, const CallSiteLink& outcome) {
  CallSiteLink& made = *user.arena().make<CallSiteLink>() = outcome;
  port::LockGuard guard(callSitesLock);
  if (findCallSite(user, static_cast<int>(outcome.bci)) != nullptr) return false;
  made.next = user.callSites;
  publish(user.callSites, &made);
  return true;
}

template <typename F>
Result<CallTarget> linkCallSite(Thread& thread, Method& user, int bci, F&& link) {
  if (findCallSite(user, bci) == nullptr) {
    Result<LinkedCall> linked = link();
    CallSiteLink outcome{.bci = static_cast<uint32_t>(bci)};
    if (linked.failed()) {
      // Only a LinkageError is permanent. After another error, such as StackOverflowError, the next call tries again.
      if (!pendingIs(thread, errors::kLinkage)) return Thrown{};
      outcome.error = &savePending(thread, user.version());
    } else {
      auto [adapter, appendix] = linked.value();
      user.version().loader->dependOn(*adapter->holder->loader);
      outcome.adapter = adapter;
      if (appendix) outcome.appendix = &user.version().loader->addRoot(appendix);
    }
    if (recordCallSite(user, outcome) && linked.failed()) return Thrown{};
    thread.takeException();
  }
  const CallSiteLink& settled = *findCallSite(user, bci);
  if (settled.adapter == nullptr) return raiseSaved(thread, *settled.error);
  return targetOf(settled);
}

template <typename Member>
Member* peekMember(Class& user, uint16_t index, Member* (*lookUp)(const Class&, const SymbolRef&, const SymbolRef&)) {
  if (acquire(user.pool.entries[index].resolved) != 0) return resolvedAs<Member>(user, index);
  Class* named = peekClass(user, user.pool.memberClassIndex(index));
  if (named == nullptr || (std::is_same_v<Member, Method> && checkKindOfClass(*named, user.pool.tag(index))))
    return nullptr;
  Member* member = lookUp(*named, user.pool.memberName(index), user.pool.memberDescriptor(index));
  const Class& accessor = user.identity();
  bool isUsable =
      member != nullptr && canAccessMember(accessor, *named, *member->holder, accessThrough(*named, *member));
  return isUsable && !checkUse(accessor, *named, *member) ? recordResolved(user, index, member) : nullptr;
}

}  // namespace

Result<Field*> linkField(Thread& thread, Class* user, Class& named, const SymbolRef& name,
                         const SymbolRef& descriptor) {
  Field* field = lookUpField(named, name, descriptor);
  if (field == nullptr) return raiseMessage(thread, errors::kNoSuchField, name->text());
  return linkMember(thread, user, named, *field);
}

Result<Method*> linkMethod(Thread& thread, Class* user, Class& named, const SymbolRef& name,
                           const SymbolRef& descriptor) {
  Method* method = lookUpMethod(named, name, descriptor);
  if (method == nullptr) return raiseMessage(thread, errors::kNoSuchMethod, describe(named, name, descriptor));
  return linkMember(thread, user, named, *method);
}

Method* selectSpecial(const Class* user, const Class& named, Method& resolved) {
  if (resolved.isConstructor() || resolved.access.isPrivate() || resolved.isSignaturePolymorphic) return &resolved;
  // If the call names a superclass, the search starts at the direct superclass of `user`, whichever superclass it names
  // (JVMS 6.5, invokespecial).
  bool isSuperCall =
      user != nullptr && user != &named && !named.isInterface() && user->isSubtypeOf(named) && !isMagicAccessor(*user);
  const Class& start = isSuperCall ? *user->superclass : named;
  Method* selected = isSuperCall ? lookUpMethod(start, resolved.name, resolved.descriptor) : &resolved;
  if (selected->access.isStatic()) return &resolved;
  if (!selected->holder->isInterface() || selected->holder == &start) return selected;
  return findInSuperinterfaces(start, resolved.name, resolved.descriptor).rival != nullptr ? nullptr : selected;
}

Result<Field*> resolveField(Thread& thread, Method& user, int bci) {
  Bytecode at(user.code(), bci);
  Class& version = user.version();
  uint16_t index = at.poolIndex();
  Field* field = resolvedAs<Field>(version, index);
  if (field == nullptr) {
    Class& named = *TRY(resolveClass(thread, version, version.pool.memberClassIndex(index)));
    field = recordResolved(version, index,
                           TRY(linkField(thread, user.holder, named, version.pool.memberName(index),
                                         version.pool.memberDescriptor(index))));
  }
  TRY(raiseIf(thread, checkFieldInstruction(user, at.op(), *field)));
  return field;
}

Field* peekField(Method& user, int bci) {
  Bytecode at(user.code(), bci);
  Field* field = peekMember(user.version(), at.poolIndex(), lookUpField);
  return field == nullptr || checkFieldInstruction(user, at.op(), *field) ? nullptr : field;
}

Result<CallTarget> resolveCall(Thread& thread, Method& user, int bci) {
  Bytecode at(user.code(), bci);
  Class& version = user.version();
  const ConstantPool& pool = version.pool;
  uint16_t index = at.poolIndex();
  if (at.op() == Op::Invokedynamic)
    return linkCallSite(thread, user, bci, [&] { return linkDynamicCall(thread, version, index); });

  Class& named = *TRY(resolveClass(thread, version, pool.memberClassIndex(index)));
  Method* method = resolvedAs<Method>(version, index);
  if (method == nullptr) {
    TRY(raiseIf(thread, checkKindOfClass(named, pool.tag(index))));
    method = recordResolved(
        version, index,
        TRY(linkMethod(thread, user.holder, named, pool.memberName(index), pool.memberDescriptor(index))));
  }
  TRY(raiseIf(thread, checkCallInstruction(at.op(), named, *method)));
  if (!method->isSignaturePolymorphic) {
    CallTarget target = targetOf(*user.holder, at.op(), named, *method);
    // A placeholder throws the error when it is called, so that the checks of the receiver come first.
    if (target.method == nullptr)
      target.method = &unselectableCopyOf(*method, SelectionFault::ConflictingDefaults, *user.holder->loader);
    return target;
  }
  const SymbolRef& descriptor = pool.memberDescriptor(index);
  if (Method* linker = linkerFor(*method, descriptor->text())) return CallTarget{CallTarget::Dispatch::Direct, linker};
  return linkCallSite(thread, user, bci,
                      [&] { return linkPolymorphicCall(thread, *user.holder, *method, descriptor); });
}

std::optional<CallTarget> peekCall(Method& user, int bci) {
  Bytecode at(user.code(), bci);
  Class& version = user.version();
  uint16_t index = at.poolIndex();
  if (at.op() != Op::Invokedynamic) {
    Method* method = peekMember(version, index, lookUpMethod);
    if (method == nullptr) return std::nullopt;
    Class& named = *peekClass(version, version.pool.memberClassIndex(index));
    if (checkCallInstruction(at.op(), named, *method)) return std::nullopt;
    if (!method->isSignaturePolymorphic) {
      CallTarget target = targetOf(*user.holder, at.op(), named, *method);
      return target.method == nullptr ? std::nullopt : std::optional(target);
    }
    if (Method* linker = linkerFor(*method, version.pool.memberDescriptorText(index)))
      return CallTarget{CallTarget::Dispatch::Direct, linker};
  }
  const CallSiteLink* link = findCallSite(user, bci);
  if (link == nullptr || link->adapter == nullptr) return std::nullopt;
  return targetOf(*link);
}

Result<const Root*> resolveConstant(Thread& thread, Class& user, uint16_t index) {
  Tag tag = user.pool.tag(index);
  if (tag == Tag::Class) return TRY(resolveClass(thread, user, index))->mirrorRoot.get();
  return resolveOnce<const Root>(thread, user, index, [&]() -> Result<const Root*> {
    if (!thread.hasStackRoom()) return raiseStackOverflow(thread);
    Ref<Object> value = TRY(tag == Tag::String ? internString(thread, user.pool.text(user.pool.first(index)))
                                               : makeInvokeConstant(thread, user, index));
    return &user.loader->addRoot(value);
  });
}

const Root* peekConstant(Class& user, uint16_t index) {
  if (user.pool.tag(index) != Tag::Class) return resolvedAs<const Root>(user, index);
  Class* type = peekClass(user, index);
  return type == nullptr ? nullptr : type->mirrorRoot.get();
}

}  // namespace vm
