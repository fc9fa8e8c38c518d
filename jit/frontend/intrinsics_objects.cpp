// Intrinsics that ask about classes, and make or copy objects.
#include "jit/frontend/intrinsics.h"
#include "jit/library/runtime_calls.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/runtime/mirrors.h"
#include "vm/stack/frame_cursor.h"

namespace jit {

// A mirror is the java.lang.Class object of a vm::Class.
Node* Intrinsics::mirrorOf(Node* type) {
  if (const vm::Class* known = type->constantClass()) return builder_.constant(known->mirror());
  Node* root = builder_.loadMetadata(type, offsetof(vm::Class, mirrorRoot), Access::I32, kNonNull);
  return builder_.loadMetadata(root, 0, Access::Ref, instanceOf(*vm::coreClasses.classClass));
}

Node* Intrinsics::typeOfMirror(Node* mirror) {
  const vm::Ref<vm::Object> known = builder_.objectOf(mirror);
  if (known && &known->type() == vm::coreClasses.classClass) return builder_.classConstant(vm::classOf(known));
  // If mirrorOf made this mirror, its two loads are undone.
  const Node* source = mirror->root();
  if (source->isLoadOf(Alias::Immutable) && source->in(0)->is(Op::Load)) return source->in(0)->in(0);
  const Builder::Address address{mirror, vm::known::Class::vmType.offset(), Alias::Immutable,
                                 instanceOf(*vm::coreClasses.classClass)};
  return builder_.load(Access::I32, address, kNonNull);
}

bool Intrinsics::isArray() {
  Node* type = typeOfMirror(argument(0));
  if (const vm::Class* known = type->constantClass()) return yield(graph_.i32(known->isArray() ? 1 : 0));
  Node* component = builder_.loadMetadata(type, offsetof(vm::Class, component));
  return yield(builder_.truthOf({Cond::Ne, component, graph_.i32(0)}));
}

bool Intrinsics::isPrimitive() {
  Node* type = typeOfMirror(argument(0));
  if (const vm::Class* known = type->constantClass()) return yield(graph_.i32(known->isPrimitive() ? 1 : 0));
  Node* primitive = builder_.loadMetadata(type, offsetof(vm::Class, primitiveType), Access::U8);
  return yield(builder_.truthOf({Cond::Ne, primitive, graph_.i32(static_cast<int>(vm::Type::Reference))}));
}

bool Intrinsics::isInterface() {
  Node* type = typeOfMirror(argument(0));
  if (const vm::Class* known = type->constantClass()) return yield(graph_.i32(known->isInterface() ? 1 : 0));
  Node* flags = builder_.loadMetadata(type, offsetof(vm::Class, access), Access::U16);
  return yield(builder_.truthOf(
      {Cond::Ne, builder_.binary(Op::And, flags, graph_.i32(vm::AccessFlags::kInterface)), graph_.i32(0)}));
}

// The superclass of an interface is Object in the VM, but null to a Java program.
bool Intrinsics::getSuperclass() {
  constexpr float kHasSuperclassLikelihood = 0.8F;
  Node* type = typeOfMirror(argument(0));
  Node* superclass = builder_.loadMetadata(type, offsetof(vm::Class, superclass));
  Node* interfaceBit = builder_.binary(Op::And, builder_.loadMetadata(type, offsetof(vm::Class, access), Access::U16),
                                       graph_.i32(vm::AccessFlags::kInterface));
  superclass = builder_.select({Cond::Eq, interfaceBit, graph_.i32(0)}, superclass, graph_.i32(0));
  const Builder::Fork fork = builder_.fork({Cond::Ne, superclass, graph_.i32(0)}, kHasSuperclassLikelihood);
  if (fork.ifFalse != nullptr) tested_.push_back({fork.ifFalse, graph_.null()});
  if (fork.ifTrue == nullptr) return true;
  builder_.block = fork.ifTrue;
  Node* mirror = mirrorOf(builder_.assume(superclass, kNonNull));
  tested_.push_back({std::exchange(builder_.block, nullptr), mirror});
  return true;
}

bool Intrinsics::hashCode() { return yield(parser_.callLeaf(entry(identityHashOrZero), Type::I32, arguments_, false)); }

// All the handles that guardWithTest makes share their code, so each counts its own false and true results in an array.
// Optimised code uses those counts, and no longer adds to them.
bool Intrinsics::profileBoolean() {
  if (!builder_.isOptimizing()) return false;
  const vm::Ref<vm::Object> counters = builder_.objectOf(arguments_[1]);
  if (!counters || !maySpeculate() || builder_.decide({Cond::Eq, arguments_[0], graph_.i32(0)}))
    return yield(arguments_[0]);
  const int32_t ifFalse = counters->at<int32_t>(gc::Array::kElementsOffset);
  const int32_t ifTrue = counters->at<int32_t>(gc::Array::kElementsOffset + sizeof(int32_t));
  if (std::min(ifFalse, ifTrue) != 0 || std::max(ifFalse, ifTrue) < kMatureCount) return yield(arguments_[0]);
  require(ifTrue != 0 ? Cond::Ne : Cond::Eq, arguments_[0], graph_.i32(0));
  return yield(graph_.i32(ifTrue != 0 ? 1 : 0));
}

// The caller is known while compiling if the method that asks has been inlined into it.
bool Intrinsics::getCallerClass() {
  if (!parser_.method_.isCallerSensitive) return false;
  const Parser* scope = parser_.caller_;
  while (scope != nullptr && vm::isReflectionFrame(scope->method_)) scope = scope->caller_;
  return scope != nullptr && yield(builder_.constant(scope->method_.holder->mirror()));
}

// Copies a small object field by field, so that escape analysis can see through the clone.
bool Intrinsics::cloneInstance() {
  constexpr uint32_t kMostBytes = 128;
  if (parser_.at().op() == vm::Op::Invokespecial && !argument(0)->stamp.exact) parser_.speculateOnClass(arguments_[0]);
  Node* original = argument(0);
  vm::Class* type = original->stamp.klass;
  if (!original->stamp.exact || !type->isCloneable || type->hasFinalizer || type->kind != gc::ShapeKind::Instance ||
      type->instanceSize > kMostBytes)
    return false;
  Node* copy = parser_.allocate(*type);
  for (const vm::Class* each = type; each != nullptr; each = each->superclass) {
    for (const vm::Field& field : each->fields) {
      if (field.access.isStatic()) continue;
      const Access access = accessOf(field.type);
      Builder::Address target = Builder::fieldOf(copy, field);
      target.order = MemoryOrder::Plain;  // no other thread can see the copy yet
      builder_.store(access, target, builder_.load(access, Builder::fieldOf(original, field)));
    }
  }
  builder_.freezeFinalFields(*type, copy);
  return yield(copy);
}

bool Intrinsics::clone() {
  if (vm::allocationReports.keepsAllocatingNatives) return false;
  Node* original = argument(0);
  const vm::Class* type = original->stamp.klass;
  const bool mayInline = graph_.barriers->clone.kind != gc::BarrierKind::Call;
  if (type == nullptr || !type->isArray() || !mayInline) {
    if (mayInline && cloneInstance()) return true;
    yield(parser_.callRuntime(entry(cloneObject), Type::Ref, arguments_, parser_.stateInCall()));
  } else {
    const Access access = accessOf(type->elementType());
    Node* length = builder_.lengthOf(original);
    Node* array = builder_.newArray(builder_.classOf(original), access, length, parser_.stateBefore());
    builder_.copyElements(original, graph_.i32(0), array, graph_.i32(0), length, access);
    yield(array);
  }
  result_->stamp = strengthen(result_->stamp, original->stamp);
  return true;
}

bool Intrinsics::arrayLength() {
  if (!proceedIfNotNull(0)) return true;
  Node* component = builder_.loadMetadata(builder_.classOf(argument(0)), offsetof(vm::Class, component));
  if (!proceedIf({Cond::Ne, component, graph_.i32(0)})) return true;
  return yield(builder_.lengthOf(builder_.assume(argument(0), instanceOf(ArrayKind::Any))));
}

// Returns null if no path is left.
Node* Intrinsics::newArrayOfUnknownClass(Node* component) {
  constexpr float kReferenceLikelihood = 0.7F;
  // The array class is made on first use, and void has none.
  Node* type = builder_.load(Access::I32, {component, offsetof(vm::Class, arrayType), Alias::VmState});
  if (!proceedIf({Cond::Ne, type, graph_.i32(0)})) return nullptr;
  type = builder_.assume(type, kNonNull);
  const Condition isReference{Cond::Eq,
                              builder_.loadMetadata(component, offsetof(vm::Class, primitiveType), Access::U8),
                              graph_.i32(static_cast<int>(vm::Type::Reference))};
  if (maySpeculate()) {
    if (!proceedIf(isReference)) return nullptr;
  } else {
    const Builder::Fork fork = builder_.fork(isReference, kReferenceLikelihood);
    if ((builder_.block = fork.ifFalse) != nullptr) {
      Node* array = parser_.callRuntime(entry(newPrimitiveArray), Type::Ref, std::array{type, arguments_[1]},
                                        parser_.stateInCall());
      tested_.push_back({std::exchange(builder_.block, nullptr), array});
    }
    if ((builder_.block = fork.ifTrue) == nullptr) return nullptr;
  }
  return builder_.newArray(type, Access::Ref, arguments_[1], parser_.stateBefore());
}

bool Intrinsics::newArray() {
  if (vm::allocationReports.keepsAllocatingNatives) return false;
  if (!proceedIfNotNull(0) || !proceedIf({Cond::Ge, arguments_[1], graph_.i32(0)})) return true;
  Node* component = typeOfMirror(argument(0));
  vm::Class* known = component->constantClass() != nullptr ? component->constantClass()->arrayType.get() : nullptr;
  if (known == nullptr) return yield(newArrayOfUnknownClass(component));
  return yield(builder_.newArray(builder_.classConstant(*known), accessOf(known->elementType()), arguments_[1],
                                 parser_.stateBefore()));
}

bool Intrinsics::allocateInstance() {
  if (vm::allocationReports.keepsAllocatingNatives) return false;
  const vm::Ref<vm::Object> mirror = builder_.objectOf(arguments_[1]);
  if (!mirror || &mirror->type() != vm::coreClasses.classClass) {
    return !proceedIfNotNull(1) ||
           yield(parser_.callRuntime(entry(jit::allocateInstance), Type::Ref, std::array{typeOfMirror(argument(1))},
                                     parser_.stateInCall()));
  }
  vm::Class& type = vm::classOf(mirror);
  const bool isPlain = type.isInitialized() && !type.access.isAbstract() && !type.isInterface() && !type.isArray() &&
                       !type.isPrimitive() && &type != vm::coreClasses.classClass;
  return isPlain && yield(parser_.allocate(type));
}

// Reference.refersTo must not keep the referent alive, so this is a plain load and not a read of the referent field.
bool Intrinsics::refersTo() {
  return yield(builder_.truthOf(
      {Cond::Eq, builder_.load(Access::Ref, {argument(0), vm::known::Reference::referent.offset(), Alias::Any}),
       arguments_[1]}));
}

}  // namespace jit
