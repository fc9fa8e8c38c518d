// The VM's half of java.lang.invoke.
//
// The JDK implements a method handle as a LambdaForm, which it turns into ordinary bytecode. To link an invokedynamic
// or a call such as invokeExact, the VM asks the JDK for a static adapter method and an appendix, which is an extra
// last argument. The VM itself supplies only the linkers: invokeBasic enters a handle's LambdaForm, and linkToStatic
// and its siblings call the method that a trailing MemberName argument names. The trailing argument of linkToNative is
// a NativeEntryPoint, which names a native method that stands for a downcall.
#pragma once

#include "vm/code/native_signature.h"
#include "vm/known/known.h"
#include "vm/linking/resolution.h"
#include "vm/support/function_ref.h"

namespace vm {

// Returns the method that invokeBasic runs for this handle.
inline Method& basicEntryOf(Ref<Object> methodHandle) {
  return *known::MemberName::vmMethod.get(known::LambdaForm::vmentry.get(known::MethodHandle::form.get(methodHandle)));
}

// Returns the linker for a call of invokeBasic or a linkTo method with this descriptor. Returns null for the other
// signature-polymorphic methods.
Method* linkerFor(const Method& polymorphic, std::string_view descriptor);
// Returns the native method that makes the downcalls of this signature. Like a linker, it is made once and never freed,
// so compiled code may refer to it without keeping a NativeEntryPoint alive.
Method& downcallMethodFor(const NativeSignature& signature);
// Visits the linkers and the methods of downcalls, which no class lists.
void forEachLinker(FunctionRef<void(const Method&)> visit);

struct LinkedCall {
  Method* adapter;
  Ref<Object> appendix;
};
Result<LinkedCall> linkPolymorphicCall(Thread& thread, Class& user, Method& polymorphic, const SymbolRef& descriptor);
Result<LinkedCall> linkDynamicCall(Thread& thread, Class& user, uint16_t index);
// Creates the value of a MethodType, MethodHandle or Dynamic entry.
Result<Ref<Object>> makeInvokeConstant(Thread& thread, Class& user, uint16_t index);

// Reads the bootstrap method of a Dynamic or InvokeDynamic entry: its pool index, a count, and its arguments' indexes.
ByteReader bootstrapEntryOf(const Class& user, uint16_t index);

}  // namespace vm
