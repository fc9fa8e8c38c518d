// The anchor: the record through which a reader of a core file finds the structure blob and the inspectable globals.
#pragma once

#include <cstdint>
#include <string_view>

#include "port/inspectable.h"

namespace ddr {

// A reader searches memory for the eyecatcher and the bit patterns. The members up to `blob` are laid out as in
// OpenJ9's J9RAS.
struct Anchor {
  char eyecatcher[8] = "J9VMRAS";
  uint32_t bitPatterns[2] = {0xAA55'AA55, 0xAA55'AA55};
  uint32_t version = 0x5'0000;
  uint32_t length = sizeof(Anchor);
  const char* blob;
  const char* blobEnd;
  const port::InspectableGlobal* globals;
  const port::InspectableGlobal* globalsEnd;

  std::string_view blobBytes() const { return {blob, blobEnd}; }
};

// The anchor and the blob are in the executable's writable data, which the kernel puts in core files.
extern Anchor anchor;

}  // namespace ddr
