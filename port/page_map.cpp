#include "port/page_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "port/virtual_memory.h"

namespace port {

// Reads /proc/self/pagemap, which has a 64-bit entry for each page. mincore would not do, because it reports a page
// that is swapped out as untouched.
std::vector<bool> touchedPages(const void* start, size_t pages) {
  constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;
  constexpr size_t kBatchPages = 8192;
  std::vector<bool> touched(pages, true);
  const int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (map < 0) return touched;
  const auto read = [&](const void* first, uint64_t* entries, size_t count) {
    const auto offset = static_cast<off_t>(reinterpret_cast<uintptr_t>(first) / kPageSize * sizeof *entries);
    return pread(map, entries, count * sizeof *entries, offset) == static_cast<ssize_t>(count * sizeof *entries);
  };
  // A sandbox may answer with zeros, so the map is trusted only if it shows this function's own stack page as touched.
  uint64_t own = 0;
  const bool isBelieved = read(&own, &own, 1) && (own & kPresentOrSwapped) != 0;
  std::vector<uint64_t> entries(std::min(pages, kBatchPages));
  for (size_t first = 0; isBelieved && first < pages; first += kBatchPages) {
    const size_t count = std::min(kBatchPages, pages - first);
    if (!read(static_cast<const char*>(start) + first * kPageSize, entries.data(), count)) break;
    for (size_t i = 0; i < count; ++i) touched[first + i] = (entries[i] & kPresentOrSwapped) != 0;
  }
  close(map);
  return touched;
}

}  // namespace port
