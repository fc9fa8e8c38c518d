#include "jit/library/helpers.h"

#include <cpuid.h>

#include <algorithm>

namespace jit {
namespace {

HelperInstructions instructionsOfThisProcessor() {
  // Compilers differ on whether __builtin_cpu_supports knows the SHA instructions.
  unsigned features[4] = {};
  __get_cpuid_count(7, 0, &features[0], &features[1], &features[2], &features[3]);
  return {.hasCarrylessMultiply = __builtin_cpu_supports("pclmul") != 0,
          .hasAes = __builtin_cpu_supports("aes") != 0,
          .hasSha = (features[1] & bit_SHA) != 0};
}

}  // namespace

LibraryHelpers libraryHelpersFor(HelperInstructions instructions) {
  LibraryHelpers helpers;
  addBase64Helpers(helpers);
  addBigIntegerHelpers(helpers);
  addHashHelpers(helpers);
  addStringHelpers(helpers);
  if (instructions.hasCarrylessMultiply) addChecksumHelpers(helpers);
  if (instructions.hasCarrylessMultiply && instructions.hasAes) addCipherHelpers(helpers);
  if (instructions.hasSha) addDigestHelpers(helpers);
  return helpers;
}

const LibraryHelper* findLibraryHelper(vm::Intrinsic intrinsic) {
  static const auto* helpers = new LibraryHelpers(libraryHelpersFor(instructionsOfThisProcessor()));
  const auto found = std::ranges::find(*helpers, intrinsic, &LibraryHelper::intrinsic);
  return found != helpers->end() ? &*found : nullptr;
}

}  // namespace jit
