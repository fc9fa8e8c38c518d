// The VM's half of java.lang.invoke.
//
// The JDK implements a method handle as a LambdaForm, which it turns into ordinary bytecode. To link an invokedynamic
// or a call such as invokeExact, the VM asks the JDK for a static adapter method and an appendix, which is an extra
// last argument. The VM itself supplies only the linkers: invokeBasic enters a handle's LambdaForm, and linkToStatic
// and its siblings call the method that a trailing MemberName argument names.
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

// Returns the method that invokeBasic runs for this handle.
inline Method& basicEntryOf(Ref<Object> methodHandle) {
  using namespace invoke_fields;
  return *memberMethod.get(formEntry.get(form.get(methodHandle)));
}

// Returns the linker for a call of invokeBasic or a linkTo method with this descriptor. Returns null for the other
// signature-polymorphic methods.
Method* linkerFor(const Method& polymorphic, std::string_view descriptor);

struct LinkedCall {
  Method* adapter;
  Ref<Object> appendix;
};
Result<LinkedCall> linkPolymorphicCall(Thread& thread, Class& user, Method& polymorphic, const SymbolRef& descriptor);
Result<LinkedCall> linkDynamicCall(Thread& thread, Class& user, uint16_t index);
// Creates the value of a MethodType, MethodHandle or Dynamic entry.
Result<Ref<Object>> makeInvokeConstant(Thread& thread, Class& user, uint16_t index);

}  // namespace vm
