// Checks the values that a debugger puts into a frame, which no verifier has seen.
#pragma once

#include <string_view>

#include "vm/probes/probe_events.h"

namespace vm {

// Whether a value may be stored in a variable, or returned from a method, that `user` declares with this descriptor. An
// Int fits any narrower integer type.
bool fitsDescriptor(const HeldValue& value, std::string_view descriptor, const Method& user);

}  // namespace vm
