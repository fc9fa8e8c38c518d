// The tiers of the compiler.
#pragma once

#include <cstdint>

namespace vm {

// Events and logs show these numbers, so they must not change.
enum class Tier : uint8_t { Quick = 1, Optimized = 2 };

}  // namespace vm
