// java.lang.invoke.MemberName, which is how the JDK refers to a resolved field or method.
#pragma once

#include "vm/model/class.h"

namespace vm {

// Fills in a MemberName as a resolved reference to the method. StackWalker uses this for each StackFrameInfo.
void initMemberName(Ref<Object> memberName, Method& method);

}  // namespace vm
