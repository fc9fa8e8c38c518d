// The index holds the words of the object bitmap, and then the address range of each object that is larger than a page,
// for TenureSpace::noteSpan.
#include "gc/policies/heap_image.h"

#include "gc/policies/policy.h"
#include "gc/spaces/tenure_space.h"

namespace gc {
namespace {

size_t bitmapBytesFor(size_t objectBytes) { return objectBytes / kCardBytes * sizeof(uint64_t); }

}  // namespace

HeapImage takeHeapImage(Heap& heap) {
  const TenureSpace& tenure = *static_cast<Policy&>(heap).tenureSpace();
  const AddressRange extent = tenure.extent();
  const size_t bytes = port::alignUp(extent.size(), port::kPageSize);
  std::string index(reinterpret_cast<const char*>(&tenure.bitmap().wordOf(extent.start)),
                    bitmapBytesFor(extent.size()));
  index.resize(bitmapBytesFor(bytes));
  tenure.bitmap().forEachObject(extent, [&](Object* object) {
    const AddressRange place{addressOf(object), addressOf(object) + heapSize(object)};
    if (place.size() > port::kPageSize) index.append(reinterpret_cast<const char*>(&place), sizeof(place));
  });
  return {{reinterpret_cast<const char*>(extent.start), bytes}, index};
}

bool adoptHeapImage(Heap& heap, size_t objectBytes, std::string_view index) {
  TenureSpace* tenure = static_cast<Policy&>(heap).tenureSpace();
  if (tenure == nullptr || !tenure->takeCards(objectBytes, objectBytes, tenure->capacity(), 0)) return false;
  const size_t bitmapBytes = index.copy(reinterpret_cast<char*>(&tenure->bitmap().wordOf(port::kWidestHeapRange.start)),
                                        bitmapBytesFor(objectBytes));
  for (size_t at = bitmapBytes; at < index.size(); at += sizeof(AddressRange)) {
    AddressRange place{};
    index.copy(reinterpret_cast<char*>(&place), sizeof(place), at);
    tenure->noteSpan(place.start, place.size());
  }
  return true;
}

}  // namespace gc
