// Tells whether a redefinition has changed a method's code.
#pragma once

#include "vm/model/members.h"

namespace vm {

// Whether two linked bodies have the same instructions at the same bcis, but for the numbering of their constants.
bool haveSameCode(const Method& first, const Method& second);

}  // namespace vm
