#include "jit/library/helpers.h"

#include <cpuid.h>

#include <algorithm>

#include "jit/ir/graph.h"

namespace jit {
namespace {

HelperInstructions askProcessor() {
  // Compilers differ on whether __builtin_cpu_supports knows VAES.
  unsigned features[4] = {};
  __get_cpuid_count(7, 0, &features[0], &features[1], &features[2], &features[3]);
  constexpr unsigned kWideCrypto = bit_VAES | bit_VPCLMULQDQ | bit_AVX512VBMI;
  const bool hasAvx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return {.hasCarrylessMultiply = __builtin_cpu_supports("pclmul") != 0,
          .hasAes = __builtin_cpu_supports("aes") != 0,
          .hasGaloisField = (features[2] & bit_GFNI) != 0,
          .hasAvx512 = hasAvx512,
          .hasWideCrypto = hasAvx512 && (features[2] & kWideCrypto) == kWideCrypto};
}

HelperInstructions instructionsFor(const Graph& graph) {
  HelperInstructions instructions = instructionsOfThisProcessor();
  if (!graph.vectors.hasMasks) instructions.hasAvx512 = instructions.hasWideCrypto = false;
  return instructions;
}

}  // namespace

HelperInstructions instructionsOfThisProcessor() {
  static const HelperInstructions instructions = askProcessor();
  return instructions;
}

LibraryHelpers libraryHelpersFor(HelperInstructions instructions) {
  LibraryHelpers helpers;
  addBase64Helpers(helpers, instructions);
  addBigIntegerHelpers(helpers);
  addChaChaHelpers(helpers, instructions);
  addDigestHelpers(helpers);
  addEncodingHelpers(helpers);
  addHashHelpers(helpers, instructions);
  addSearchHelpers(helpers);
  addSortHelpers(helpers, instructions);
  if (!instructions.hasCarrylessMultiply || !instructions.hasAes) return helpers;
  addAesHelpers(helpers, instructions);
  addChecksumHelpers(helpers, instructions);
  addGhashHelpers(helpers, instructions);
  return helpers;
}

// The options are the same for every graph of a process.
const LibraryHelper* findLibraryHelper(vm::Intrinsic intrinsic, const Graph& graph) {
  static const auto* helpers = new LibraryHelpers(libraryHelpersFor(instructionsFor(graph)));
  const auto found = std::ranges::find(*helpers, intrinsic, &LibraryHelper::intrinsic);
  return found != helpers->end() ? &*found : nullptr;
}

}  // namespace jit
