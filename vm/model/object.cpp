#include "vm/model/object.h"

namespace vm {

#ifdef VM_ASSERTIONS
uint64_t collectionCount = 0;
#endif

}  // namespace vm
