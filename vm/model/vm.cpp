#include "vm/model/vm.h"

#include "port/inspectable.h"

namespace vm {

Vm theVm;
VM_INSPECTABLE(theVm);

}  // namespace vm
