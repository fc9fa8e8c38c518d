// What events may point to, though this layer knows nothing of it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace vm {
struct Class;
struct Method;
struct Thread;
enum class JavaStatus : int32_t;
}  // namespace vm
