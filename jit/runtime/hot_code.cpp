// The part of Tiering that follows optimised code with probing code and then final code, and undoes that.
#include "jit/runtime/deoptimizer.h"
#include "jit/runtime/metering.h"
#include "jit/runtime/tiering.h"
#include "vm/model/thread.h"

namespace jit {
namespace {

constexpr uint32_t kMostHotFailures = 12;
constexpr int32_t kSooner = 8;  // how much sooner a loop asks again for code that is being compiled

}  // namespace

Tiering::NextStep Tiering::meterRanOut(vm::Thread& thread, vm::CompiledMethod& code, uint32_t meter, int bci) {
  MethodProfile& profile = MethodProfile::of(*code.method);
  Meters& meters = *static_cast<Meters*>(code.meters);
  const bool hadLastChance = vm::acquire(meters.isLastChance);
  fillMeters(meters, code.isProbing, options_);
  // A loop that keeps deoptimising must keep enough of its stack to be compiled again in the ordinary way.
  const bool isUnsettled =
      !code.isProbing && code.loopBci >= 0 && deoptimizedFramesOf(thread, *code.method) > kMostDeoptimizedFrames / 8;
  if (isUnsettled || vm::acquire(profile.keepsFirstCode)) return {.leaves = code.isProbing};

  const auto round = static_cast<uint8_t>(code.round + 1);
  const bool isCurrent = find(profile, code.loopBci, Tier::Optimized) == &code;
  if (meter == vm::lowAddress(&meters.atOwnLoop) && (code.loopBci >= 0 || !isCurrent)) {
    request(thread, profile, Tier::Optimized, bci, round);
    const vm::CompiledMethod* next = find(profile, bci, Tier::Optimized);
    if (next != nullptr && next->round >= round && thread.hasStackRoom()) return {next->code.data()};
    meters.atOwnLoop /= kSooner;
    return {};
  }
  if (isCurrent) request(thread, profile, Tier::Optimized, code.loopBci, round);
  if (!code.isProbing || meter != vm::lowAddress(&meters.atOtherLoop)) return {};
  // Probing code is slow, so a frame must not stay in it. It gets one more chance to reach a loop from which it can
  // move.
  meters.atOwnLoop = meters.atEntry = 0;
  vm::publish(meters.isLastChance, true);
  return {.leaves = hadLastChance};
}

// The first optimised code, which is run again, has to do its whole share of work before it is followed once more.
void Tiering::hotCodeFailed(MethodProfile& profile, int loopBci) {
  vm::publish(profile.hotFailures, profile.hotFailures + 1);
  if (profile.hotFailures >= kMostHotFailures) keepFirstCode(profile);
  const vm::CompiledMethod* first = InstalledCode::find(profile, loopBci);
  if (first != nullptr && first->meters != nullptr)
    fillMeters(*static_cast<Meters*>(first->meters), first->isProbing, options_);
}

void Tiering::keepFirstCode(MethodProfile& profile) {
  vm::publish(profile.keepsFirstCode, true);
  for (vm::CompiledMethod* code : std::vector(profile.code)) {
    if (code->isProbing) code_.retire(*code);
  }
}

}  // namespace jit
