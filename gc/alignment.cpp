#include "gc/alignment.h"

#include <bit>

#include "port/inspectable.h"

namespace gc {

// The variables behind the header's constants. Nothing in this file may read those.
namespace writable {
constinit size_t objectAlignment asm("gcObjectAlignment") = kNarrowAlignment;
constinit unsigned referenceShift asm("gcReferenceShift") = kNarrowShift;
VM_INSPECTABLE(referenceShift);
}  // namespace writable

void setObjectAlignment(size_t bytes) {
  writable::objectAlignment = bytes;
  writable::referenceShift = std::countr_zero(bytes);
}

}  // namespace gc
