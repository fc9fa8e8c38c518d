#include "ddr/anchor.h"

// From embedded_blob.s.
extern "C" const char ddrBlobStart[], ddrBlobEnd[];

namespace ddr {

constinit Anchor anchor{.blob = ddrBlobStart, .blobEnd = ddrBlobEnd};

}  // namespace ddr
