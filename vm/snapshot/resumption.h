// The JDK's side of a snapshot: warms up the JDK before it is saved, and redoes the initialisation that depends on the
// process after it is restored.
#pragma once

#include <string>
#include <string_view>

#include "vm/model/thread.h"

namespace vm {

// Boots the JDK without starting its threads, warms it up, and drops the state that belongs to this process.
Result<> prepareJdkForSnapshot(Thread& thread, const std::string& javaHome);
// Takes the place of bootJdk after a snapshot has been restored.
Result<> resumeJdk(Thread& thread);

// Lists, one to a line, every interned string that looks like the name of a property. A string literal is interned when
// code first uses it, so the list includes the properties that the saved code has read by a literal name.
std::string propertyNamesInUse();
// Whether setting this property rules out the snapshot, because the saved JDK may have acted on the property's absence.
bool needsColdBoot(std::string_view property, std::string_view namesInUse);

}  // namespace vm
