#include "vm/jvmti/reference_walk.h"

#include <utility>

#include "vm/classes/pool_entries.h"
#include "vm/runtime/mirrors.h"

namespace vm::jvmti {
namespace {

jvmtiHeapReferenceKind kindOf(HeapRoot::Kind kind) {
  switch (kind) {
    case HeapRoot::Kind::JniGlobal:
      return JVMTI_HEAP_REFERENCE_JNI_GLOBAL;
    case HeapRoot::Kind::PermanentClass:
      return JVMTI_HEAP_REFERENCE_SYSTEM_CLASS;
    case HeapRoot::Kind::Monitor:
      return JVMTI_HEAP_REFERENCE_MONITOR;
    case HeapRoot::Kind::StackLocal:
      return JVMTI_HEAP_REFERENCE_STACK_LOCAL;
    case HeapRoot::Kind::JniLocal:
      return JVMTI_HEAP_REFERENCE_JNI_LOCAL;
    case HeapRoot::Kind::Thread:
      return JVMTI_HEAP_REFERENCE_THREAD;
    default:
      return JVMTI_HEAP_REFERENCE_OTHER;
  }
}

Reference asReference(const HeapRoot& root) {
  return {kindOf(root.kind), nullptr, root.object, Reference::kNoIndex, &root};
}

}  // namespace

std::vector<bool>::reference ReferenceWalk::Marks::operator[](Ref<Object> object) {
  constexpr size_t kPieceBits = size_t{1} << 20;
  const size_t number = gc::CompressedRef::of(object.get()).bits;
  if (number / kPieceBits >= pieces_.size()) pieces_.resize(number / kPieceBits + 1);
  std::vector<bool>& piece = pieces_[number / kPieceBits];
  if (piece.empty()) piece.resize(kPieceBits);
  return piece[number % kPieceBits];
}

void ReferenceWalk::walkFromRoots() {
  startsAtRoots_ = true;
  forEachHeapRoot([&](const HeapRoot& root) { reportRoot(root); });
  drain();
  // These wait until now, so that an object which the program can reach is never shown as a root.
  while (!hidden_.empty() && !isAborted_) {
    const HeapRoot root{HeapRoot::Kind::Other, Ref<Object>(hidden_.back())};
    hidden_.pop_back();
    if (!isReached_[root.object]) take(onHidden(asReference(root)), root.object);
    drain();
  }
}

void ReferenceWalk::walkFrom(Ref<Object> start) {
  take(Step::Follow, start);
  drain();
}

void ReferenceWalk::take(Step step, Ref<Object> target) {
  isAborted_ |= step == Step::Abort;
  if (step != Step::Follow || isReached_[target]) return;
  isReached_[target] = true;
  unvisited_.push_back(target.get());
}

void ReferenceWalk::report(const Reference& reference) {
  if (reference.target && !isAborted_) take(onReference(reference), reference.target);
}

void ReferenceWalk::reportRoot(const HeapRoot& root) { report(asReference(root)); }

void ReferenceWalk::noteHidden(Ref<Object> target) {
  if (startsAtRoots_ && target && !isReached_[target]) hidden_.push_back(target.get());
}

void ReferenceWalk::drain() {
  while (!unvisited_.empty() && !isAborted_) {
    const Ref<Object> object(unvisited_.back());
    unvisited_.pop_back();
    visit(object);
    isAborted_ = isAborted_ || !onVisit(object);
  }
}

void ReferenceWalk::visit(Ref<Object> object) {
  const Class& type = object->type();
  if (type.isArray()) {
    report({JVMTI_HEAP_REFERENCE_CLASS, object, type.mirror()});
    const jint count = type.elementType() == Type::Reference ? object.as<Array>()->length : 0;
    for (jint i = 0; i < count && !isAborted_; ++i)
      report({JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, object, object->peekReference(Array::referenceOffset(i)), i});
    return;
  }
  if (const Class* mirrored = classMirroredBy(object)) return visitClass(object, *mirrored);
  const FieldIndexes::OfClass& fields = fieldIndexes.of(type);
  report({JVMTI_HEAP_REFERENCE_CLASS, object, type.mirror()});
  visitFields(object, JVMTI_HEAP_REFERENCE_FIELD, fields.instance);
  for (const uint32_t offset : fields.injectedReferences) noteHidden(object->peekReference(offset));
  if (startsAtRoots_ && known::VirtualThread::klass.is(type))
    forEachRootOfParked(object, [&](const HeapRoot& root) { reportRoot(root); });
}

void ReferenceWalk::visitFields(Ref<Object> holder, jvmtiHeapReferenceKind kind,
                                const std::vector<IndexedField>& fields) {
  for (const IndexedField& field : fields) {
    if (field.type == Type::Reference) report({kind, holder, holder->peekReference(field.offset), field.index});
  }
}

// The specification describes a class by what it stands for, and not by the fields of java.lang.Class.
void ReferenceWalk::visitClass(Ref<Object> mirror, const Class& type) {
  forEachInstanceField(mirror->type(), [&](const Field& field) {
    if (field.type == Type::Reference) noteHidden(mirror->peekReference(field.offset));
  });
  if (startsAtRoots_ && !type.loader->isPermanent && visitedLoaders_.insert(type.loader).second)
    forEachRootOfLoader(*type.loader, [&](const HeapRoot& root) { noteHidden(root.object); });
  if (type.isArray()) return;

  // As the specification says, there is no reference to the superclass java.lang.Object.
  if (type.superclass != nullptr && type.superclass->superclass != nullptr)
    report({JVMTI_HEAP_REFERENCE_SUPERCLASS, mirror, type.superclass->mirror()});
  report({JVMTI_HEAP_REFERENCE_CLASS_LOADER, mirror, type.loader->object()});
  report({JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, mirror, mirror->peekReference(protectionDomainField().offset())});
  const KnownField<> signers = known::Class::signers.exists() ? known::Class::signers : known::Class::vmSigners;
  report({JVMTI_HEAP_REFERENCE_SIGNERS, mirror, mirror->peekReference(signers.offset())});
  visitConstants(mirror, type.newestVersion());
  for (const Class* interface : type.directInterfaces)
    report({JVMTI_HEAP_REFERENCE_INTERFACE, mirror, interface->mirror()});
  visitFields(mirror, JVMTI_HEAP_REFERENCE_STATIC_FIELD, fieldIndexes.of(type).statics);
}

void ReferenceWalk::visitConstants(Ref<Object> mirror, const Class& type) {
  for (size_t index = 1; index < type.pool.entries.size(); ++index) {
    const Tag tag = type.pool.tag(index);
    Ref<Object> constant;
    if (const Class* named = tag == Tag::Class ? resolvedAs<Class>(type, index) : nullptr) constant = named->mirror();
    if (const Root* string = tag == Tag::String ? resolvedAs<Root>(type, index) : nullptr) constant = string->load();
    report({JVMTI_HEAP_REFERENCE_CONSTANT_POOL, mirror, constant, static_cast<jint>(index)});
  }
}

}  // namespace vm::jvmti
