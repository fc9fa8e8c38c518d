#include "gc/policies/card_cleaner.h"

namespace gc {
namespace {

constexpr unsigned kMostRounds = 12;
constexpr unsigned kCleaningsSkippedAfterWaste = 8;

constexpr size_t kSlotsPerCard = kCardBytes / sizeof(CompressedRef);

// The program may be writing the slots, but either value of one will do. With plain reads, the loop over a whole card
// compiles to vector instructions.
[[gnu::no_sanitize("thread")]] bool hasYoungTarget(const CompressedRef* first, size_t count) {
  const auto youngBits = static_cast<uint32_t>(youngStart >> referenceShift);
  uint32_t any = 0;
  if (count == kSlotsPerCard) {
    for (size_t i = 0; i < kSlotsPerCard; ++i) any |= first[i].bits >= youngBits ? ~0U : 0;
  } else {
    for (size_t i = 0; i < count; ++i) any |= first[i].bits >= youngBits ? ~0U : 0;
  }
  return any != 0;
}

// Returns the number of cards that it has dirtied.
size_t dirtyIfYoung(SlotRun run) {
  size_t dirtied = 0;
  while (run.count != 0) {
    const size_t count =
        std::min(run.count, kSlotsPerCard - addressOf(run.first) / sizeof(CompressedRef) % kSlotsPerCard);
    uint8_t* card = cardOf(run.first);
    if (hasYoungTarget(run.first, count) && __atomic_exchange_n(card, kDirtyCard, __ATOMIC_RELAXED) != kDirtyCard)
      ++dirtied;
    run = {run.first + count, run.count - count};
  }
  return dirtied;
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
  const bool isNeeded = areTooMany();
  hasCleanedLastTime_ = isNeeded && cleaningsToSkip_ == 0;
  if (isNeeded && cleaningsToSkip_ != 0) --cleaningsToSkip_;
  if (!hasCleanedLastTime()) return;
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
  std::atomic<size_t> scanned = 0;
  std::atomic<size_t> kept = 0;
  policy_.pool().workers().run([&](unsigned /*worker*/) {
    size_t dirtied = 0;
    while (!scanner_.isEmpty()) {
      scanned += scanner_.scanSome([&](Object* object, AddressRange range) {
        forSlotsWithin(
            object, range, referentOffset,
            [&](CompressedRef& slot) {
              dirtied += dirtyIfYoung({&slot, 1});
            },
            [&](SlotRun run) { dirtied += dirtyIfYoung(run); });
      });
    }
    kept += dirtied;
  });
  return kept <= scanned / 2;
}

}  // namespace gc
