// java.lang.invoke.MemberName, which is how the JDK refers to a resolved field or method.
#pragma once

#include "vm/model/class.h"

namespace vm {

// Fills in a MemberName as a resolved reference to the method. StackWalker uses this for each StackFrameInfo.
void initMemberName(Ref<Object> memberName, Method& method);
// The flags of a ClassFrameInfo, which have the same bits as those of a MemberName.
int32_t frameFlagsOf(const Method& method);

}  // namespace vm
