// Which pages the process has touched, according to the kernel.
#pragma once

#include <cstddef>
#include <vector>

namespace port {

// For anonymous memory: false for each page that has not been touched since it was mapped or discarded, and so is zero.
// All true where the kernel does not say.
[[nodiscard]] std::vector<bool> touchedPages(const void* start, size_t pages);

}  // namespace port
