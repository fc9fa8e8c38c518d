#include "gc/pins.h"

#include <algorithm>

#include "port/check.h"

namespace gc {

Pins::Pins(Client& client) {
  client.listPinnedArrays(arrays_);
  std::sort(arrays_.begin(), arrays_.end());
  arrays_.erase(std::unique(arrays_.begin(), arrays_.end()), arrays_.end());
  for (const Object* array : arrays_) VM_CHECK(array->shape().kind == ShapeKind::PrimitiveArray);
}

std::span<Object* const> Pins::within(AddressRange range) const {
  return {std::lower_bound(arrays_.begin(), arrays_.end(), objectAt(range.start)),
          std::lower_bound(arrays_.begin(), arrays_.end(), objectAt(range.end))};
}

SelfForwarding::~SelfForwarding() {
  for (const SavedHeader& saved : saved_) headerOf(saved.array) = saved.header;
}

void SelfForwarding::add(std::span<Object* const> arrays) {
  for (Object* array : arrays)
    saved_.push_back({array, std::exchange(headerOf(array), forwardingTo(CompressedRef::of(array)))});
}

}  // namespace gc
