// Fuzzes the decoder of DDR blobs. A blob that is accepted must print, and must not differ from itself.
#include "ddr/compare.h"
#include "port/check.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const OrProblem<ddr::Blob> blob = ddr::decodeBlob({reinterpret_cast<const char*>(data), size});
  VM_CHECK(blob.failed() != blob.problem().text().empty());
  if (blob.failed()) return 0;
  ddr::formatBlob(*blob);
  ddr::formatSuperset(*blob);
  VM_CHECK(ddr::describeDifferences(*blob, *blob).empty());
  return 0;
}
