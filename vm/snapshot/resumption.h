// The JDK's side of a snapshot: warming it up beforehand, and redoing what belongs to the process afterwards.
#pragma once

#include <string>
#include <string_view>

#include "vm/model/thread.h"

namespace vm {

// Boots, with the JDK's threads left unstarted, and warms up.
Result<> prepareJdkForSnapshot(Thread& thread, const std::string& javaHome);
Result<> resumeJdk(Thread& thread);

// Each on a line of its own: all the string literals that have been used and look like the name of a property.
std::string propertyNamesInUse();
// Whether the JDK, as it was saved, may have acted on the absence of this property.
bool needsColdBoot(std::string_view property, std::string_view namesInUse);

}  // namespace vm
