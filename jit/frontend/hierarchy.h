// Class hierarchy analysis: finds the virtual calls that have only one target among the classes loaded so far.
#pragma once

#include "vm/model/class.h"

namespace jit {

// The one method that all the instantiable subclasses of `type` select, or null.
vm::Method* onlyTargetUnder(vm::Class& type, vm::Method& declared);

}  // namespace jit
