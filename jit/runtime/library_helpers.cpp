#include "jit/runtime/entry_points.h"

namespace jit {

std::span<const LibraryHelper> libraryHelpers() { return {}; }

}  // namespace jit
