// Turning symbolic references into classes, fields, methods and constants (JVMS 5.4.3).
//
// Each `resolve` function may run Java code and throws what the specification names. Its `peek` twin never blocks,
// throws or collects, and answers only if resolution is done or needs no class to be loaded; any thread that is
// not at a safepoint may call it. None of them initialises a class.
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
  // For invokeinterface: the interface named by the call, if the receiver must be checked against it apart from
  // dispatch. An IncompatibleClassChangeError if that fails. For invokespecial in an interface: that interface, since
  // the verifier lets any object pass for one. An IllegalAccessError if that fails.
  Class* checkedInterface;
  // For invokedynamic and signature-polymorphic calls: one more argument, after the others. Or null.
  const Root* appendix;
};

// For the invoke instruction at `bci`. The receiver, if the opcode has one, must be checked for null even when the
// target is static (a method-handle adapter).
Result<CallTarget> resolveCall(Thread& thread, Method& user, int bci);
std::optional<CallTarget> peekCall(Method& user, int bci);

// For String, Class, MethodType, MethodHandle and Dynamic entries. A primitive dynamic constant is boxed.
Result<const Root*> resolveConstant(Thread& thread, Class& user, uint16_t index);
const Root* peekConstant(Class& user, uint16_t index);

// A linked invokedynamic or signature-polymorphic call.
struct CallSiteLink {
  Low<CallSiteLink> next;
  uint32_t bci;
  Low<Method> adapter;  // null if linking failed
  Low<Root> appendix;
  Low<const SavedError> error;
};

// The whole of field or method resolution once the class is known; with no `user`, access is not checked.
Result<Field*> linkField(Thread& thread, Class* user, Class& named, const SymbolRef& name, const SymbolRef& descriptor);
Result<Method*> linkMethod(Thread& thread, Class* user, Class& named, const SymbolRef& name,
                           const SymbolRef& descriptor);
// What invokespecial in `user` runs for a method that was found through `named`. Null if default methods conflict.
Method* selectSpecial(const Class* user, const Class& named, Method& resolved);

}  // namespace vm
