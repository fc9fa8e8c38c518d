// Adding and relinquishing capabilities. The parts say in the registry which ones they offer, and on what terms.
#include "vm/jvmti/entry.h"

namespace vm::jvmti {
namespace {

// Those that any environment has ever had. It changes only in a ChangeScope.
constinit std::atomic<CapabilitySet> everAcquired = 0;

// An agent need not clear the unused bits of the struct, so they are ignored.
CapabilitySet setOf(const jvmtiCapabilities& given) {
  constexpr CapabilitySet kDefined = (CapabilitySet{1} << static_cast<int>(Capability::None)) - 1;
  CapabilitySet bits = 0;
  std::memcpy(&bits, &given, sizeof bits);
  return bits & kDefined;
}

jvmtiError give(CapabilitySet bits, jvmtiCapabilities& result) {
  result = {};
  std::memcpy(&result, &bits, sizeof bits);
  return JVMTI_ERROR_NONE;
}

void forEachIn(CapabilitySet bits, FunctionRef<void(Capability, const Offer&)> visit) {
  for (; bits != 0; bits &= bits - 1) {
    const int index = std::countr_zero(bits);
    visit(static_cast<Capability>(index), registry().offers[index]);
  }
}

CapabilitySet potentialOf(const Environment& env) {
  CapabilitySet potential = 0;
  forEachIn(registry().offered, [&](Capability capability, const Offer& offer) {
    if (offer.needsOnLoad && currentStage() != Stage::OnLoad && (everAcquired & bitOf(capability)) == 0) return;
    if (!offer.isSolo || !anyEnvironmentHas(capability)) potential |= bitOf(capability);
  });
  if (env.isRetransformationIncapable) potential &= ~bitOf(Capability::RetransformClasses);
  return potential | env.capabilities;
}

jvmtiError getPotentialCapabilities(Environment& env, jvmtiCapabilities& result) {
  return give(potentialOf(env), result);
}

jvmtiError getCapabilities(Environment& env, jvmtiCapabilities& result) { return give(env.capabilities, result); }

jvmtiError addCapabilities(Environment& env, const jvmtiCapabilities& wanted) {
  const ChangeScope change;
  if ((setOf(wanted) & ~potentialOf(env)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  forEachIn(setOf(wanted) & ~everAcquired, [&](Capability /*capability*/, const Offer& offer) {
    if (offer.onFirstAcquired != nullptr) offer.onFirstAcquired(change.thread());
  });
  everAcquired |= setOf(wanted);
  env.capabilities |= setOf(wanted);
  return JVMTI_ERROR_NONE;
}

jvmtiError relinquishCapabilities(Environment& env, const jvmtiCapabilities& unwanted) {
  env.capabilities &= ~setOf(unwanted);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addCapabilityFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, GetPotentialCapabilities, getPotentialCapabilities, kOnLoadOrLive);
  JVMTI_ENTRY(registry, GetCapabilities, getCapabilities, kAnyPhase);
  JVMTI_ENTRY(registry, AddCapabilities, addCapabilities, kOnLoadOrLive);
  JVMTI_ENTRY(registry, RelinquishCapabilities, relinquishCapabilities, kOnLoadOrLive);
}

}  // namespace vm::jvmti
