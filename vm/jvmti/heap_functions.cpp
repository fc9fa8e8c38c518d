// FollowReferences and IterateThroughHeap. Their callbacks run on the calling thread while the world is stopped.
#include "gc/heap.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/reference_walk.h"
#include "vm/jvmti/tags.h"
#include "vm/model/core_classes.h"
#include "vm/model/typed_values.h"
#include "vm/runtime/strings.h"

namespace vm::jvmti {
namespace {

jlong sizeOf(Ref<Object> object) { return static_cast<jlong>(gc::objectSize(object.get())); }
jint lengthOf(Ref<Object> object) { return object->type().isArray() ? object.as<Array>()->length : -1; }
bool goesOn(jint control) { return (control & JVMTI_VISIT_ABORT) == 0; }
// The specification numbers the primitive types by their letters in a descriptor, as Type does.
jvmtiPrimitiveType primitiveTypeOf(Type type) { return static_cast<jvmtiPrimitiveType>(type); }

// What an agent has asked of a walk, with the callbacks that the two functions share.
struct Reporter {
  ObjectTags& tags;
  jint filter;
  const Class* onlyClass;  // or null for all
  jvmtiHeapCallbacks callbacks;
  void* userData;

  [[nodiscard]] jlong classTagOf(Ref<Object> object) const { return tags.get(object->type().mirror()); }

