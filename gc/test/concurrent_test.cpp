// gencon's concurrent collection. Each test waits for events, and none for a time.
#include <algorithm>

#include "gc/test/fixture.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "options/parsing.h"
#include "port/system.h"
#include "port/thread.h"
#include "port/time.h"

namespace gc {
namespace {

using hooks::Hooks;

template <typename Event>
class Count {
 public:
  explicit Count(std::function<uint64_t(const Event&)> amountOf = [](const Event&) { return 1; })
      : subscription_(Hooks::on<Event>([this, amountOf](const Event& event) { total_ += amountOf(event); })) {}

  uint64_t operator()() const { return total_; }

 private:
  std::atomic<uint64_t> total_ = 0;
  hooks::Subscription subscription_;
};

// A goal of 1 ms makes a tenure of a megabyte or two worth collecting concurrently.
class Concurrent : public testing::Test {
 protected:
  Settings settingsWith(size_t maxBytes, std::initializer_list<std::pair<const char*, const char*>> flags = {}) {
    EXPECT_FALSE(options::applyOption(values_, "-Xgc:targetPausetime=1"));
    for (const auto& [name, value] : flags)
      EXPECT_FALSE(options::setAsHotSpotFlag(*options::findHotSpotFlag(name), values_, value));
    return {.maxBytes = maxBytes, .threads = 2, .optionValues = &values_};
  }

  static void await(Fixture<>& f, const std::function<bool()>& condition) {
    while (!condition()) {
      const Waiting waiting(f.client, f.mutator);
      port::sleepNanos(port::kNanosPerMilli);
    }
  }

  // Returns when a collection that began after the call has ended.
  void collectConcurrently(Fixture<>& f) {
    const uint64_t before = kickoffs();
    f.collect(CollectionReason::Background);
    await(f, [&] { return ends() > before; });
  }

  // In a pause for this reason, stores what is in `target` into the holder, with or without the barrier.
  static hooks::Subscription storeInPause(const char* reason, Object*& holder, Object*& target, bool hasBarrier) {
    return Hooks::on<hooks::PauseStarted>([=, &holder, &target](const hooks::PauseStarted& pause) {
      if (pause.cause != hooks::PauseCause::Concurrent || pause.reason != std::string_view(reason)) return;
      if (StandaloneClient::slotOf(holder, 0).bits != 0) return;
      StandaloneClient::slotOf(holder, 0) = CompressedRef::of(target);
      if (hasBarrier) StandaloneClient::store(holder, 0, target);
    });
  }

  Count<hooks::ConcurrentKickoff> kickoffs;
  Count<hooks::ConcurrentEnded> ends;
  Count<hooks::ConcurrentHalted> aborts{[](const auto& event) { return event.isAborted; }};
  Count<hooks::SweepEnded> fullStops;
  Count<hooks::RegionsEvacuated> evacuatedBytes{[](const auto& event) { return event.moved.bytes; }};

