// The VM's half of java.lang.invoke.
#pragma once

#include "vm/known/known.h"
#include "vm/linking/resolution.h"

namespace vm {

namespace invoke_fields {
inline constinit KnownField<> form{"java/lang/invoke/MethodHandle", "form"};
inline constinit KnownField<> formEntry{"java/lang/invoke/LambdaForm", "vmentry"};
// The method of a resolved MemberName. For linkToVirtual and linkToInterface, selectMethod then dispatches on it.
inline constinit KnownField<Method*> memberMethod{"java/lang/invoke/MemberName", "vmMethod"};
inline constinit KnownField<> callSiteTarget{"java/lang/invoke/CallSite", "target"};
}  // namespace invoke_fields

// What invokeBasic on the handle calls.
inline Method& basicEntryOf(Ref<Object> methodHandle) {
  using namespace invoke_fields;
  return *memberMethod.get(formEntry.get(form.get(methodHandle)));
}

// The linker that a call of invokeBasic or linkTo… with this descriptor runs; null for other polymorphic methods.
Method* linkerFor(const Method& polymorphic, std::string_view descriptor);

struct LinkedCall {
  Method* adapter;
  Ref<Object> appendix;
};
Result<LinkedCall> linkPolymorphicCall(Thread& thread, Class& user, Method& polymorphic, const SymbolRef& descriptor);
Result<LinkedCall> linkDynamicCall(Thread& thread, Class& user, uint16_t index);
// For MethodType, MethodHandle and Dynamic entries.
Result<Ref<Object>> makeInvokeConstant(Thread& thread, Class& user, uint16_t index);

}  // namespace vm
