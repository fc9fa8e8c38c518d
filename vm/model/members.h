// The VM's descriptions of fields and methods.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "vm/classfile/access_flags.h"
#include "vm/classfile/constant_pool.h"
#include "vm/classfile/descriptor.h"
#include "vm/model/slot.h"
#include "vm/support/atomics.h"

namespace jit {
class MethodProfile;
}

namespace vm {

class Arena;
struct CallSiteLink;
struct Class;
struct DecodedMethod;
struct Instruction;
struct NativeSignature;
struct Thread;
enum class Intrinsic : uint16_t;

struct Field {
  Low<Class> holder;
  SymbolRef name;
  SymbolRef descriptor;
  Attributes attributes;
  uint32_t offset;  // in the instance, or for a static field in the holder's mirror
  AccessFlags access;
  Type type;
  bool isStable : 1;    // @Stable, in privileged code
  bool isInjected : 1;  // added by the VM, and hidden from reflection and resolution
  // A debugger's watches (debugger/breakpoints.h).
  bool isReadWatched : 1;
  bool isWriteWatched : 1;

  // Whether the field is final and not even reflection or a method handle may change it, so the compiler may fold it.
  [[nodiscard]] bool isTrustedFinal() const;
  // Whether this is the weak field of java.lang.ref.Reference, whose loads have a barrier of their own.
  [[nodiscard]] bool isReferent() const;
};

// What the interpreter does to call a method.
enum class MethodEntry : uint8_t {
  Undecoded,  // has bytecode, which must be prepared for the interpreter first
  Interpreted,
  Counted,  // interpreted, and counting towards compilation
  Compiled,
  Native,
  Leaf,          // a C++ function that needs no frame (calls/native_table.h)
  Unselectable,  // abstract, or a placeholder for a method selection that fails
  Removed,       // by a redefinition; a call throws NoSuchMethodError
  Redefined,     // calls go to Method::current
  // The linkers of java.lang.invoke (linking/method_handles.h). A linker has no code: it finds the real target from its
  // arguments and passes the call on. There is one Method for each erased descriptor.
  InvokeBasic,
  LinkToStatic,
  LinkToNative,
  LinkToSpecial,
  LinkToVirtual,
  LinkToInterface,
};

// Why a call cannot run an Unselectable method (JVMS 5.4.6).
enum class SelectionFault : uint8_t { Abstract, ConflictingDefaults, NotPublic };

// A native method that the VM implements. It throws by leaving an exception pending on the thread.
using NativeFunction = Slot (*)(Thread& thread, Slot* arguments);

// What a native method of a library is bound to. Owned by jni/native_call.cpp. The method that stands for a downcall
// has only a signature, because its function is an argument.
struct JniBinding {
  void* function;                    // JNI itself gives the address no type
  const NativeSignature* signature;  // made by the first call
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;  // exclusive
  uint16_t handler;
  uint16_t typeIndex;  // 0 catches everything

  [[nodiscard]] bool covers(int bci) const { return start <= bci && bci < end; }
};

// A Method that a class declares is the method's *identity*: tables, call sites and JNI name it, and it never moves. It
// also holds the method's first *body*, which is the bytecode and all that is derived from it. A redefinition gives it
// another body, which is a Method of the new version of the class (model/class_versions.h). A frame names a body.
struct Method {
  static constexpr int32_t kNoTableIndex = -1;
  // A virtual method that a redefinition has added has no place in the vtable, and is selected by its name.
  static constexpr int32_t kSelectedByName = -2;
  static constexpr uint64_t kTooManyLetters = ~uint64_t{0};

  // The address that compiled callers jump to. It is always valid: while the method has no compiled code, it points to
  // the stub at the start of the code cache, which calls the interpreter.
  const void* compiledEntry;
  Low<const Instruction> firstInstruction;
  uint32_t frameBytes;  // the size of an interpreter frame (interpreter/frames.h)
  MethodEntry entry;
  uint8_t argumentSlots;  // with the receiver
  Type returnType;
  // The JDK's annotations, honoured in privileged code.
  bool isHidden : 1;  // left out of stack traces; also every method of a hidden class
  bool isCallerSensitive : 1;
  bool isCompiledLambdaForm : 1;
  bool forceInline : 1;
  bool dontInline : 1;
  bool changesCurrentThread : 1;  // Thread.currentThread() may give several results in one call of it
  bool isSignaturePolymorphic : 1;
  bool isWatched : 1;     // fires entry and exit events (hooks/method_events.h)
  int32_t callCountdown;  // the interpreter calls the compiler when either countdown goes below zero
  int32_t loopCountdown;
  int32_t tableIndex;  // in the vtable, or for an interface method in InterfaceEntry::methods

