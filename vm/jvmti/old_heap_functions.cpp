// The four heap walks of JVMTI 1.0, which heap_functions.cpp has superseded. Their callbacks run on the calling thread
// while the world is stopped.
#include "gc/heap.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/reference_walk.h"
#include "vm/jvmti/tags.h"
#include "vm/model/core_classes.h"

namespace vm::jvmti {
namespace {

// The three things that every callback is told about an object.
struct Described {
  Described(ObjectTags& tags, Ref<Object> object)
      : classTag(tags.get(object->type().mirror())),
        size(static_cast<jlong>(gc::objectSize(object.get()))),
        tag(tags, object) {}

  jlong classTag;
  jlong size;
  EditableTag tag;
};

// The old kinds are in the same order as the new. They have none for a superclass.
jvmtiHeapRootKind rootKindOf(jvmtiHeapReferenceKind kind) {
  return static_cast<jvmtiHeapRootKind>(kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL + JVMTI_HEAP_ROOT_JNI_GLOBAL);
}
jvmtiObjectReferenceKind referenceKindOf(jvmtiHeapReferenceKind kind) {
  return kind == JVMTI_HEAP_REFERENCE_SUPERCLASS ? JVMTI_REFERENCE_CLASS : static_cast<jvmtiObjectReferenceKind>(kind);
}

struct Callbacks {
  jvmtiHeapRootCallback ofRoots;
  jvmtiStackReferenceCallback ofStacks;
  jvmtiObjectReferenceCallback ofObjects;
  void* userData;
};

class OldFollower final : public ReferenceWalk {
 public:
  OldFollower(ObjectTags& tags, const Callbacks& callbacks) : tags_(tags), callbacks_(callbacks) {}

 private:
  Step onReference(const Reference& reference) override {
    const jvmtiIterationControl control = reference.root != nullptr ? reportRoot(reference) : reportEdge(reference);
    if (control == JVMTI_ITERATION_ABORT) return Step::Abort;
    return control == JVMTI_ITERATION_CONTINUE && callbacks_.ofObjects != nullptr ? Step::Follow : Step::Skip;
  }

  // These functions promise to report the roots first, so it is too late to report one now.
  Step onHidden(const Reference& /*asRoot*/) override { return Step::Follow; }

  jvmtiIterationControl reportEdge(const Reference& reference) {
    Described target(tags_, reference.target);
    return callbacks_.ofObjects(referenceKindOf(reference.kind), target.classTag, target.size, target.tag.pointer(),
                                tags_.get(reference.referrer), reference.index, callbacks_.userData);
  }

  jvmtiIterationControl reportRoot(const Reference& reference) {
    const HeapRoot& root = *reference.root;
    const bool isLocal = root.kind == HeapRoot::Kind::StackLocal || root.kind == HeapRoot::Kind::JniLocal;
    if (isLocal ? callbacks_.ofStacks == nullptr : callbacks_.ofRoots == nullptr) return JVMTI_ITERATION_CONTINUE;
    const jvmtiHeapRootKind kind = rootKindOf(reference.kind);
    Described target(tags_, root.object);
    if (!isLocal)
      return callbacks_.ofRoots(kind, target.classTag, target.size, target.tag.pointer(), callbacks_.userData);
    return callbacks_.ofStacks(
        kind, target.classTag, target.size, target.tag.pointer(), root.javaThread ? tags_.get(root.javaThread) : 0,
        root.depth, root.method != nullptr ? idOfBody(*root.method) : nullptr, root.slot, callbacks_.userData);
  }

  ObjectTags& tags_;
  Callbacks callbacks_;
};

jvmtiError follow(Call& call, Handle<Object> startOrNull, const Callbacks& callbacks) {
  sendOutstandingFrees(call.env, call.thread);
  const StoppedHeap stopped(call.thread);
  OldFollower follower(tagsOf(call.env), callbacks);
  startOrNull ? follower.walkFrom(startOrNull) : follower.walkFromRoots();
  return JVMTI_ERROR_NONE;
}

jvmtiError iterateFromObject(Call& call, Handle<Object> start, NotNull<jvmtiObjectReferenceCallback> callback,
                             const void* userData) {
  return follow(call, start, {nullptr, nullptr, callback.pointer, const_cast<void*>(userData)});
}

jvmtiError iterateFromRoots(Call& call, jvmtiHeapRootCallback ofRoots, jvmtiStackReferenceCallback ofStacks,
                            jvmtiObjectReferenceCallback ofObjects, const void* userData) {
  return follow(call, nullptr, {ofRoots, ofStacks, ofObjects, const_cast<void*>(userData)});
}

jvmtiError iterateOverInstances(Call& call, Class& type, jvmtiHeapObjectFilter filter,
                                NotNull<jvmtiHeapObjectCallback> callback, const void* userData) {
  if (filter != JVMTI_HEAP_OBJECT_TAGGED && filter != JVMTI_HEAP_OBJECT_UNTAGGED && filter != JVMTI_HEAP_OBJECT_EITHER)
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  sendOutstandingFrees(call.env, call.thread);
  ObjectTags& tags = tagsOf(call.env);
  const StoppedHeap stopped(call.thread);
  bool isAborted = false;
  forEachHeapObject([&](Ref<Object> object) {
    if (isAborted || !object->type().isSubtypeOf(type)) return;
    Described found(tags, object);
    if (filter == (*found.tag.pointer() != 0 ? JVMTI_HEAP_OBJECT_UNTAGGED : JVMTI_HEAP_OBJECT_TAGGED)) return;
    isAborted = callback.pointer(found.classTag, found.size, found.tag.pointer(), const_cast<void*>(userData)) ==
                JVMTI_ITERATION_ABORT;
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError iterateOverHeap(Call& call, jvmtiHeapObjectFilter filter, NotNull<jvmtiHeapObjectCallback> callback,
                           const void* userData) {
  return iterateOverInstances(call, *coreClasses.object, filter, callback, userData);
}

}  // namespace

void addOldHeapFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, IterateOverObjectsReachableFromObject, iterateFromObject, kLive, Capability::TagObjects);
  JVMTI_ENTRY(registry, IterateOverReachableObjects, iterateFromRoots, kLive, Capability::TagObjects);
  JVMTI_ENTRY(registry, IterateOverHeap, iterateOverHeap, kLive, Capability::TagObjects);
  JVMTI_ENTRY(registry, IterateOverInstancesOfClass, iterateOverInstances, kLive, Capability::TagObjects);
}

}  // namespace vm::jvmti
