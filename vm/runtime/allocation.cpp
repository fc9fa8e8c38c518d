#include "vm/runtime/allocation.h"

#include "gc/heap.h"
#include "vm/model/core_classes.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/runtime/allocation_sampler.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/references.h"

namespace vm {
namespace {

// The collector hands out zeroed memory, so only the class needs to be stored.
Ref<Object> withHeader(gc::Object* memory, Class& type) {
  memory->shapeAddress = lowAddress(&type);
  return Ref<Object>(static_cast<Object*>(memory));
}

// `fill` completes the object, so that an agent which is sampling allocations can be shown it.
template <typename Fill>
[[gnu::noinline]] Result<Ref<Object>> allocateSlowly(Thread& thread, Class& type, size_t bytes, Fill fill) {
  gc::Object* memory = theVm.heap->allocate(thread, bytes);
  if (memory == nullptr) [[unlikely]]
    return raiseOutOfMemory(thread, kHeapSpaceMessage);
  const bool isSample = sampleAllocation(thread, type, bytes);
  const Ref<Object> object = withHeader(memory, type);
  fill(object);
  return isSample ? reportSample(thread, object) : object;
}

template <typename Fill>
Result<Ref<Object>> allocate(Thread& thread, Class& type, size_t bytes, Fill fill) {
  port::checkMayReachSafepoint();
  // The fast path bumps a pointer in the thread's own allocation buffer.
  gc::Object* memory = thread.bump(bytes);
  if (memory == nullptr) [[unlikely]]
    return allocateSlowly(thread, type, bytes, fill);
  const Ref<Object> object = withHeader(memory, type);
  fill(object);
  return object;
}

// Object's constructor normally registers an object for finalisation. A clone runs no constructor, so this does it.
Result<Ref<Object>> withFinalizer(Thread& thread, Ref<Object> object) {
  if (!object->type().hasFinalizer) [[likely]]
    return object;
  HandleScope scope(thread);
  Handle<Object> held = scope.hold(object);
  TRY(registerFinalizer(thread, held));
  return held.get();
}

}  // namespace

Result<Ref<Object>> newObject(Thread& thread, Class& type) {
  return allocate(thread, type, type.instanceSize, [](Ref<Object> /*object*/) {});
}

Result<Ref<Object>> newTenuredObject(Thread& thread, Class& type, size_t bytes) {
  gc::Object* memory = theVm.heap->allocateTenured(thread, bytes);
  if (memory == nullptr) return raiseOutOfMemory(thread, kHeapSpaceMessage);
  sampleAllocation(thread, type, bytes);  // no agent gets the object, since the caller has yet to write its gc::Tail
  return withHeader(memory, type);
}

Result<Ref<Array>> newArray(Thread& thread, Class& arrayType, int32_t length) {
  if (length < 0) [[unlikely]]
    return raise(thread, errors::kNegativeArraySize, "{}", length);
  if (length > kMaxArrayLength) [[unlikely]]
    return raiseOutOfMemory(thread, kArraySizeMessage);
  auto setLength = [length](Ref<Object> array) { array.as<Array>()->length = length; };
  return TRY(allocate(thread, arrayType, gc::Array::sizeFor(length, arrayType.elementShift), setLength)).as<Array>();
}

Result<Ref<Array>> newPrimitiveArray(Thread& thread, Type element, int32_t length) {
  return newArray(thread, primitiveArrayClass(element), length);
}

Result<Ref<Array>> newByteArray(Thread& thread, Bytes contents) {
  Ref<Array> array = TRY(newArray(thread, *coreClasses.byteArray, static_cast<int32_t>(contents.size())));
  std::copy(contents.begin(), contents.end(), array->elements<uint8_t>().begin());
  return array;
}

Result<Ref<Array>> newMultiArray(Thread& thread, Class& arrayType, std::span<const int32_t> lengths) {
  // Every length is checked first. A negative length must throw even if an earlier length is zero (JVMS 6.5).
  for (int32_t length : lengths) {
    if (length < 0) return raise(thread, errors::kNegativeArraySize, "{}", length);
  }
  HandleScope scope(thread);
  Handle<Array> array = scope.hold(TRY(newArray(thread, arrayType, lengths[0])));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths[0]; ++i) {
    // This is a separate statement so that `array` is dereferenced only after the allocation, which may move it.
    Ref<Array> row = TRY(newMultiArray(thread, *arrayType.component, lengths.subspan(1)));
    array->store(i, row);
  }
  return array.get();
}

Result<Ref<Object>> cloneObject(Thread& thread, Handle<Object> original) {
  Class& type = original->type();
  if (!type.isCloneable || type.kind == gc::ShapeKind::Reference)
    return raiseMessage(thread, errors::kCloneNotSupported, type.externalName());
  size_t bytes = gc::objectSize(original.get().get());
  auto copyContents = [original, bytes](Ref<Object> copy) {
    if (copy->type().isArray()) copy.as<Array>()->length = original.as<Array>()->length;
    gc::HeapAccess::clone(original.get().get(), copy.get(), bytes);
  };
  return withFinalizer(thread, reportMadeByNative(thread, TRY(allocate(thread, type, bytes, copyContents))));
}

}  // namespace vm
