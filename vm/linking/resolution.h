// Resolves symbolic references to fields, methods and constants (JVMS 5.4.3).
//
// A `resolve` function may run Java code, and throws the errors that the specification names. The matching `peek`
// function never blocks, throws or collects, so the compiler can use it. It gives a result only if resolution is
// already done or needs no class to be loaded, and any Running thread may call it. Neither kind initialises a class.
#pragma once

#include <optional>

#include "vm/classes/class_resolution.h"
#include "vm/classfile/bytecode.h"
#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

struct SavedError;

// For the field instruction at `bci`, with the checks that depend on its opcode.
Result<Field*> resolveField(Thread& thread, Method& user, int bci);
Field* peekField(Method& user, int bci);

struct CallTarget {
  enum class Dispatch : uint8_t { Direct, Virtual, Interface };

  Dispatch dispatch;
  Method* method;
  // An interface that the receiver must be tested against before the call, or null. The verifier lets any object pass
  // for an interface, so the test is made at run time. For invokeinterface this is the interface named by the call,
  // unless dispatch already tests it, and failure is an IncompatibleClassChangeError. For invokespecial within an
  // interface it is that interface, and failure is an IllegalAccessError.
  Class* checkedInterface;
  // An extra last argument for invokedynamic and signature-polymorphic calls, or null.
  const Root* appendix;
};

// For the invoke instruction at `bci`. The receiver, if the opcode has one, must be checked for null even when the
// target is static (a method-handle adapter).
Result<CallTarget> resolveCall(Thread& thread, Method& user, int bci);
std::optional<CallTarget> peekCall(Method& user, int bci);

// For String, Class, MethodType, MethodHandle and Dynamic entries. A primitive dynamic constant is boxed.
Result<const Root*> resolveConstant(Thread& thread, Class& user, uint16_t index);
const Root* peekConstant(Class& user, uint16_t index);

// The outcome of linking one invokedynamic or signature-polymorphic call. It is kept for each instruction and not in
// the constant pool, because two invokedynamic instructions that share an entry are still separate call sites.
struct CallSiteLink {
  Low<CallSiteLink> next;
  uint32_t bci;
  Low<Method> adapter;  // null if linking failed
  Low<Root> appendix;
  Low<const SavedError> error;
};

// These two do the rest of field or method resolution once the class is known. If `user` is null, access is not
// checked.
Result<Field*> linkField(Thread& thread, Class* user, Class& named, const SymbolRef& name, const SymbolRef& descriptor);
Result<Method*> linkMethod(Thread& thread, Class* user, Class& named, const SymbolRef& name,
                           const SymbolRef& descriptor);
// Returns the method that invokespecial in `user` runs, given the method that was resolved through `named`. Returns
// null if default methods conflict.
Method* selectSpecial(const Class* user, const Class& named, Method& resolved);

}  // namespace vm