 private:
  options::Values values_;
};

TEST_F(Concurrent, IsNotStartedForASmallProgram) {
  Fixture f(Settings{.maxBytes = 1024 * kMiB, .maxNurseryBytes = 2 * kMiB});
  const size_t root = f.addRoot(nullptr);
  for (int round = 0; round < 40; ++round) {
    f.client.roots[root] = nullptr;
    f.growList(root, 100, 10'000);
  }
  EXPECT_GT(fullStops(), 0U);
  EXPECT_EQ(f.client.threadsStarted(), 0U);
}

// Lists are replaced in turn, so old objects die as fast as new ones come.
void churn(Fixture<>& f, size_t lists, int rounds) {
  f.client.roots.resize(lists);
  for (int round = 0; round < rounds; ++round) {
    f.client.roots[round % lists] = nullptr;
    ASSERT_GE(f.growList(round % lists, 30, 8192), kMiB);
  }
}

TEST_F(Concurrent, PacesAProgramThatPromotesEverythingAndNeverStopsItForLong) {
  Fixture f(settingsWith(192 * kMiB));
  churn(f, 32, 600);
  EXPECT_GT(ends(), 1U);
  EXPECT_EQ(fullStops(), 0U);
  EXPECT_EQ(f.heap->verify(), 0U);
}

TEST_F(Concurrent, CanBeTurnedOff) {
  Settings settings = settingsWith(96 * kMiB);
  settings.concurrentMark = false;
  Fixture f(settings);
  churn(f, 32, 100);
  EXPECT_GT(fullStops(), 0U);
  EXPECT_EQ(f.client.threadsStarted(), 0U);
}

TEST_F(Concurrent, CollectsObjectsThatAreAllocatedInTenure) {
  Fixture f(settingsWith(256 * kMiB));
  f.growList(f.addRoot(nullptr), 2, 400'000);
  f.collect(CollectionReason::Nursery);
  for (int i = 0; i < 100; ++i) ASSERT_NE(f.client.newBytes(*f.heap, f.mutator, 8 * kMiB), nullptr);
  EXPECT_GT(ends(), 1U);
  EXPECT_EQ(fullStops(), 0U);
}

TEST_F(Concurrent, RunsOutOfMemoryOnlyAfterAFullStop) {
  Fixture f(settingsWith(48 * kMiB));
  EXPECT_GT(f.growList(f.addRoot(nullptr), 14), 46 * kMiB);
  EXPECT_GT(kickoffs(), 0U);
  EXPECT_GT(fullStops(), 0U);
}

TEST_F(Concurrent, IsAbortedInAnyPhaseByAFullStop) {
  for (const auto phase :
       {hooks::ConcurrentPhase::Mark, hooks::ConcurrentPhase::Sweep, hooks::ConcurrentPhase::FindReferences}) {
    std::atomic<bool> isInPhase = false;
    const hooks::Subscription started =
        Hooks::on<hooks::ConcurrentPhaseStarted>([&](const auto& event) { isInPhase = event.phase == phase; });
    const hooks::Subscription ended = Hooks::on<hooks::ConcurrentPhaseEnded>([&](const auto&) { isInPhase = false; });
    Fixture f(checkedSettings("concurrent", 32 * kMiB));
    const size_t root = f.addRoot(nullptr);
    const size_t live = f.scatter(root, 4 * kMiB);
    for (const uint64_t before = aborts(); aborts() == before;) {
      await(f, [&] { return isInPhase.load(); });
      f.collect(CollectionReason::Gentle);
    }
    collectConcurrently(f);
    size_t found = 0;
    for (Object* link = f.client.roots[root]; link != nullptr; link = StandaloneClient::slotOf(link, 0).get())
      found += objectSize(link);
    EXPECT_EQ(found, live);
  }
}

// The target is old and held only weakly, so the marker has passed it by when the program stores it.
TEST_F(Concurrent, MarksWhatIsStoredIntoAScannedObject) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto storeLate = [&](bool hasBarrier) {
    Settings settings = settingsWith(64 * kMiB);
    settings.verify = settings.abortOnBadHeap = true;
    Fixture f(settings);
    f.growList(f.addRoot(nullptr), 2, 50'000);
    const size_t holder = f.addRoot(f.newObject(1));
    f.client.weakRoots = {f.client.roots[f.addRoot(f.newObject(3))]};
    f.collect(CollectionReason::Gentle);
    f.client.roots.pop_back();
    const hooks::Subscription store =
        storeInPause("finish marking", f.client.roots[holder], f.client.weakRoots[0], hasBarrier);
    collectConcurrently(f);
    return f.client.weakRoots[0] != nullptr;
  };
  EXPECT_TRUE(storeLate(true));
  EXPECT_DEATH(storeLate(false), "after concurrent marking: Object1.slot0 .* a write barrier is missing");
}

TEST_F(Concurrent, UpdatesWhatIsStoredAfterTheSearchForReferences) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto storeLate = [&](bool hasBarrier) {
    Settings settings = settingsWith(64 * kMiB);
    settings.initialBytes = settings.maxBytes;
    settings.verify = settings.abortOnBadHeap = true;
    settings.compaction = Compaction::Always;
    Fixture f(settings);
    const size_t holder = f.addRoot(f.client.newObject(*f.heap, f.mutator, 100'000, true));  // too large to move
    const size_t list = f.addRoot(nullptr);
    f.scatter(list, kMiB);
    f.scatter(f.addRoot(nullptr), 3 * kMiB);
    const Object* before = f.client.roots[list];
    const hooks::Subscription store =
        storeInPause("evacuate", f.client.roots[holder], f.client.roots[list], hasBarrier);
    collectConcurrently(f);
    return f.client.roots[list] != before &&
           StandaloneClient::slotOf(f.client.roots[holder], 0).get() == f.client.roots[list];
  };
  EXPECT_TRUE(storeLate(true));
  EXPECT_DEATH(storeLate(false), "after an evacuation: element 0 of Array .* is not the start of an object");
}

TEST_F(Concurrent, MendsFragmentationWithoutCompacting) {
  Settings settings = settingsWith(128 * kMiB);
  settings.initialBytes = settings.maxBytes;
  Fixture f(settings);
  const size_t live = f.scatter(f.addRoot(nullptr), 24 * kMiB);
  collectConcurrently(f);
  EXPECT_GT(evacuatedBytes(), live * 9 / 10);
  EXPECT_LT(f.heap->statistics().tenure.used, live * 3 / 2);
  EXPECT_EQ(fullStops(), 0U);
}

TEST_F(Concurrent, ClearsManyReferencesOverSeveralCollections) {
  constexpr size_t kReferences = 50'000;
  std::atomic<uint64_t> mostAtOnce = 0;
  const Count<hooks::MarkEnded> cleared([&](const auto& event) {
    mostAtOnce = std::max(mostAtOnce.load(), event.weak.weak.cleared);
    return event.weak.weak.cleared;
  });
  Fixture f(settingsWith(64 * kMiB));
  f.client.roots.resize(kReferences);
  for (size_t i = 0; i < kReferences; ++i) {
    f.client.roots[i] = f.newObject(1);
    f.addReference(ReferenceStrength::Weak, i);
  }
  f.collect(CollectionReason::Gentle);
  std::fill_n(f.client.roots.begin(), kReferences, nullptr);
  f.collect(CollectionReason::Background);
  await(f, [&] { return cleared() == kReferences; });
  EXPECT_LT(mostAtOnce, kReferences / 2);
  EXPECT_EQ(f.takePending().size(), kReferences);
}

TEST_F(Concurrent, MarksWhatAFinalizerNeedsBesideTheProgram) {
  hooks::MarkIncrementEnded last{};
  const hooks::Subscription increments = Hooks::on<hooks::MarkIncrementEnded>([&](const auto& event) { last = event; });
  Fixture f(settingsWith(256 * kMiB));
  const size_t list = f.addRoot(nullptr);
  const size_t bytes = f.growList(list, 2, 3'000'000);
  const size_t finalizer = f.addReference(ReferenceStrength::Final, list);
  const size_t weak = f.addReference(ReferenceStrength::Weak, list);
  const size_t phantom = f.addReference(ReferenceStrength::Phantom, list);
  f.collect(CollectionReason::Gentle);
  f.client.roots[list] = nullptr;
  collectConcurrently(f);
  EXPECT_GT(last.markedConcurrently, bytes / 2);
  EXPECT_EQ(f.takePending(), (std::set{f.client.roots[finalizer], f.client.roots[weak]}));
  EXPECT_EQ(f.referentOf(phantom), f.referentOf(finalizer));
  EXPECT_EQ(f.heap->verify(), 0U);
}

TEST_F(Concurrent, HasAScavengeCleanTheCardsThatAnIncrementHasNoTimeFor) {
  constexpr size_t kSlots = 8 * kMiB;
  Fixture f(settingsWith(256 * kMiB));
  const size_t array = f.addRoot(f.newObject(kSlots));
  const size_t list = f.addRoot(nullptr);
  f.growList(list, 2, 50'000);
  f.collect(CollectionReason::Gentle);
  for (size_t i = 0; i < kSlots; ++i) StandaloneClient::store(f.client.roots[array], i, f.client.roots[list]);
  const Count<hooks::ConcurrentHalted> halts;
  const uint64_t scavenges = f.heap->statistics().scavenges.count;
  collectConcurrently(f);
  EXPECT_GT(f.heap->statistics().scavenges.count, scavenges);
  EXPECT_EQ(halts(), 0U);
}

TEST_F(Concurrent, SweepsALongFreeRunIntoOneChunk) {
  Settings settings = settingsWith(256 * kMiB);
  settings.initialBytes = settings.maxBytes;
  Fixture f(settings);
  const size_t huge = f.addRoot(f.client.newBytes(*f.heap, f.mutator, 150 * kMiB));
  f.growList(f.addRoot(nullptr), 2, 50'000);
  f.collect(CollectionReason::Gentle);
  const Object* place = std::exchange(f.client.roots[huge], nullptr);
  collectConcurrently(f);
  EXPECT_EQ(f.client.newBytes(*f.heap, f.mutator, 150 * kMiB), place);
}

// Emptying a large nursery takes tenure past the size that it may have beside that nursery.
TEST_F(Concurrent, StaysWithinTheMaximumAndDoesNotCollectForEachOldObject) {
  Settings settings = settingsWith(64 * kMiB);
  settings.initialNurseryBytes = settings.maxNurseryBytes = 24 * kMiB;
  settings.initialBytes = settings.maxBytes;
  Fixture f(settings);
  const size_t list = f.addRoot(nullptr);
  f.growList(list, 14, 560'000);
  f.collect(CollectionReason::Gentle);
  f.growList(list, 14, 140'000);
  collectConcurrently(f);
  const Statistics statistics = f.heap->statistics();
  EXPECT_LE(statistics.nursery.committed + statistics.tenure.committed, settings.maxBytes);
  const uint64_t before = kickoffs();
  for (int i = 0; i < 50; ++i) ASSERT_NE(f.client.newObject(*f.heap, f.mutator, 2, true), nullptr);
  EXPECT_LT(kickoffs(), before + 5);
}

TEST_F(Concurrent, CanServeAnExplicitCollection) {
  Fixture f(settingsWith(64 * kMiB, {{"ExplicitGCInvokesConcurrent", "+"}}));
  f.growList(f.addRoot(nullptr), 2, 50'000);
  f.client.weakRoots = {f.client.roots[f.addRoot(f.newObject(1))]};
  f.collect(CollectionReason::Gentle);
  f.client.roots.pop_back();
  f.collect(CollectionReason::Explicit);
  EXPECT_EQ(f.client.weakRoots[0], nullptr);
  EXPECT_EQ(fullStops(), 1U);
}

TEST_F(Concurrent, GivesMemoryBackWhenIdle) {
  const Count<hooks::MemoryReturned> returns;
  Fixture f(settingsWith(512 * kMiB, {{"IdleTuningMinIdleWaitTime", "1"}}));
  const size_t root = f.addRoot(nullptr);
  f.growList(root, 250, 100'000);
  f.addRoot(f.newObject(1));  // ends up on top, so the free memory lies below it
  f.collect(CollectionReason::Gentle);
  const uint64_t residentWhenFull = port::residentBytes();
  f.client.roots[root] = nullptr;
  f.collect(CollectionReason::Nursery);
  const uint64_t before = returns();
  const uint64_t stopsBefore = fullStops();
  await(f, [&] { return returns() > before; });
  EXPECT_LT(port::residentBytes(), residentWhenFull - 80 * kMiB);
  EXPECT_LT(f.heap->statistics().heap.committed, 24 * kMiB);
  EXPECT_EQ(fullStops(), stopsBefore);
}

TEST_F(Concurrent, ShrinksTheNurseryToThePauseGoal) {
  Fixture f(settingsWith(256 * kMiB));
  const size_t initial = f.heap->statistics().nursery.committed;
  f.growList(f.addRoot(nullptr), 2, 2'000'000);
  EXPECT_LT(f.heap->statistics().nursery.committed, initial);
}

TEST_F(Concurrent, LeavesTheFreeShareThatIsAskedFor) {
  Fixture f(settingsWith(256 * kMiB, {{"MinHeapFreeRatio", "75"}, {"MaxHeapFreeRatio", "80"}}));
  const size_t live = f.growList(f.addRoot(nullptr), 250, 16'000);
  f.collect(CollectionReason::Explicit);
  EXPECT_GE(f.heap->statistics().tenure.committed, 4 * live);
  EXPECT_LE(f.heap->statistics().tenure.committed, 5 * live + 2 * kMiB);
}

}  // namespace
}  // namespace gc
