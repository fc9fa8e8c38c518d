// What every collecting policy must do, on a client with no Java.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <span>
#include <thread>

#include "gc/access.h"
#include "gc/object_model.h"
#include "gc/phases/work_pool.h"
#include "gc/policies/create_heap.h"
#include "gc/scenario/shadow_heap.h"
#include "gc/test/fixture.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "options/parsing.h"
#include "port/faults.h"
#include "port/system.h"
#include "port/virtual_memory.h"

// Threads that dirty one card all store the same byte, as compiled code does, and nothing reads it until they stop.
extern "C" const char* __tsan_default_suppressions() {
  return "race:dirtyCard";
}  // NOLINT(readability-identifier-naming)

namespace gc {
namespace {

class EveryPolicy : public testing::TestWithParam<const char*> {
 protected:
  static Settings settings(size_t maxBytes = 32 * kMiB) { return checkedSettings(GetParam(), maxBytes); }
};

INSTANTIATE_TEST_SUITE_P(, EveryPolicy,
                         testing::Values("gencon", "optthruput", "semispace", "concurrent", "immix", "refcount"),
                         [](const auto& info) { return std::string(info.param); });

TEST_P(EveryPolicy, KeepsARandomGraphAndItsHashes) {
  ShadowHeap shadow;
  ASSERT_EQ(shadow.start(settings(8 * kMiB)).text(), "");
  mutateRandomly(shadow, 300'000);
  EXPECT_GT(shadow.heap().statistics().globals.count, 2U);
}

TEST_P(EveryPolicy, KeepsARandomGraphAndItsHashesWithAWideAlignment) {
  for (const unsigned alignment : {16, 32}) {
    Settings wide = settings(8 * kMiB);
    wide.objectAlignment = alignment;
    ShadowHeap shadow;
    ASSERT_EQ(shadow.start(wide).text(), "");
    mutateRandomly(shadow, 50'000);
    shadow.collect(CollectionReason::Dump);
    EXPECT_EQ(shadow.fault().text(), "");
  }
}

// A unit of the collector's work holds a run's length in the bits that an address leaves. Nearly all of the array is
// only read, and so takes no memory.
TEST(Gencon, MarksTheLastElementOfAnArrayThatNoRunCanHold) {
  constexpr size_t kLength = 2 * WorkItem::kLongestRun + 2;
  Fixture f(Settings{.maxBytes = 2 * kLength * sizeof(CompressedRef)});
  const size_t array = f.addRoot(f.newObject(kLength));
  ASSERT_NE(f.client.roots[array], nullptr);
  f.client.weakRoots.push_back(f.newObject(1));
  StandaloneClient::store(f.client.roots[array], kLength - 1, f.client.weakRoots[0]);
  f.collect(CollectionReason::Gentle);
  EXPECT_NE(f.client.weakRoots[0], nullptr);
}

TEST_P(EveryPolicy, KeepsARandomGraphUnderStress) {
  Settings stressed = settings();
  stressed.stressInterval = 100;
  const bool mayCollectMore = stressed.stressesConcurrency;
  ShadowHeap shadow;
  ASSERT_EQ(shadow.start(stressed).text(), "");
  mutateRandomly(shadow, 9'999);
  const Statistics statistics = shadow.heap().statistics();
  const uint64_t cycles = statistics.scavenges.count + statistics.globals.count;
  EXPECT_TRUE(cycles == 100 || (mayCollectMore && cycles > 100)) << cycles;
}

TEST_P(EveryPolicy, FillsNearlyAllOfASmallHeapAndRecovers) {
  Settings small = settings(8 * kMiB);
  small.verify = false;
  Fixture f(small);
  const size_t root = f.addRoot(nullptr);
  for (const size_t slots : {14, 750, 12'500, 14}) {
    const size_t bytes = f.growList(root, slots);
    EXPECT_GT(bytes, small.maxBytes * 8 / 10) << slots;
    EXPECT_LE(bytes, small.maxBytes) << slots;
    EXPECT_EQ(f.heap->verify(), 0U);
    f.client.roots[root] = nullptr;
  }
  EXPECT_EQ(f.client.newBytes(*f.heap, f.mutator, INT32_MAX), nullptr);
  EXPECT_NE(f.client.newBytes(*f.heap, f.mutator, 7 * kMiB), nullptr);
}

TEST_P(EveryPolicy, HandsOutOnlyZeroedMemory) {
  Fixture f(settings(8 * kMiB));
  for (size_t i = 0; i < 1500; ++i) {
    const size_t length = i % 100 == 0 ? 3 * kMiB : i * i % 30'011;
    Object* bytes = f.client.newBytes(*f.heap, f.mutator, length);
    const std::span elements(&bytes->at<char>(Array::kElementsOffset), length);
    ASSERT_EQ(std::string_view(elements.data(), length).find_first_not_of('\0'), std::string_view::npos);
    std::memset(elements.data(), 1, length);
  }
}

TEST_P(EveryPolicy, MakesRoomForAHugeObjectInAFragmentedHeap) {
  constexpr size_t kPieces = 6000;
  Fixture f(settings());
  for (size_t i = 0; i < kPieces; ++i) f.addRoot(f.newObject(1000));
  f.collect(CollectionReason::Gentle);
  for (size_t i = 0; i < kPieces; ++i) {
    if (i % 8 != 0) f.client.roots[i] = nullptr;
  }
  EXPECT_NE(f.client.newBytes(*f.heap, f.mutator, 26 * kMiB), nullptr);
}

TEST_P(EveryPolicy, GrowsAndThenGivesMemoryBack) {
  Settings large = settings(512 * kMiB);
  large.verify = false;
  large.maxNurseryBytes = 6 * kMiB;
  Fixture f(large);
  const size_t root = f.addRoot(nullptr);
  EXPECT_GT(f.growList(root, 250, 100'000), 96 * kMiB);
  f.addRoot(f.newObject(1));  // ends up on top, so that shrinking takes a compaction
  f.collect(CollectionReason::Explicit);
  const uint64_t residentWhenFull = port::residentBytes();
  f.client.roots[root] = nullptr;
  f.collect(CollectionReason::Explicit);
  EXPECT_LT(f.heap->statistics().heap.committed, 24 * kMiB);
  EXPECT_LT(f.heap->statistics().heap.used, kMiB);
  EXPECT_LT(port::residentBytes(), residentWhenFull - 64 * kMiB);
}

TEST_P(EveryPolicy, ClearsWeakReferencesOnlyWhenTheReferentDies) {
  for (const CollectionReason reason : {CollectionReason::Nursery, CollectionReason::Dump}) {
    if (reason == CollectionReason::Nursery && settings().policy == "refcount") continue;  // it counts referents
    Fixture f(settings());
    const size_t kept = f.addRoot(f.newObject(1));
    const size_t dropped = f.addRoot(f.newObject(1));
    const size_t toKept = f.addReference(ReferenceStrength::Weak, kept);
    const size_t toDropped = f.addReference(ReferenceStrength::Weak, dropped);
    f.client.roots[dropped] = nullptr;
    f.collect(reason);
    EXPECT_EQ(f.referentOf(toKept), f.client.roots[kept]);
    EXPECT_EQ(f.referentOf(toDropped), nullptr);
    EXPECT_EQ(f.takePending(), std::set{f.client.roots[toDropped]});
  }
}

TEST_P(EveryPolicy, ClearsWeakBeforeFinalizingAndPhantomAfter) {
  Fixture f(settings());
  const size_t target = f.addRoot(f.newObject(1));
  const size_t weak = f.addReference(ReferenceStrength::Weak, target);
  const size_t finalizer = f.addReference(ReferenceStrength::Final, target);
  const size_t phantom = f.addReference(ReferenceStrength::Phantom, target);
  f.client.roots[target] = nullptr;

  f.collect(CollectionReason::Gentle);
  EXPECT_EQ(f.takePending(), (std::set{f.client.roots[weak], f.client.roots[finalizer]}));
  f.collect(CollectionReason::Dump);
  EXPECT_TRUE(f.takePending().empty());
  ASSERT_NE(f.referentOf(finalizer), nullptr);
  EXPECT_EQ(f.referentOf(phantom), f.referentOf(finalizer));

  f.client.roots[finalizer] = nullptr;
  f.collect(CollectionReason::Gentle);
  EXPECT_EQ(f.takePending(), std::set{f.client.roots[phantom]});
  EXPECT_EQ(f.referentOf(phantom), nullptr);
}

TEST_P(EveryPolicy, ClearsSoftReferencesByAgeAndBeforeRunningOut) {
  Fixture f(settings(8 * kMiB));
  const size_t target = f.addRoot(f.newObject(1));
  const size_t stale = f.addReference(ReferenceStrength::Soft, target);
  f.client.roots[target] = f.newObject(1);
  const size_t fresh = f.addReference(ReferenceStrength::Soft, target);
  f.client.roots[target] = nullptr;
  f.collect(CollectionReason::Gentle);
  EXPECT_NE(f.referentOf(stale), nullptr);

  f.client.clockMillis = 60'000;
  f.client.roots[fresh]->at<int64_t>(kLayout.softTimestampOffset) = f.client.clockMillis;
  f.collect(CollectionReason::Gentle);
  EXPECT_EQ(f.referentOf(stale), nullptr);
  EXPECT_NE(f.referentOf(fresh), nullptr);

  f.growList(target, 1000);
  EXPECT_EQ(f.referentOf(fresh), nullptr);
}

// One loader: it holds `statics` for as long as `loader` is alive.
struct LoaderClient : StandaloneClient {
  void visitRoots(SlotVisitor& visitor, RootSet set) override {
    StandaloneClient::visitRoots(visitor, set);
    reached = false;
    if (set != RootSet::Unconditional) visitLoader(visitor);
  }
  void visitRootsOf(const Shape& shape, SlotVisitor& /*visitor*/) override { reported.push_back(&shape); }
  bool visitConditionalRoots(SlotVisitor& visitor, const Liveness& liveness) override {
    if (reached || !liveness.isLive(loader)) return false;
    visitLoader(visitor);
    return reached = true;
  }
  Unloaded unloadClasses() override {
    if (!reached) loader = statics = nullptr;
    return {};
  }
  void visitLoader(SlotVisitor& visitor) {
    visitor.visit(loader);
    visitor.visit(statics);
  }

  Object* loader = nullptr;
  Object* statics = nullptr;
  std::vector<const Shape*> reported;
  bool reached = false;
};

TEST_P(EveryPolicy, KeepsWhatALoaderHoldsOnlyWhileTheLoaderLives) {
  Fixture<LoaderClient> f(settings());
  f.client.loader = f.newObject(1);
  f.client.statics = f.newObject(2);
  StandaloneClient::store(f.client.statics, 0, f.client.loader);
  f.client.weakRoots = {f.client.statics};
  Shape& shape = f.client.statics->shape();
  const size_t root = f.addRoot(f.client.loader);
  f.collect(CollectionReason::Dump);
  EXPECT_NE(f.client.weakRoots[0], nullptr);
  EXPECT_TRUE(std::exchange(shape.instanceMarked, false));
  EXPECT_EQ(std::count(f.client.reported.begin(), f.client.reported.end(), &shape), 1);

  f.client.roots[root] = nullptr;
  f.collect(CollectionReason::Dump);
  EXPECT_EQ(f.client.weakRoots[0], nullptr);
  EXPECT_FALSE(shape.instanceMarked);
}

TEST_P(EveryPolicy, WalksEveryLiveObject) {
  struct Counter : ObjectVisitor {
    void visit(Object& /*object*/) override { ++count; }
    size_t count = 0;
  };
  Fixture f(settings());
  const size_t root = f.addRoot(nullptr);
  f.growList(root, 3, 5000);
  f.growList(f.addRoot(nullptr), 3, 1000);
  f.client.roots.pop_back();
  f.collect(CollectionReason::Dump);
  f.growList(root, 5, 2000);
  Counter counter;
  f.heap->forEachObject(counter);
  EXPECT_EQ(counter.count, 7000U);
}

TEST_P(EveryPolicy, GivesNewObjectsAtOldAddressesNewHashes) {
  Fixture f(settings());
  std::set<int32_t> hashes;
  for (int i = 0; i < 20; ++i) {
    hashes.insert(identityHash(f.newObject(1)));
    if (f.heap->settings().maxNurseryBytes != 0 || settings().policy == "semispace")
      f.collect(CollectionReason::Nursery);
  }
  EXPECT_EQ(hashes.size(), 20U);
  EXPECT_GT(*hashes.begin(), 0);
}

TEST_P(EveryPolicy, DoesNotCountTheUnusedEndOfABufferAsUsed) {
  Fixture f(settings());
  size_t used = 0;
  const hooks::Subscription starts =
      hooks::Hooks::on<hooks::CycleStarted>([&](const hooks::CycleStarted& event) { used = event.occupancy.used(); });
  const size_t allocated = f.growList(f.addRoot(nullptr), 7, 20'001);
  f.collect(CollectionReason::Explicit);
  EXPECT_EQ(used, allocated);
}

std::span<uint8_t> bytesOf(Object* array) {
  return {&array->at<uint8_t>(Array::kElementsOffset), static_cast<size_t>(static_cast<Array*>(array)->length)};
}

// Arrays of every size and age are pinned for a while, amid garbage. Holders of every age refer to them, strongly and
// weakly. The heap checker checks the cards, and that no pinned array moves.
TEST_P(EveryPolicy, LeavesPinnedArraysWhereTheyAre) {
  constexpr size_t kArrays = 40;
  Fixture f(settings());
  std::mt19937 random(2);
  std::vector<Object*>& roots = f.client.roots;
  roots.resize(kArrays);  // each holds the holder of an array, and of a weak reference to it
  const auto arrayOf = [&](size_t index) { return StandaloneClient::slotOf(roots[index], 0).get(); };
  const auto replace = [&](size_t index) {
    roots[index] = f.client.newObject(*f.heap, f.mutator, 2, random() % 4 == 0);
    Object* array = f.client.newBytes(*f.heap, f.mutator, 1 + random() % (random() % 10 == 0 ? 2 * kMiB : 3000));
    std::ranges::fill(bytesOf(array), index);
    StandaloneClient::store(roots[index], 0, array);
    Object* weak = f.client.newReference(*f.heap, f.mutator, ReferenceStrength::Weak);
    HeapAccess::store(weak, kLayout.referentOffset, arrayOf(index));
    StandaloneClient::store(roots[index], 1, weak);
  };
  for (size_t index = 0; index < kArrays; ++index) replace(index);

  const size_t filler = f.addRoot(nullptr);
  for (int round = 0; round < 400; ++round) {
    replace(random() % kArrays);
    std::vector<Object*>& pinned = f.client.pinned;
    std::erase_if(pinned, [&](Object* /*array*/) { return random() % 6 == 0; });
    pinned.push_back(arrayOf(random() % kArrays));
    const std::vector<Object*> addresses = pinned;
    if (random() % 5 == 0) roots[filler] = nullptr;
    ASSERT_NE(f.growList(filler, random() % 30 + 1, 300), 0U);
    ASSERT_GT(identityHash(roots[filler]), 0);
    f.collect(random() % 8 == 0 ? CollectionReason::Dump : CollectionReason::Nursery);

    ASSERT_EQ(pinned, addresses);
    for (size_t index = 0; index < kArrays; ++index) {
      ASSERT_EQ(bytesOf(arrayOf(index)).front(), index);
      ASSERT_EQ(bytesOf(arrayOf(index)).back(), index);
      Object* weak = StandaloneClient::slotOf(roots[index], 1).get();
      ASSERT_EQ(slotAt(weak, kLayout.referentOffset).get(), arrayOf(index));
    }
    f.takePending();
  }
}

TEST_P(EveryPolicy, GoesOnAllocatingWhenPinnedArraysFillTheNursery) {
  Fixture f(settings());
  for (int i = 0; i < 24; ++i) {
    f.client.pinned.push_back(f.client.newBytes(*f.heap, f.mutator, 400 * kKiB));
    ASSERT_NE(f.client.pinned.back(), nullptr);
  }
  for (int i = 0; i < 40; ++i) {
    ASSERT_NE(f.client.newBytes(*f.heap, f.mutator, kMiB), nullptr);
    for (int j = 0; j < 2000; ++j) ASSERT_NE(f.newObject(j % 100), nullptr);
  }
  f.client.pinned.clear();
  f.collect(CollectionReason::Dump);
  f.collect(CollectionReason::Dump);
  EXPECT_EQ(f.heap->statistics().heap.used, 0U);
}

TEST(Gencon, GoesBackToEdenSoonAfterPinsHaveFilledIt) {
  Settings settings = checkedSettings("gencon", 256 * kMiB);
  settings.initialBytes = settings.maxBytes;
  settings.initialNurseryBytes = settings.maxNurseryBytes = 3 * kMiB;
  Fixture f(settings);
  for (int i = 0; i < 4; ++i) f.client.pinned.push_back(f.client.newBytes(*f.heap, f.mutator, 500 * kKiB));
  f.collect(CollectionReason::Nursery);
  EXPECT_TRUE(isOld(f.newObject(1)));
  f.client.pinned.clear();
  for (int i = 0; i < 4000; ++i) ASSERT_NE(f.newObject(250), nullptr);
  EXPECT_FALSE(isOld(f.newObject(1)));
  EXPECT_EQ(f.heap->statistics().globals.count, 0U);
}

TEST_P(EveryPolicy, ServesSeveralThreadsAtOnce) {
  constexpr size_t kThreads = 3;
  constexpr size_t kLinks = 20'000;
  Fixture f(settings(16 * kMiB));
  f.client.roots.resize(kThreads);
  f.client.beginWaiting(f.mutator);
  std::vector<std::thread> threads;
  for (Object*& head : f.client.roots) {
    threads.emplace_back([&] {
      Mutator mutator;
      f.heap->attach(mutator);
      f.client.endWaiting(mutator);
      for (size_t i = 0; i < 20 * kLinks; ++i) {
        Object* link = f.client.newObject(*f.heap, mutator, 1 + i % 23, i % 1000 == 0);
        if (i % 20 == 0) StandaloneClient::store(link, 0, std::exchange(head, link));
      }
      f.heap->detach(mutator);
      f.client.beginWaiting(mutator);
    });
  }
  for (std::thread& thread : threads) thread.join();
  f.client.endWaiting(f.mutator);
  for (Object* link : f.client.roots) {
    size_t links = 0;
    for (; link != nullptr; link = StandaloneClient::slotOf(link, 0).get()) ++links;
    EXPECT_EQ(links, kLinks);
  }
  const Statistics statistics = f.heap->statistics();
  EXPECT_LE(f.client.stops(), statistics.scavenges.count + statistics.globals.count + statistics.concurrentPauses.count)
      << "the world stopped for nothing";
}

TEST(Gencon, SurvivesFailedScavenges) {
  Settings failing = checkedSettings("gencon", 16 * kMiB);
  failing.initialNurseryBytes = failing.maxNurseryBytes = kMiB;
  failing.failScavenges = true;
  int aborted = 0;
  const hooks::Subscription subscription = hooks::Hooks::on<hooks::ScavengeEscalated>(
      [&](const auto& event) { aborted += event.reason == std::string_view("previous scavenge aborted") ? 1 : 0; });
  ShadowHeap shadow;
  ASSERT_EQ(shadow.start(failing).text(), "");
  mutateRandomly(shadow, 60'000);
  EXPECT_GT(aborted, 1);
}

TEST(Gencon, PromotesAtTheTenureAge) {
  Settings fixed = checkedSettings("gencon", 16 * kMiB);
  options::Values values;
  ASSERT_FALSE(options::applyOption(values, "-Xgc:scvTenureAge=3,scvNoAdaptiveTenure"));
  fixed.optionValues = &values;
  Fixture f(fixed);
  const size_t root = f.addRoot(f.newObject(1));
  for (int scavenges = 0; scavenges <= 3; ++scavenges) {
    EXPECT_FALSE(isOld(f.client.roots[root]));
    f.collect(CollectionReason::Nursery);
  }
  EXPECT_TRUE(isOld(f.client.roots[root]));
}

TEST(Gencon, NeedsNoBarrierForTheFirstStoresIntoANewHolderInTenure) {
  Fixture f(checkedSettings("gencon", 32 * kMiB));
  const size_t root = f.addRoot(f.newObject(7));
  Object* holder = f.client.newObject(*f.heap, f.mutator, kLongestNewHolder, true);
  StandaloneClient::slotOf(holder, kLongestNewHolder - 1) =
      CompressedRef::of(std::exchange(f.client.roots[root], holder));
  f.collect(CollectionReason::Nursery);
  EXPECT_EQ(StandaloneClient::slotOf(holder, kLongestNewHolder - 1).get()->shape().referenceCount, 7U);
}

TEST(Gencon, ZeroesAHugeArrayInMemoryThatWasUsedBefore) {
  constexpr size_t kLength = 80 * kMiB + 1000;
  Fixture f(Settings{.initialBytes = 128 * kMiB, .maxBytes = 128 * kMiB});
  f.addRoot(f.client.newObject(*f.heap, f.mutator, 1, true));
  for (int round = 0; round < 2; ++round) {
    const std::span<uint8_t> bytes = bytesOf(f.client.newBytes(*f.heap, f.mutator, kLength));
    for (size_t i = 0; i < kLength; i += port::kPageSize) ASSERT_EQ(std::exchange(bytes[i], 1), 0) << i;
    ASSERT_EQ(std::exchange(bytes.back(), 1), 0);
  }
}

TEST(Gencon, ScansOnlyWhatWasWrittenOfAHugeArrayOrItsClone) {
  Fixture f(checkedSettings("gencon", 64 * kMiB));
  uint64_t cards = 0;
  const hooks::Subscription scavenges =
      hooks::Hooks::on<hooks::ScavengeEnded>([&](const auto& event) { cards = event.dirtyCards; });
  const size_t huge = f.addRoot(f.newObject(kMiB));
  f.addRoot(f.client.newBytes(*f.heap, f.mutator, 4 * kMiB));
  Object* young = f.newObject(7);
  StandaloneClient::store(f.client.roots[huge], kMiB - 1, young);
  f.collect(CollectionReason::Nursery);
  EXPECT_EQ(cards, 1U);

  Object* clone = f.newObject(kMiB);
  HeapAccess::clone(f.client.roots[huge], clone, objectSize(clone));
  f.client.roots[huge] = clone;
  f.collect(CollectionReason::Nursery);
  EXPECT_EQ(StandaloneClient::slotOf(clone, kMiB - 1).get()->shape().referenceCount, 7U);
}

TEST(Counting, MarksTheCardsOfAHugeClone) {
  Fixture f(checkedSettings("counting", 64 * kMiB));
  const size_t huge = f.addRoot(f.newObject(kMiB));
  const size_t clone = f.addRoot(f.newObject(kMiB));
  Object* young = f.newObject(7);
  StandaloneClient::store(f.client.roots[huge], kMiB - 1, young);
  HeapAccess::clone(f.client.roots[huge], f.client.roots[clone], objectSize(f.client.roots[clone]));
  EXPECT_EQ(f.heap->verify(), 0U);
}

TEST(Gencon, FindsAStoreIntoAPartOfALargeOldSpaceThatHadGoneQuiet) {
  constexpr size_t kSlots = 80 * kMiB;
  options::Values values;
  ASSERT_FALSE(options::applyOption(values, "-Xgc:scvTenureAge=2,scvNoAdaptiveTenure"));
  Fixture f(Settings{.maxBytes = 1024 * kMiB, .poisonEvacuated = true, .optionValues = &values});
  Object* large = f.newObject(kSlots);
  f.addRoot(large);
  for (size_t round = 1; round <= 40; ++round) {
    CompressedRef& slot = StandaloneClient::slotOf(large, kSlots / 41 * round);
    StandaloneClient::store(large, kSlots / 41 * round, f.newObject(round));
    for (int i = 0; i < 3; ++i) f.collect(CollectionReason::Nursery);
    ASSERT_TRUE(isOld(slot.get()));
    ASSERT_EQ(slot.get()->shape().referenceCount, round);
  }
}

TEST(Gencon, AsksAgainForLessWhenTheSystemRefusesMemoryInACollection) {
  Fixture f(Settings{.maxBytes = 64 * kMiB, .threads = 1});
  f.collect(CollectionReason::Ordinary);  // so that the collector has mapped its own stacks
  const size_t root = f.addRoot(f.newObject(7));
  port::injectFaults({port::Operation::Mapping, 1, 1});
  f.collect(CollectionReason::Ordinary);
  port::stopInjectingFaults();
  EXPECT_TRUE(isOld(f.client.roots[root]));
}

TEST(HeapChecker, NamesHolderFieldAndValueOfEachFault) {
  Fixture f(Settings{.maxBytes = 16 * kMiB});
  const size_t root = f.addRoot(f.newObject(3));
  f.collect(CollectionReason::Gentle);
  Object* holder = f.client.roots[root];
  Object* young = f.newObject(4);
  StandaloneClient::slotOf(holder, 0) = CompressedRef::of(young);
  StandaloneClient::slotOf(holder, 2) = CompressedRef::of(young + 1);
  f.addRoot(objectAt(64));

  testing::internal::CaptureStderr();
  EXPECT_EQ(f.heap->verify(), 3U);
  const std::string report = testing::internal::GetCapturedStderr();
  for (const std::string& expected :
       {fmt::format("Object3.slot0 (offset 8) of {:#x} holds {:#x}, which is young", addressOf(holder),
                    addressOf(young)),
        fmt::format("Object3.slot2 (offset 16) of {:#x} holds {:#x}, which is not the start", addressOf(holder),
                    addressOf(young + 1)),
        std::string("holds 0x40, which is outside the heap")}) {
    EXPECT_NE(report.find(expected), std::string::npos) << report;
  }
}

// An old holder gets the only reference to a new object, by a store without a barrier.
TEST(HeapChecker, CatchesAMissingBarrierUnderEachPolicyThatHasOne) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto plant = [](const char* policy) {
    Fixture f(checkedSettings(policy, 16 * kMiB));
    const size_t root = f.addRoot(f.newObject(1));
    f.collect(CollectionReason::Gentle);
    Object* young = f.newObject(1);
    StandaloneClient::slotOf(f.client.roots[root], 0) = CompressedRef::of(young);
    f.collect(CollectionReason::Nursery);
  };
  EXPECT_DEATH(plant("gencon"), "before a scavenge: Object1.slot0 .* a write barrier is missing");
  EXPECT_DEATH(plant("immix"), "before a scavenge: Object1.slot0 .* a write barrier is missing");
  EXPECT_DEATH(plant("refcount"), "after a scavenge: Object1.slot0 .* is (not the start|in an empty part)");
}

TEST(RefCount, FreesOldObjectsWithoutTracingButNotCycles) {
  Fixture f(checkedSettings("refcount", 16 * kMiB));
  const size_t list = f.addRoot(nullptr);
  f.growList(list, 2, 1000);
  const size_t cycle = f.addRoot(f.newObject(1));
  StandaloneClient::store(f.client.roots[cycle], 0, f.client.roots[cycle]);
  f.client.weakRoots = {StandaloneClient::slotOf(f.client.roots[list], 0).get(), f.client.roots[cycle]};
  f.collect(CollectionReason::Gentle);

  StandaloneClient::store(f.client.roots[list], 0, nullptr);
  f.client.roots[cycle] = nullptr;
  f.collect(CollectionReason::Nursery);
  EXPECT_EQ(f.heap->statistics().globals.count, 1U);
  EXPECT_EQ(f.client.weakRoots[0], nullptr);
  EXPECT_NE(f.client.weakRoots[1], nullptr);
  f.collect(CollectionReason::Gentle);
  EXPECT_EQ(f.client.weakRoots[1], nullptr);
}

TEST(Immix, EvacuatesSparseRegionsInsteadOfCompacting) {
  Settings settings = checkedSettings("immix", 64 * kMiB);
  settings.initialBytes = settings.maxBytes;
  Fixture f(settings);
  uint64_t evacuated = 0;
  const hooks::Subscription evacuations =
      hooks::Hooks::on<hooks::RegionsEvacuated>([&](const auto& event) { evacuated += event.moved.bytes; });
  const hooks::Subscription compactions = hooks::Hooks::on<hooks::CompactionEnded>([](const auto&) { ADD_FAILURE(); });
  const size_t live = f.scatter(f.addRoot(nullptr), 8 * kMiB);
  f.collect(CollectionReason::Gentle);
  EXPECT_GT(evacuated, live * 9 / 10);
  EXPECT_LT(f.heap->statistics().heap.used, 2 * live);
}

// The sweep lowers the top into the last sparse region. There is no free chunk, so the copies go to the top.
TEST(Immix, DoesNotEvacuateTheRegionThatCopiesGoTo) {
  Settings settings = checkedSettings("immix", 64 * kMiB);
  settings.initialBytes = settings.maxBytes;
  Fixture f(settings);
  const size_t first = f.addRoot(nullptr);
  f.scatter(first, 256 * kKiB);
  // The second region has more live data than the first, so it would be evacuated after it.
  for (int i = 0; i < 64; ++i) f.addRoot(f.client.newObject(*f.heap, f.mutator, 254, true));
  f.client.newObject(*f.heap, f.mutator, 200'000, true);
  f.collect(CollectionReason::Gentle);
  EXPECT_EQ(f.heap->verify(), 0U);
}

TEST(NoGc, RunsOutWithoutCollecting) {
  Fixture f(Settings{.policy = "nogc", .maxBytes = 4 * kMiB});
  size_t objects = 0;
  while (f.newObject(254) != nullptr) ++objects;
  f.collect(CollectionReason::Explicit);
  EXPECT_EQ(objects, 4096U);
  EXPECT_EQ(f.heap->statistics().globals.count, 0U);
}

}  // namespace
}  // namespace gc
