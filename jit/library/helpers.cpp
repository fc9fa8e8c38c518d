#include "jit/library/helpers.h"

#include <cpuid.h>

namespace jit {

const LibraryHelpers& libraryHelpers() {
  static const LibraryHelpers* all = [] {
    auto* helpers = new LibraryHelpers;
    addBase64Helpers(*helpers);
    addBigIntegerHelpers(*helpers);
    addStringHelpers(*helpers);
    if (__builtin_cpu_supports("pclmul")) addChecksumHelpers(*helpers);
    if (__builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes")) addCipherHelpers(*helpers);
    // Compilers differ on whether __builtin_cpu_supports knows the SHA instructions.
    unsigned features[4] = {};
    __get_cpuid_count(7, 0, &features[0], &features[1], &features[2], &features[3]);
    if ((features[1] & bit_SHA) != 0) addDigestHelpers(*helpers);
    return helpers;
  }();
  return *all;
}

}  // namespace jit