  Low<Class> holder;
  Low<Class> laterVersion;  // the version that has this body, or null if the holder's first class file has it
  Low<Method> newestBody;   // of an identity whose own body has been replaced; otherwise null
  Low<Method> bodyOf;       // the identity, for a body of an installed later version; otherwise null
  SymbolRef name;
  SymbolRef descriptor;
  Attributes attributes;
  Attributes codeAttributes;
  AccessFlags access;
  uint16_t maxLocals;
  uint16_t maxStack;
  uint16_t codeLength;
  uint16_t handlerCount;
  SelectionFault selectionFault;
  // These change only while the world is stopped.
  bool isObsolete : 1;  // no call begins here: the body has been replaced, or this is an added identity, which has none
  bool hasBreakpoints : 1;
  Low<const uint8_t> codeStart;  // free of jsr and ret once the class is linked
  Low<const ExceptionHandler> handlerStart;
  Low<const uint16_t> originalBcis;    // maps each bci back to the class file's, if subroutines were inlined
  Low<const uint16_t> originalLocals;  // the same for locals, if analysis/frame_trimming.h renumbered them

  Low<DecodedMethod> decoded;
  Low<DecodedMethod> decodedPlainly;  // for frames that resume in the middle: see interpreter/decoder.h
  Low<CallSiteLink> callSites;

  Low<void> native;     // the NativeFunction, if the VM implements the method itself
  Low<void> leaf;       // for MethodEntry::Leaf: a C function of the Java arguments that cannot throw or collect
  Intrinsic intrinsic;  // the row of known/tables/intrinsics.def that describes it, or None
  JniBinding jni;
  jit::MethodProfile* profile;    // made on first use
  mutable uint64_t knownLetters;  // caches parameterLetters(); 0 if not yet computed

  [[nodiscard]] Bytes code() const { return {codeStart.get(), codeLength}; }
  [[nodiscard]] std::span<const ExceptionHandler> handlers() const { return {handlerStart.get(), handlerCount}; }
  // The Class that has this body's constant pool, and whose loader has the arena for what is derived from the body.
  [[nodiscard]] Class& version() const { return laterVersion != nullptr ? *laterVersion : *holder; }
  [[nodiscard]] const ConstantPool& pool() const;
  [[nodiscard]] Arena& arena() const;
  [[nodiscard]] Method& identity() const { return bodyOf != nullptr ? *bodyOf : const_cast<Method&>(*this); }
  // The body that a call of this identity runs.
  [[nodiscard]] Method& current() { return newestBody != nullptr ? *newestBody : *this; }
  // The Method whose attributes describe this body. A redefinition keeps a body whose code it does not change, but the
  // lines, the names of locals and the annotations are then those of the newest class file.
  [[nodiscard]] const Method& declaration() const;
  [[nodiscard]] bool isConstructor() const { return name->is("<init>"); }
  [[nodiscard]] bool isClassInitializer() const { return name->is("<clinit>"); }
  [[nodiscard]] bool isLinker() const { return entry >= MethodEntry::InvokeBasic; }
  [[nodiscard]] bool isVirtual() const { return !access.isStatic() && !access.isPrivate() && !isConstructor(); }
  [[nodiscard]] bool canBeOverridden() const;
  [[nodiscard]] int bciInClassFile(int bci) const { return originalBcis != nullptr ? originalBcis.get()[bci] : bci; }
  [[nodiscard]] int lineNumber(int bci) const;  // -1 if unknown, -2 if native

  // Packs the Type of each parameter into one byte, with the first parameter in the lowest. The result is
  // kTooManyLetters if there are more than eight. It is cached because parsing the descriptor would be most of the cost
  // of a call between the interpreter and compiled code.
  [[nodiscard]] uint64_t parameterLetters() const {
    uint64_t letters = acquire(knownLetters);
    return letters != 0 ? letters : learnLetters();
  }
  uint64_t learnLetters() const;

  [[nodiscard]] std::string qualifiedName() const;    // java.lang.String.indexOf(II)I
  [[nodiscard]] std::string sourceSignature() const;  // int java.lang.String.indexOf(int, int)

  // The compiler calls these two to redirect all later calls, from both interpreted and compiled callers. They do
  // nothing to an obsolete body, which gets no calls.
  void useCompiledCode(const void* code);
  void useInterpreter();
};

}  // namespace vm
