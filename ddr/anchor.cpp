#include "ddr/anchor.h"

// From embedded_blob.s.
extern "C" const char ddrBlobStart[], ddrBlobEnd[];
// The linker defines these at the two ends of the section. They are null in a program that has no inspectable global.
[[gnu::weak]] extern const port::InspectableGlobal inspectableStart[] asm("__start_vm_inspectable");
[[gnu::weak]] extern const port::InspectableGlobal inspectableEnd[] asm("__stop_vm_inspectable");

namespace ddr {

constinit Anchor anchor{
    .blob = ddrBlobStart, .blobEnd = ddrBlobEnd, .globals = inspectableStart, .globalsEnd = inspectableEnd};

}  // namespace ddr
