#include "ddr/test/other_vm.h"

#include "port/inspectable.h"

namespace vm {

Loader* newestLoader = nullptr;
VM_INSPECTABLE(newestLoader);

}  // namespace vm
