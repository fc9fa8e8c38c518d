// The index holds the words of the object bitmap, and then the address range of each object that is larger than a page,
// for Space::noteSpan.
#include "gc/policies/heap_image.h"

#include "gc/policies/policy.h"

namespace gc {
namespace {

size_t bitmapBytesFor(size_t objectBytes) { return objectBytes / kCardBytes * sizeof(uint64_t); }

}  // namespace

HeapImage takeHeapImage(Heap& heap) {
  const Space& tenure = *static_cast<Policy&>(heap).spaces().front();
  const AddressRange extent = tenure.extent();
  const size_t bytes = port::alignUp(extent.size(), port::kPageSize);
  std::string index(reinterpret_cast<const char*>(&tenure.bitmap().wordOf(extent.start)),
                    bitmapBytesFor(extent.size()));
  index.resize(bitmapBytesFor(bytes));
  AddressRange place{extent.start, extent.start};
  tenure.bitmap().forEachObject(extent, [&](Object* object) {
    VM_CHECK(addressOf(object) == place.end);
    place = {addressOf(object), addressOf(object) + heapSize(object)};
    if (place.size() > port::kPageSize) index.append(reinterpret_cast<const char*>(&place), sizeof(place));
  });
  // A space that is walked from one object to the next expects zeros after the last.
  zero({place.end, extent.start + bytes});
  return {{reinterpret_cast<const char*>(extent.start), bytes}, index};
}

bool adoptHeapImage(Heap& heap, size_t objectBytes, std::string_view index) {
  Space* space = static_cast<Policy&>(heap).spaces().front();
  if (space->reserved().start != heapRange().start || !space->adopt(objectBytes)) return false;
  const size_t bitmapBytes =
      index.copy(reinterpret_cast<char*>(&space->bitmap().wordOf(heapRange().start)), bitmapBytesFor(objectBytes));
  for (size_t at = bitmapBytes; at < index.size(); at += sizeof(AddressRange)) {
    AddressRange place{};
    index.copy(reinterpret_cast<char*>(&place), sizeof(place), at);
    space->noteSpan(place.start, place.size());
  }
  return true;
}

}  // namespace gc
