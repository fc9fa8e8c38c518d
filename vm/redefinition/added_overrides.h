// Imposes on added methods the loading constraints that linking imposes on overrides (JVMS 5.4.2).
#pragma once

#include <span>

#include "vm/model/class.h"
#include "vm/redefinition/refusal.h"

namespace vm {

// `batch` has all the versions that will be installed together, since their added methods may override each other.
MaybeRefusal constrainAddedOverrides(const Class& version, std::span<Class* const> batch);

}  // namespace vm
