// What only a source file declares, compiled as the VM's own sources are.
#include <cstdint>

namespace sample {
namespace {

constexpr int kPrivateLimit = -9;

struct Hidden {
  int64_t first;
  uint8_t low : 2, high : 5;
};

}  // namespace

struct Outer {
  struct Later;
  Later* later;
};

struct Outer::Later {
  int16_t padding;
  int32_t value;
};

int useAll(const Outer& outer, const void* memory) {
  const auto* hidden = static_cast<const Hidden*>(memory);
  return outer.later->value + hidden->high + kPrivateLimit;
}

}  // namespace sample
