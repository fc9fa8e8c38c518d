#pragma once

#include <cstdint>

namespace vm {

// Events and logs give it as this number.
enum class Tier : uint8_t { Quick = 1, Optimized = 2 };

}  // namespace vm
