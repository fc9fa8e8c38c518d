#include "gc/scenario/standalone_client.h"

#include <fmt/core.h>

#include <array>
#include <new>

#include "gc/access.h"
#include "gc/object_model.h"
#include "port/check.h"
#include "port/virtual_memory.h"

namespace gc {
namespace {

constexpr uint32_t kMostInstanceSlots = 256;  // an object with more is a reference array
constexpr uint32_t kReferenceBytes = 32;
constexpr std::array kReferenceOffsets = {StandaloneClient::kReferenceLayout.linkOffset,
                                          StandaloneClient::kReferenceLayout.inactiveOffset};

Object* make(StandaloneThreads& threads, Heap& heap, Mutator& mutator, const Shape& shape, size_t length,
             bool tenured) {
  if (length > INT32_MAX) return nullptr;
  threads.poll(mutator);
  const size_t bytes = isArray(shape) ? Array::sizeFor(length, shape.elementShift) : shape.instanceSize;
  Object* object = tenured ? heap.allocateTenured(mutator, bytes) : mutator.bump(bytes);
  if (object == nullptr && !tenured) object = heap.allocate(mutator, bytes);
  if (object == nullptr) return nullptr;
  object->shapeAddress = addressOf(&shape);
  if (isArray(shape)) static_cast<Array*>(object)->length = static_cast<int32_t>(length);
  return object;
}

void copyText(const std::string& from, char* text, size_t capacity) { text[from.copy(text, capacity - 1)] = '\0'; }

}  // namespace

struct StandaloneClient::Shapes {
  std::array<Shape, kMostInstanceSlots + 1> instances{};
  std::array<Shape, static_cast<size_t>(ReferenceStrength::Phantom) + 1> references{};
  Shape referenceArray{.kind = ShapeKind::ReferenceArray, .elementShift = 2};
  Shape byteArray{.kind = ShapeKind::PrimitiveArray};
  std::array<uint32_t, kMostInstanceSlots> offsets{};

  Shapes() {
    for (uint32_t slots = 0; slots <= kMostInstanceSlots; ++slots) {
      const auto end = static_cast<uint32_t>(sizeof(Object) + slots * sizeof(CompressedRef));
      if (slots < kMostInstanceSlots) offsets[slots] = end;
      instances[slots] = {.kind = ShapeKind::Instance,
                          .instanceSize = static_cast<uint32_t>(alignObjectSize(end)),
                          .referenceCount = slots,
                          .referenceOffsets = offsets.data()};
    }
    for (size_t strength = 0; strength < references.size(); ++strength) {
      references[strength] = {.kind = ShapeKind::Reference,
                              .strength = static_cast<ReferenceStrength>(strength),
                              .instanceSize = static_cast<uint32_t>(alignObjectSize(kReferenceBytes)),
                              .referenceCount = kReferenceOffsets.size(),
                              .referenceOffsets = kReferenceOffsets.data()};
    }
  }
};

StandaloneClient::StandaloneClient()
    : shapesMemory_(port::reserveAt(port::kMetadataRange.start, port::kHugePageSize, port::Access::ReadWrite)) {
  VM_CHECK(shapesMemory_ != nullptr);
}

StandaloneClient::~StandaloneClient() { port::release(shapesMemory_, port::kHugePageSize); }

// The sizes of instances depend on the alignment, which the heap chooses only after its client exists.
const StandaloneClient::Shapes& StandaloneClient::shapes() {
  if (!areShapesMade_.load(std::memory_order_acquire)) {
    const port::LockGuard guard(shapesLock_);
    if (!areShapesMade_) new (shapesMemory_) Shapes;
    areShapesMade_ = true;
  }
  return *static_cast<Shapes*>(shapesMemory_);
}

Object* StandaloneClient::newObject(Heap& heap, Mutator& mutator, size_t slots, bool tenured) {
  return make(*this, heap, mutator, slots <= kMostInstanceSlots ? shapes().instances[slots] : shapes().referenceArray,
              slots, tenured);
}

Object* StandaloneClient::newBytes(Heap& heap, Mutator& mutator, size_t length) {
  return make(*this, heap, mutator, shapes().byteArray, length, false);
}

Object* StandaloneClient::newReference(Heap& heap, Mutator& mutator, ReferenceStrength strength) {
  return make(*this, heap, mutator, shapes().references[static_cast<size_t>(strength)], 0, false);
}

void StandaloneClient::store(Object* object, size_t index, Object* value) {
  HeapAccess::store(object, addressOf(&slotOf(object, index)) - addressOf(object), value);
}

CompressedRef& StandaloneClient::slotOf(Object* object, size_t index) {
  const size_t first = isArray(object->shape()) ? Array::kElementsOffset : sizeof(Object);
  return slotAt(object, first + index * sizeof(CompressedRef));
}

void StandaloneClient::visitRoots(SlotVisitor& visitor, RootSet /*set*/) {
  for (Object*& root : roots) visitor.visit(root);
  for (Object*& array : pinned) visitor.visit(array);
  visitor.visit(pending_);
}

void StandaloneClient::visitWeakRoots(SlotVisitor& visitor, RootSet /*set*/) {
  for (Object*& root : weakRoots) {
    if (root != nullptr) visitor.visit(root);
  }
}

void StandaloneClient::nameOf(const Mutator& /*mutator*/, char* text, size_t capacity) const {
  copyText("main", text, capacity);
}

void StandaloneClient::nameOf(const Shape& shape, uint32_t fieldOffsetOrZero, char* text, size_t capacity) const {
  std::string name = isArray(shape) ? "Array" : fmt::format("Object{}", shape.referenceCount);
  if (fieldOffsetOrZero != 0)
    name += fmt::format(".slot{}", (fieldOffsetOrZero - sizeof(Object)) / sizeof(CompressedRef));
  copyText(name, text, capacity);
}

}  // namespace gc
