#include "gc/policies/card_cleaner.h"

namespace gc {
namespace {

constexpr unsigned kMostRounds = 12;
constexpr unsigned kCleaningsSkippedAfterWaste = 8;

// The program may be writing the slots, but either value of one will do. Plain reads compile to vector instructions.
[[gnu::no_sanitize("thread")]] bool hasYoungTarget(const CompressedRef* first, size_t count) {
  const auto youngBits = static_cast<uint32_t>(youngStart >> referenceShift);
  uint32_t any = 0;
  for (size_t i = 0; i < count; ++i) any |= first[i].bits >= youngBits ? ~0U : 0;
  return any != 0;
}

}  // namespace

CardCleaner::CardCleaner(Policy& policy, TenureSpace& tenure, CardWriters& writers, PassOn passOn)
    : policy_(policy),
      tenure_(tenure),
      writers_(writers),
      passOn_(std::move(passOn)),
      mostCards_(PauseGoal(policy.settings()).cardsPerScavenge()),
      dirtyCards_(policy.pool().workers()),
      scanner_(tenure, tenure.bitmap()) {}

bool CardCleaner::areTooMany() const {
  return tenure_.extent().size() / kCardBytes > mostCards_ && writers_.cardsDirtied() > mostCards_;
}

void CardCleaner::cleanIfTooMany(const Policy::Turn& turn) {
  if (!areTooMany()) return;
  if (cleaningsToSkip_ != 0) {
    --cleaningsToSkip_;
    return;
  }
  CardWriters::Throttle throttle(writers_);
  isCleaning_ = true;
  unsigned rounds = 0;
  do {
    policy_.runInPause(turn, hooks::PauseCause::Requested, "clean cards", [&] {
      throttle.tighten();
      tenure_.noteNewObjects();
      const std::span<const AddressRange> cards = dirtyCards_.take(tenure_.extent());
      writers_.restartCount();
      scanner_.add(cards);
      passOn_(cards);
    });
    if (!dirtyThoseWithYoungTargets()) cleaningsToSkip_ = kCleaningsSkippedAfterWaste;
  } while (cleaningsToSkip_ == 0 && ++rounds < kMostRounds && areTooMany());
  isCleaning_ = false;
}

bool CardCleaner::dirtyThoseWithYoungTargets() {
  const uint32_t referentOffset = policy_.client().referenceLayout().referentOffset;
  size_t kept = 0;
  const auto checkInCard = [&](const CompressedRef* first, size_t count) {
    uint8_t* card = cardOf(first);
    if (__atomic_load_n(card, __ATOMIC_RELAXED) == kDirtyCard || !hasYoungTarget(first, count)) return;
    __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
    ++kept;
  };
  const auto checkRun = [&](SlotRun run) {
    while (run.count != 0) {
      const size_t count =
          std::min(run.count, (kCardBytes - addressOf(run.first) % kCardBytes) / sizeof(CompressedRef));
      checkInCard(run.first, count);
      run = {run.first + count, run.count - count};
    }
  };
  size_t scanned = 0;
  while (!scanner_.isEmpty()) {
    scanned += scanner_.scanSome([&](Object* object, AddressRange range) {
      forSlotsWithin(
          object, range, referentOffset, [&](const CompressedRef& slot) { checkInCard(&slot, 1); }, checkRun);
    });
  }
  return kept <= scanned / 2;
}

}  // namespace gc