  // A callback may change tags, so this is asked again before each one.
  [[nodiscard]] bool wants(Ref<Object> object) const {
    if (onlyClass != nullptr && &object->type() != onlyClass) return false;
    if (filter == 0) return true;
    const jint traits = (tags.get(object) != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                        (classTagOf(object) != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return (filter & traits) == 0;
  }

  // Each of the remaining functions returns false if a callback has aborted the walk.
  [[nodiscard]] bool reportObject(Ref<Object> object) const {
    if (callbacks.heap_iteration_callback == nullptr || !wants(object)) return true;
    EditableTag tag(tags, object);
    return goesOn(callbacks.heap_iteration_callback(classTagOf(object), sizeOf(object), tag.pointer(), lengthOf(object),
                                                    userData));
  }

  [[nodiscard]] bool reportPrimitives(Ref<Object> object, FieldIndexes& indexes) const {
    return object->type().isArray() ? reportElements(object.as<Array>())
                                    : reportFields(object, indexes) && reportCharacters(object);
  }

  [[nodiscard]] bool reportFields(Ref<Object> object, FieldIndexes& indexes) const {
    if (callbacks.primitive_field_callback == nullptr) return true;
    const Class* mirrored = classMirroredBy(object);
    const auto kind = mirrored != nullptr ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD;
    for (const IndexedField& field :
         mirrored != nullptr ? indexes.of(*mirrored).statics : indexes.of(object->type()).instance) {
      if (field.type == Type::Reference || !wants(object)) continue;
      const jvmtiHeapReferenceInfo info{.field = {field.index}};
      const jvalue value{.j = loadValue(object, field.offset, field.type).as<jlong>()};
      EditableTag tag(tags, object);
      if (!goesOn(callbacks.primitive_field_callback(kind, &info, classTagOf(object), tag.pointer(), value,
                                                     primitiveTypeOf(field.type), userData)))
        return false;
    }
    return true;
  }

  [[nodiscard]] bool reportElements(Ref<Array> array) const {
    const Type type = array->type().elementType();
    if (callbacks.array_primitive_value_callback == nullptr || type == Type::Reference || !wants(array)) return true;
    EditableTag tag(tags, array);
    return goesOn(callbacks.array_primitive_value_callback(classTagOf(array), sizeOf(array), tag.pointer(),
                                                           array->length, primitiveTypeOf(type),
                                                           array->elements<char>().data(), userData));
  }

  [[nodiscard]] bool reportCharacters(Ref<Object> object) const {
    if (callbacks.string_primitive_value_callback == nullptr || &object->type() != coreClasses.string) return true;
    if (!isConstructed(object) || !wants(object)) return true;
    const std::u16string chars = stringChars(object);
    EditableTag tag(tags, object);
    return goesOn(callbacks.string_primitive_value_callback(classTagOf(object), sizeOf(object), tag.pointer(),
                                                            reinterpret_cast<const jchar*>(chars.data()),
                                                            static_cast<jint>(chars.size()), userData));
  }
};

class Follower final : public ReferenceWalk {
 public:
  explicit Follower(const Reporter& reporter) : reporter_(reporter) {}

 private:
  // The filters choose what is reported. They do not limit what is followed.
  Step onReference(const Reference& reference) override {
    const auto& [kind, referrer, target, index, root] = reference;
    const jvmtiHeapReferenceCallback callback = reporter_.callbacks.heap_reference_callback;
    if (callback == nullptr || !reporter_.wants(target)) return Step::Follow;
    const std::optional<jvmtiHeapReferenceInfo> info = infoOf(reference);
    // An object that refers to itself has one tag, and the callback gets the same pointer twice.
    EditableTag tag(reporter_.tags, target);
    EditableTag referrerTag(reporter_.tags, referrer == target ? nullptr : referrer);
    const jint control =
        callback(kind, info ? &*info : nullptr, reporter_.classTagOf(target),
                 referrer ? reporter_.classTagOf(referrer) : 0, sizeOf(target), tag.pointer(),
                 referrer == target ? tag.pointer() : referrerTag.pointer(), lengthOf(target), reporter_.userData);
    if (!goesOn(control)) return Step::Abort;
    return (control & JVMTI_VISIT_OBJECTS) != 0 ? Step::Follow : Step::Skip;
  }

  bool onVisit(Ref<Object> object) override { return reporter_.reportPrimitives(object, fieldIndexes); }

  [[nodiscard]] std::optional<jvmtiHeapReferenceInfo> infoOf(const Reference& reference) const {
    switch (reference.kind) {
      case JVMTI_HEAP_REFERENCE_FIELD:
      case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        return {{.field = {reference.index}}};
      case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        return {{.array = {reference.index}}};
      case JVMTI_HEAP_REFERENCE_CONSTANT_POOL:
        return {{.constant_pool = {reference.index}}};
      case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
      case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        return infoOfLocal(*reference.root);
      default:
        return std::nullopt;
    }
  }

  [[nodiscard]] jvmtiHeapReferenceInfo infoOfLocal(const HeapRoot& root) const {
    const jlong threadTag = root.javaThread ? reporter_.tags.get(root.javaThread) : 0;
    const jlong threadId = root.javaThread ? idOfThread(root.javaThread) : 0;
    jmethodID method = root.method != nullptr ? idOfBody(*root.method) : nullptr;
    if (root.kind == HeapRoot::Kind::JniLocal) return {.jni_local = {threadTag, threadId, root.depth, method}};
    return {.stack_local = {threadTag, threadId, root.depth, method, locationOf(*root.method, root.bci), root.slot}};
  }

  const Reporter& reporter_;
};

// Checks the class, and runs `walk` with the heap stopped.
jvmtiError runWalk(Call& call, jint filter, jclass onlyClass, const jvmtiHeapCallbacks& callbacks, const void* userData,
                   FunctionRef<void(const Reporter&)> walk) {
  const Class* type = classOf(onlyClass);
  if (type == nullptr && onlyClass != nullptr) return JVMTI_ERROR_INVALID_CLASS;
  if (type != nullptr) entry::keepLoaded(*type);
  sendOutstandingFrees(call.env, call.thread);
  const StoppedHeap stopped(call.thread);
  walk({tagsOf(call.env), filter, type, callbacks, const_cast<void*>(userData)});
  return JVMTI_ERROR_NONE;
}

jvmtiError followReferences(Call& call, jint filter, jclass onlyClass, ObjectOrNull start,
                            const jvmtiHeapCallbacks& callbacks, const void* userData) {
  return runWalk(call, filter, onlyClass, callbacks, userData, [&](const Reporter& reporter) {
    Follower follower(reporter);
    start ? follower.walkFrom(start.get()) : follower.walkFromRoots();
  });
}

jvmtiError iterateThroughHeap(Call& call, jint filter, jclass onlyClass, const jvmtiHeapCallbacks& callbacks,
                              const void* userData) {
  return runWalk(call, filter, onlyClass, callbacks, userData, [](const Reporter& reporter) {
    FieldIndexes indexes;
    bool isGoingOn = true;
    forEachHeapObject([&](Ref<Object> object) {
      isGoingOn = isGoingOn && reporter.reportObject(object) && reporter.reportPrimitives(object, indexes);
    });
  });
}

}  // namespace

void addHeapFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, FollowReferences, followReferences, kLive, Capability::TagObjects);
  JVMTI_ENTRY(registry, IterateThroughHeap, iterateThroughHeap, kLive, Capability::TagObjects);
}

}  // namespace vm::jvmti
