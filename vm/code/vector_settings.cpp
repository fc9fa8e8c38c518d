#include "vm/code/vector_settings.h"

#include <bit>
#include <string>

#include "options/option.h"

namespace vm {
namespace {

constexpr int32_t kAvx2 = 2;
constexpr int32_t kLeastBytes = 16;

Problem limitToProcessor(int32_t& level) {
  level = std::min(level, VectorSettings::levelOfProcessor());
  return {};
}

std::string showBytes(const options::Declaration& /*option*/, const options::Values& values) {
  return std::to_string(values.get<VectorSettings>().vectorBytes());
}

// clang-format off
VM_OPTION options::Declaration kOptions[] = {
    {"-XX", "UseAVX=<N>", options::field<&VectorSettings::level, limitToProcessor>,
     "the vector instructions of compiled loops: 3 allows AVX-512, 2 only AVX2, and less keeps vectors to 16 bytes",
     {.most = VectorSettings::kAvx512, .defaultText = "the most that the processor has"}},
    {"-XX", "MaxVectorSize=<N>", {options::Type::Number, options::field<&VectorSettings::mostBytes>.set, showBytes},
     "the most bytes in a vector; under 16, none is used",
     {.most = VectorSettings::kMostBytes, .defaultText = "the most that UseAVX allows"}},
};
// clang-format on

}  // namespace

// AVX-512 counts only with the extensions of Ice Lake and Zen 4. Earlier processors lower their clock rate for it.
int32_t VectorSettings::levelOfProcessor() {
  const bool hasAvx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd") &&
                         __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
                         __builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bitalg");
  return hasAvx512 ? kAvx512 : kAvx2;
}

int32_t VectorSettings::vectorBytes() const {
  if (mostBytes < kLeastBytes) return 0;
  const int32_t widest = usesAvx512() ? kMostBytes : (level == kAvx2 ? kMostBytes / 2 : kLeastBytes);
  return std::min(widest, static_cast<int32_t>(std::bit_floor(static_cast<uint32_t>(mostBytes))));
}

}  // namespace vm
