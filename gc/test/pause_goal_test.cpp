// What keeps a pause short when there are very many cards or roots. The tests count work, and time nothing.
#include "gc/phases/changed_cards.h"
#include "gc/policies/card_writers.h"
#include "gc/policies/nursery_tuning.h"
#include "gc/test/fixture.h"
#include "hooks/hooks.h"
#include "options/parsing.h"
#include "port/page_map.h"
#include "port/thread.h"
#include "port/time.h"

namespace gc {
namespace {

using hooks::Hooks;

constexpr size_t kSlotsPerCard = kCardBytes / sizeof(CompressedRef);

struct ThrottlingClient : StandaloneClient {
  void beginThrottling(Mutator& mutator) override { throttled.insert(&mutator); }

  std::set<Mutator*> throttled;
};

// An old array of 64K cards, under a goal of 1 ms.
class ManyCards : public testing::Test {
 protected:
  static constexpr size_t kCards = 64 * kKiB;

  ManyCards() : f(settings()), array(f.addRoot(f.newObject(kCards * kSlotsPerCard))), list(f.addRoot(nullptr)) {
    currentMutator = &f.mutator;
    f.growList(list, 2, 50'000);
    f.collect(CollectionReason::Gentle);
  }
  ~ManyCards() override { currentMutator = nullptr; }

  Settings settings() {
    EXPECT_FALSE(options::applyOption(values, "-Xgc:targetPausetime=1"));
    return {.maxBytes = 256 * kMiB, .threads = 2, .poisonEvacuated = true, .optionValues = &values};
  }
  void storeInEveryCard(Object* value) {
    for (size_t card = 0; card < kCards; ++card)
      StandaloneClient::store(f.client.roots[array], card * kSlotsPerCard, value);
  }
  // Returns the cards that the scavenge had to scan.
  uint64_t scavenge() {
    uint64_t cards = 0;
    const hooks::Subscription ended =
        Hooks::on<hooks::ScavengeEnded>([&](const auto& event) { cards = event.dirtyCards; });
    f.collect(CollectionReason::Nursery);
    return cards;
  }
  // Dirties every card at the start of each such pause, until the main mutator is throttled.
  void collectWhileRewriting(const char* reason) {
    std::atomic<bool> hasEnded = false;
    const hooks::Subscription ended = Hooks::on<hooks::ConcurrentEnded>([&](const auto&) { hasEnded = true; });
    const hooks::Subscription rewrite = Hooks::on<hooks::PauseStarted>([&](const hooks::PauseStarted& pause) {
      if (pause.reason == nullptr || pause.reason != std::string_view(reason) || !f.client.throttled.empty()) return;
      storeInEveryCard(f.client.roots[list]);
      f.mutator.cardsDirtied += kCards;
      ++quiet.cardsDirtied;
    });
    f.heap->attach(quiet);
    f.collect(CollectionReason::Background);
    while (!hasEnded) {
      const Waiting waiting(f.client, f.mutator);
      port::sleepNanos(port::kNanosPerMilli);
    }
  }

  options::Values values;
  Mutator quiet;
  Fixture<ThrottlingClient> f;
  size_t array;
  size_t list;
};

TEST_F(ManyCards, AreCountedOnlyAsTheyBecomeDirty) {
  f.mutator.cardsDirtied = 0;
  storeInEveryCard(f.client.roots[list]);
  storeInEveryCard(f.client.roots[list]);
  EXPECT_EQ(f.mutator.cardsDirtied, kCards);
  scavenge();
  copyElementsAndMarkCards(f.client.roots[array], 0, f.client.roots[array], 1, 10 * kSlotsPerCard);
  EXPECT_EQ(f.mutator.cardsDirtied, 11U);
}

TEST_F(ManyCards, ReachAScavengeOnlyIfTheyReferToYoungObjects) {
  storeInEveryCard(f.client.roots[list]);
  const std::array<size_t, 3> slots{1, 1000 * kSlotsPerCard - 5, kCards * kSlotsPerCard - 1};
  for (const size_t slot : slots) StandaloneClient::store(f.client.roots[array], slot, f.newObject(7));
  StandaloneClient::store(f.client.roots[list], 1, f.newObject(5));
  EXPECT_EQ(scavenge(), slots.size() + 1);
  EXPECT_EQ(f.heap->verify(), 0U);
}

TEST_F(ManyCards, AreNotCleanedEachTimeIfThatIsInVain) {
  const size_t stops = f.client.stops();
  for (int round = 0; round < 4; ++round) {
    for (size_t card = 0; card < kCards; ++card)
      *cardOf(&StandaloneClient::slotOf(f.client.roots[array], card * kSlotsPerCard)) = 0;
    storeInEveryCard(f.newObject(1));
    EXPECT_EQ(scavenge(), kCards);
  }
  EXPECT_EQ(f.client.stops(), stops + 4 + 1);
}

TEST_F(ManyCards, AreLeftToTheThreadThatAllocatesMost) {
  const size_t scavenges = f.heap->statistics().scavenges.count;
  storeInEveryCard(f.client.roots[list]);
  scavenge();
  const Statistics before = f.heap->statistics();
  const size_t edenBytes = before.nursery.committed - 2 * before.survivorCapacity;
  constexpr size_t kBytes = 64 * kKiB;
  for (size_t i = 0; i < edenBytes / kBytes; ++i)
    f.client.newBytes(*f.heap, f.mutator, kBytes - Array::kElementsOffset);
  std::vector<Mutator> light(100);
  for (Mutator& mutator : light) {
    f.heap->attach(mutator);
    f.client.newObject(*f.heap, mutator, 1);
    f.heap->detach(mutator);
  }
  EXPECT_EQ(f.heap->statistics().scavenges.count, scavenges + 1);
  f.client.newBytes(*f.heap, f.mutator, kBytes);
  EXPECT_EQ(f.heap->statistics().scavenges.count, scavenges + 2);
}

TEST_F(ManyCards, ArePaidForEvenIfAPauseHasResetTheirCount) {
  CardWriters writers(static_cast<Policy&>(*f.heap));
  std::optional<CardWriters::Throttle> throttle(writers);
  f.mutator.cardsDirtied = 1'000'000'000;
  throttle->tighten();
  writers.restartCount();
  int naps = 0;
  writers.makePay(f.mutator, [&] {
    ++naps;
    throttle.reset();
  });
  EXPECT_EQ(naps, 1);
}

TEST_F(ManyCards, ThrottleOnlyTheirWriterAndOnlyUntilTheMarkingEnds) {
  bool hasHalted = false;
  const hooks::Subscription halted = Hooks::on<hooks::ConcurrentHalted>([&](const auto&) { hasHalted = true; });
  collectWhileRewriting("finish marking");
  EXPECT_EQ(f.client.throttled, std::set{&f.mutator});
  EXPECT_FALSE(hasHalted);
  EXPECT_FALSE(f.heap->throttle(f.mutator));
}

TEST_F(ManyCards, PutOffAnEvacuation) {
  f.scatter(f.addRoot(nullptr), 24 * kMiB);
  bool hasEvacuated = false;
  const hooks::Subscription evacuated = Hooks::on<hooks::RegionsEvacuated>([&](const auto&) {
    hasEvacuated = true;
    EXPECT_FALSE(f.client.throttled.empty());
  });
  collectWhileRewriting("evacuate");
  EXPECT_TRUE(hasEvacuated);
  EXPECT_EQ(f.heap->verify(), 0U);
}

TEST(ChangedCards, ListsEachCardOnceInRuns) {
  const auto cards = [](size_t first, size_t end) {
    return AddressRange{port::kWidestHeapRange.start + first * kCardBytes,
                        port::kWidestHeapRange.start + end * kCardBytes};
  };
  ChangedCards changed;
  changed.add(std::array{cards(0, 1), cards(3, 5), cards(60, 130), cards(100, 129), cards(191, 192)});
  EXPECT_EQ(changed.count(), 74U);
  const std::array expected{cards(0, 1), cards(3, 5), cards(60, 64), cards(64, 128), cards(128, 130), cards(191, 192)};
  EXPECT_TRUE(std::ranges::equal(changed.takeSome(), expected,
                                 [](AddressRange a, AddressRange b) { return a.start == b.start && a.end == b.end; }));
  EXPECT_EQ(changed.count(), 0U);
}

struct PartedClient : StandaloneClient, RootParts {
  void visitRoots(SlotVisitor& visitor, RootSet set) override {
    StandaloneClient::visitRoots(visitor, set);
    visitor.visitParts(*this, parts.size());
  }
  void visit(size_t part, SlotVisitor& visitor) override {
    for (Object*& root : parts[part]) visitor.visit(root);
  }

