#include "vm/model/core_classes.h"

#include "vm/support/persistent.h"

namespace vm {

VM_PERSISTENT CoreClasses coreClasses{};

}  // namespace vm
