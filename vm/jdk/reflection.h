// Between java.lang.reflect's objects and the VM's members.
#pragma once

#include "vm/classes/class.h"
#include "vm/runtime/thread.h"

namespace vm {

Method& methodOfReflected(Ref<Object> methodOrConstructor);
Field& fieldOfReflected(Ref<Object> field);

Result<Ref<Object>> reflectMethod(Thread& thread, Method& method);  // a Constructor for <init>
Result<Ref<Object>> reflectField(Thread& thread, Field& field);

}  // namespace vm