  std::vector<std::vector<Object*>> parts;
};

TEST(RootParts, AreKeptByWorkersThatRaceForTheSameObjects) {
  for (const CollectionReason reason : {CollectionReason::Nursery, CollectionReason::Gentle}) {
    Fixture<PartedClient> f(checkedSettings("gencon", 64 * kMiB));
    f.client.roots.resize(5000);
    for (size_t root = 0; root < f.client.roots.size(); ++root) f.growList(root, 3, 2);
    f.client.parts.assign(200, std::exchange(f.client.roots, {}));
    f.collect(reason);
    for (const std::vector<Object*>& part : f.client.parts) ASSERT_EQ(part, f.client.parts[0]);
    for (Object* root : f.client.parts[0])
      ASSERT_EQ(StandaloneClient::slotOf(root, 0).get()->shape().referenceCount, 3U);
  }
}

TEST(NurseryTuner, LeavesTheRootsTheirShareOfTheGoal) {
  const auto bytesWantedWith = [](int64_t rootMillis) {
    const options::Values values;
    NurseryTuner tuner({.initialNurseryBytes = 8 * kMiB, .maxNurseryBytes = 64 * kMiB, .optionValues = &values});
    const int64_t tracingNanos = 4 * port::kNanosPerMilli;
    const ScavengeResult result{
        .report = {.nanos = tracingNanos + rootMillis * port::kNanosPerMilli, .promoted = {200'000, 0}},
        .tracingNanos = tracingNanos};
    for (int i = 0; i < 3; ++i) tuner.observeCost(result, 8 * kMiB, port::monotonicNanos() + port::kNanosPerSecond);
    return tuner.wantedBytes();
  };
  EXPECT_EQ(bytesWantedWith(0), 8 * kMiB);
  EXPECT_LT(bytesWantedWith(4), 8 * kMiB);
}

TEST(LargeArray, IsZeroedWithoutTakingPagesThatWereNeverUsed) {
  constexpr size_t kBytes = 40 * kMiB;
  Fixture f(Settings{.policy = "optthruput", .initialBytes = 128 * kMiB, .maxBytes = 128 * kMiB});
  Object* first = f.client.newBytes(*f.heap, f.mutator, kBytes);
  const std::array<size_t, 4> written{100, 4 * kMiB, 9 * kMiB + 1, kBytes};
  for (const size_t offset : written) first->at<char>(offset) = 1;
  f.collect(CollectionReason::Gentle);
  Object* second = f.client.newBytes(*f.heap, f.mutator, kBytes);
  ASSERT_EQ(second, first);
  EXPECT_FALSE(port::touchedPages(&second->at<char>(20 * kMiB), 1)[0]);
  for (const size_t offset : written) EXPECT_EQ(second->at<char>(offset), 0);
}

TEST(Space, KeepsThePagesAheadOfItWhileItGrows) {
  const Fixture f(Settings{.policy = "nogc", .maxBytes = 64 * kMiB});
  const ObjectBitmap bitmap;
  const uintptr_t start = heapRange().start + 1024 * kMiB;
  BumpSpace space("test", {start, start + 256 * kMiB}, 0, bitmap);
  space.setCapacity(4 * kMiB);
  const AddressRange ahead = space.commitAhead(32 * kMiB, 256 * kMiB);
  space.setCapacity(8 * kMiB);
  EXPECT_GE(space.committed().end, ahead.end);
  space.setCapacity(6 * kMiB);
  EXPECT_EQ(space.committed().size(), 6 * kMiB);
}

}  // namespace
}  // namespace gc
