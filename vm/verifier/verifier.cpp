// Checks the static constraints on code (JVMS 4.9.1), and then chooses between type checking (stack_maps.cpp) and type
// inference (inference.cpp).
#include "vm/verifier/verifier.h"

#include <algorithm>

#include "vm/analysis/subroutines.h"
#include "vm/classfile/versions.h"
#include "vm/model/loader.h"
#include "vm/verifier/types.h"

namespace vm {
namespace {

using verifier::Context;

constexpr int kFirstVersionWithStackMaps = kJava6;

int dimensionsOf(const SymbolRef& className) { return static_cast<int>(className->text().find_first_not_of('[')); }

bool isValidConstant(const ConstantPool& pool, const Bytecode& at, int version) {
  Tag tag = pool.tag(at.poolIndex());
  bool wantsWide = at.op() == Op::Ldc2W;
  if (tag == Tag::Dynamic) return (slotsOf(typeOf(pool.memberDescriptorText(at.poolIndex()))) == 2) == wantsWide;
  if (wantsWide) return tag == Tag::Long || tag == Tag::Double;
  return tag == Tag::Integer || tag == Tag::Float || tag == Tag::String || tag == Tag::MethodHandle ||
         tag == Tag::MethodType || (tag == Tag::Class && version >= kJava5);
}

bool isValidCall(const ConstantPool& pool, const Bytecode& at, int version) {
  Op op = at.op();
  Tag tag = pool.tag(at.poolIndex());
  Tag usual = op == Op::Invokedynamic     ? Tag::InvokeDynamic
              : op == Op::Invokeinterface ? Tag::InterfaceMethodref
                                          : Tag::Methodref;
  bool mayBeInInterface = version >= kJava8 && (op == Op::Invokespecial || op == Op::Invokestatic);
  if (tag != usual && !(mayBeInInterface && tag == Tag::InterfaceMethodref)) return false;
  const SymbolRef& name = pool.memberName(at.poolIndex());
  if (name->chars()[0] == '<' && (op != Op::Invokespecial || !name->is("<init>"))) return false;
  int slots = parameterSlots(pool.memberDescriptorText(at.poolIndex())) +
              (op == Op::Invokestatic || op == Op::Invokedynamic ? 0 : 1);
  if (op < Op::Invokeinterface) return true;
  // invokeinterface has a count of argument slots and a zero byte. invokedynamic has two zero bytes.
  return at.operand(3) == (op == Op::Invokeinterface ? slots : 0) && at.operand(4) == 0;
}

bool hasValidPoolOperand(const ConstantPool& pool, const Bytecode& at, int version) {
  Op op = at.op();
  uint16_t index = at.poolIndex();
  if (op <= Op::Ldc2W) return isValidConstant(pool, at, version);
  if (op <= Op::Putfield)
    return pool.tag(index) == Tag::Fieldref && dimensionsOf(pool.className(pool.memberClassIndex(index))) == 0;
  if (op <= Op::Invokedynamic) return isValidCall(pool, at, version);
  if (pool.tag(index) != Tag::Class) return false;
  int dimensions = dimensionsOf(pool.className(index));
  if (op == Op::Multianewarray) return 1 <= at.dimensions() && at.dimensions() <= dimensions;
  return op != Op::New || dimensions == 0;
}

bool makesTooManyDimensions(const ConstantPool& pool, const Bytecode& at) {
  return at.rawOp() == Op::Anewarray && pool.tag(at.poolIndex()) == Tag::Class &&
         dimensionsOf(pool.className(at.poolIndex())) >= kMaxArrayDimensions;
}

bool hasValidOperands(const Context& context, const Bytecode& at) {
  const OpcodeInfo& info = at.info();
  switch (info.format) {
    case OperandFormat::Local:
    case OperandFormat::Increment:
      return at.local() + std::max<int>({1, info.pops, info.pushes}) <= context.method.maxLocals;
    case OperandFormat::Byte:
      return at.op() != Op::Newarray || at.newArrayType() != Type::Void;
    case OperandFormat::PoolByte:
    case OperandFormat::Pool:
    case OperandFormat::PoolWide:
    case OperandFormat::Dimensions:
      return hasValidPoolOperand(context.pool, at, context.method.version().majorVersion);
    case OperandFormat::Switch:
      for (int i = 1; context.method.version().majorVersion <= kLastVersionWithSubroutines && (at.bci() + i) % 4 != 0;
           ++i) {
        if (at.operand(i) != 0) return false;  // padding
      }
      for (int i = 1; i < at.caseCount(); ++i) {
        if (at.caseKey(i - 1) >= at.caseKey(i)) return false;
      }
      return true;
    default:
      return true;
  }
}

void checkStructure(Context& context) {
  const Method& method = context.method;
  context.starts.assign(method.codeLength, false);
  for (Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    context.bci = at.bci();
    if (!at.isWellFormed()) return context.fail("opcode {} is unknown, or its operands are cut off", at.operand(0));
    if (makesTooManyDimensions(context.pool, at))
      return context.fail("Illegal anewarray instruction, array has more than {} dimensions", kMaxArrayDimensions);
    if (!hasValidOperands(context, at)) return context.fail("{} has an illegal operand", at.info().mnemonic);
    context.starts[at.bci()] = true;
  }
  for (Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    context.bci = at.bci();
    at.forEachTarget([&](int target) {
      if (!context.isInstructionStart(target)) context.fail("no instruction starts at the target {}", target);
    });
  }
  for (const ExceptionHandler& handler : method.handlers()) {
    context.bci = handler.handler;
    bool endsWell = handler.end == method.codeLength || context.isInstructionStart(handler.end);
    if (!context.isInstructionStart(handler.start) || !endsWell || !context.isInstructionStart(handler.handler)) {
      context.failWith(errors::kClassFormat, "an exception handler or its range begins or ends inside an instruction");
    }
    verifier::ValueType caught = context.caughtBy(handler);
    if (!context.isAssignable(caught, verifier::ValueType::anyThrowable()))
      context.fail("the handler catches {}, which is not a Throwable", caught.describe());
  }
}

Result<> verifyMethod(Thread& thread, Class& type, const Method& method, bool byInference) {
  Context context(thread, type, method);
  checkStructure(context);
  if (!context.failed() && !byInference) verifier::checkAgainstStackMaps(context);
  if (context.failed() || !byInference) return context.outcome();
  // Inline into a temporary copy. Linking inlines the real method later, once the whole class has been verified.
  Method inlined = method;
  TentativeArena scratch(method.arena());
  if (Problem problem = inlineSubroutines(inlined, scratch)) {
    context.fail("{}", problem.text());
    return context.outcome();
  }
  Context inlinedContext(thread, type, inlined);
  verifier::inferTypes(inlinedContext, method);
  return inlinedContext.outcome();
}

// Several threads may verify a class at once, and the first to finish links it, which may replace a method's code. So
// each method is verified from a copy taken under the lock. Returns nothing if the class is already linked.
std::optional<Method> copyIfUnlinked(const Method& method) {
  port::LockGuard guard(hierarchyLock());
  return method.version().state == ClassState::Loaded ? std::optional(method) : std::nullopt;
}

Result<> verifyMethods(Thread& thread, Class& type, bool byInference) {
  for (const Method& shared : type.methods) {
    std::optional<Method> method = copyIfUnlinked(shared);
    if (!method) break;
    if (method->codeLength > 0) TRY(verifyMethod(thread, type.identity(), *method, byInference));
  }
  return {};
}

}  // namespace

Result<> verifyClass(Thread& thread, Class& type) {
  if (type.majorVersion >= kFirstVersionWithStackMaps) {
    Result<> checked = verifyMethods(thread, type, false);
    bool mayFallBack = type.majorVersion == kFirstVersionWithStackMaps &&
                       (pendingIs(thread, errors::kVerify) || pendingIs(thread, errors::kClassFormat));
    if (!mayFallBack) return checked;
    thread.takeException();
  }
  return verifyMethods(thread, type, true);
}

}  // namespace vm
