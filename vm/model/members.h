// Fields and methods.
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

struct CallSiteLink;
struct Class;
struct DecodedMethod;
struct Instruction;
struct JniCallInterface;
struct Thread;

struct Field {
  Low<Class> holder;
  SymbolRef name;
  SymbolRef descriptor;
  Attributes attributes;
  uint32_t offset;  // in the instance, or for a static field in the holder's mirror
  AccessFlags access;
  Type type;
  bool isStable : 1;    // @Stable, in privileged code
  bool isInjected : 1;  // the VM's own, hidden from reflection and resolution

  // Reflection and method handles may not change it, so compilers may fold it.
  [[nodiscard]] bool isTrustedFinal() const;
  // Whether this is the weak field of java.lang.ref.Reference, whose loads have a barrier of their own.
  [[nodiscard]] bool isReferent() const;
};

// What the interpreter does to call a method.
enum class MethodEntry : uint8_t {
  Undecoded,
  Interpreted,
  Counted,  // interpreted, and counting towards compilation
  Compiled,
  Native,
  Leaf,
  Unselectable,  // abstract, or what stands in an interface table for a selection that fails
  // The linkers of java.lang.invoke, one Method for each erased descriptor. Each goes on to another method.
  InvokeBasic,
  LinkToStatic,
  LinkToSpecial,
  LinkToVirtual,
  LinkToInterface,
};

// Why a call cannot run an Unselectable method (JVMS 5.4.6).
enum class SelectionFault : uint8_t { Abstract, ConflictingDefaults, NotPublic };

// Reports an exception by leaving it pending.
using NativeFunction = Slot (*)(Thread& thread, Slot* arguments);

// What a native method of a library is bound to. Owned by jni/native_call.cpp.
struct JniBinding {
  void* function;                   // JNI itself gives the address no type
  JniCallInterface* callInterface;  // made by the first call
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;  // exclusive
  uint16_t handler;
  uint16_t typeIndex;  // 0 catches everything

  [[nodiscard]] bool covers(int bci) const { return start <= bci && bci < end; }
};

struct Method {
  static constexpr int32_t kNoTableIndex = -1;
  static constexpr uint64_t kTooManyLetters = ~uint64_t{0};

  // What compiled code calls; always valid. It starts as the stub at the start of the code cache.
  const void* compiledEntry;
  Low<const Instruction> firstInstruction;
  uint32_t frameBytes;  // of the interpreter's slots
  MethodEntry entry;
  uint8_t argumentSlots;  // with the receiver
  Type returnType;
  // The JDK's annotations, honoured in privileged code.
  bool isHidden : 1;  // left out of stack traces; also every method of a hidden class
  bool isCallerSensitive : 1;
  bool isCompiledLambdaForm : 1;
  bool forceInline : 1;
  bool dontInline : 1;
  bool isSignaturePolymorphic : 1;
  bool isWatched : 1;     // announces its entries and exits (hooks/method_events.h)
  int32_t callCountdown;  // the interpreter tells the compiler when either goes below zero
  int32_t loopCountdown;
  int32_t tableIndex;  // in the vtable, or if the holder is an interface in its method table

  Low<Class> holder;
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
  Low<const uint8_t> codeStart;  // free of jsr and ret once the class is linked
  Low<const ExceptionHandler> handlerStart;
  Low<const uint16_t> originalBcis;    // by bci, if subroutines were inlined
  Low<const uint16_t> originalLocals;  // by local, if they were renumbered (analysis/frame_trimming.h)

  Low<DecodedMethod> decoded;
  Low<DecodedMethod> decodedPlainly;  // for frames that resume in the middle: see interpreter/decoder.h
  Low<CallSiteLink> callSites;

  Low<void> native;  // the NativeFunction, if the VM implements the method itself
  Low<void> leaf;    // for MethodEntry::Leaf: a C function of the Java arguments that cannot throw or collect
  JniBinding jni;
  jit::MethodProfile* profile;    // made on first use
  mutable uint64_t knownLetters;  // of parameterLetters(), or 0

  [[nodiscard]] Bytes code() const { return {codeStart.get(), codeLength}; }
  [[nodiscard]] std::span<const ExceptionHandler> handlers() const { return {handlerStart.get(), handlerCount}; }
  [[nodiscard]] const ConstantPool& pool() const;
  [[nodiscard]] bool isConstructor() const { return name->is("<init>"); }
  [[nodiscard]] bool isClassInitializer() const { return name->is("<clinit>"); }
  [[nodiscard]] bool isLinker() const { return entry >= MethodEntry::InvokeBasic; }
  [[nodiscard]] bool isVirtual() const { return !access.isStatic() && !access.isPrivate() && !isConstructor(); }
  [[nodiscard]] bool canBeOverridden() const;
  [[nodiscard]] int lineNumber(int bci) const;  // -1 if unknown, -2 if native

  // The Type of each of up to eight parameters, one to a byte, with the first in the lowest. Reading the descriptor
  // would be most of the cost of a call between the interpreter and compiled code.
  [[nodiscard]] uint64_t parameterLetters() const {
    uint64_t letters = acquire(knownLetters);
    return letters != 0 ? letters : learnLetters();
  }
  uint64_t learnLetters() const;

  [[nodiscard]] std::string qualifiedName() const;    // java.lang.String.indexOf(II)I
  [[nodiscard]] std::string sourceSignature() const;  // int java.lang.String.indexOf(int, int)

  // For the compiler: where both kinds of caller go from now on.
  void useCompiledCode(const void* code);
  void useInterpreter();
};

}  // namespace vm
