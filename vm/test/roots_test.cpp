// Tests which roots a collection is shown. The objects are only addresses, and the test plays the collector.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <thread>

#include "gc/policies/create_heap.h"
#include "port/address_map.h"
#include "vm/collector/collector_client.h"
#include "vm/model/global_roots.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/stack/thread_roots.h"

namespace vm {
namespace {

constexpr uintptr_t kYoungStart = port::kWidestHeapRange.start + (1 << 20);

Object* oldObject(size_t index) { return reinterpret_cast<Object*>(port::kWidestHeapRange.start + index * 256); }
Object* youngObject(size_t index) { return reinterpret_cast<Object*>(kYoungStart + index * 256); }

struct Mover final : gc::SlotVisitor {
  void visit(gc::Object*& slot) override {
    if (slot == nullptr) return;
    ++visits;
    if (moves.contains(slot)) slot = moves[slot];
  }
  void visit(gc::CompressedRef& slot) override {
    gc::Object* object = slot.get();
    visit(object);
    slot = gc::CompressedRef::of(object);
  }

  std::map<gc::Object*, gc::Object*> moves;
  size_t visits = 0;
};

class RootsTest : public testing::Test {
 protected:
  void SetUp() override {
    heap_ = std::move(*gc::createHeap({.policy = "nogc", .verify = true}, collectorClient()));
    theVm.heap = heap_.get();
    gc::youngStart = kYoungStart;
    self = newThread(0);
    idle = newThread(0);
    adoptThread(*self);
  }
  void TearDown() override {
    freeThread(*idle);
    freeThread(*self);
    theVm.heap = nullptr;
  }

  // Returns the number of slots, other than null ones, that the collection was shown.
  size_t collect(gc::RootSet set, std::map<gc::Object*, gc::Object*> moves = {}) const {
    Mover mover;
    mover.moves = std::move(moves);
    const StoppedWorld stopped(*self);
    collectorClient().visitRoots(mover, set);
    return mover.visits;
  }

  Thread* self = nullptr;
  Thread* idle = nullptr;

 private:
  std::unique_ptr<gc::Heap> heap_;
};

TEST_F(RootsTest, ScavengesSkipAThreadOnceItHoldsNothingYoung) {
  const Handle<Object> held = idle->hold(Ref<Object>(youngObject(1)));
  EXPECT_EQ(collect(gc::RootSet::Young, {{youngObject(1), youngObject(2)}}), 1);
  EXPECT_FALSE(isDormant(*idle));
  EXPECT_EQ(collect(gc::RootSet::Young, {{youngObject(2), oldObject(1)}}), 1);
  EXPECT_EQ(*held.slot(), oldObject(1));
  EXPECT_TRUE(isDormant(*idle));
  EXPECT_FALSE(isDormant(*self));
}

TEST_F(RootsTest, OtherCollectionsSeeEachObjectOfADormantThreadOnceUnlessItMoves) {
  for (int i = 0; i < 100; ++i) static_cast<void>(idle->hold(Ref<Object>(oldObject(i % 2))));
  collect(gc::RootSet::Young);
  EXPECT_EQ(collect(gc::RootSet::All), 2);
  EXPECT_EQ(collect(gc::RootSet::Unconditional), 2);
  collect(gc::RootSet::All, {{oldObject(1), oldObject(7)}});
  EXPECT_EQ(idle->handles.base[98], oldObject(0));
  EXPECT_EQ(idle->handles.base[99], oldObject(7));
  EXPECT_EQ(collect(gc::RootSet::All), 2);
}

TEST_F(RootsTest, AThreadWakesAsItRuns) {
  collect(gc::RootSet::Young);
  ASSERT_TRUE(isDormant(*idle));
  std::thread([&] {
    const RunningRegion running(*idle);
    static_cast<void>(idle->hold(Ref<Object>(youngObject(1))));
  }).join();
  EXPECT_EQ(idle->safepoint.poll, 0);
  EXPECT_EQ(collect(gc::RootSet::Young), 1);
}

TEST_F(RootsTest, AThreadThatKeepsWakingIsSummarizedEverMoreRarely) {
  auto scavengesUntilDormant = [&] {
    wakeIfDormant(*idle);
    int count = 0;
    for (; !isDormant(*idle) && count < 100; ++count) collect(gc::RootSet::Young);
    return count;
  };
  for (const int plainWalks : {0, 2, 4, 8, 16, 16}) EXPECT_EQ(scavengesUntilDormant(), plainWalks + 1);
  collect(gc::RootSet::Young);  // the summary has now spared a walk
  for (const int plainWalks : {0, 2}) EXPECT_EQ(scavengesUntilDormant(), plainWalks + 1);
}

TEST_F(RootsTest, ThousandsOfThreadsBecomeDormantOverSeveralScavenges) {
  std::vector<Thread*> threads(3000);
  for (Thread*& thread : threads) thread = newThread(0);
  const auto areAllDormant = [&] {
    return std::ranges::all_of(threads, [](Thread* each) { return isDormant(*each); });
  };
  collect(gc::RootSet::Young);
  EXPECT_FALSE(areAllDormant());
  collect(gc::RootSet::Young);
  EXPECT_TRUE(areAllDormant());
  for (Thread* thread : threads) freeThread(*thread);
}

TEST_F(RootsTest, AThreadWithARequestIsAwake) {
  collect(gc::RootSet::Young);
  request(*idle, Thread::kStopRequest);
  EXPECT_FALSE(isDormant(*idle));
  collect(gc::RootSet::Young);
  EXPECT_FALSE(isDormant(*idle));
  EXPECT_EQ(idle->safepoint.poll, Thread::kStopRequest);
}

TEST_F(RootsTest, TheCheckerFindsAChangeToADormantThread) {
  const Handle<Object> held = idle->hold(Ref<Object>(oldObject(1)));
  collect(gc::RootSet::Young);
  EXPECT_TRUE(matchesSummary(*idle));
  held.set(Ref<Object>(oldObject(2)));
  EXPECT_FALSE(matchesSummary(*idle));
  held.set(Ref<Object>(youngObject(1)));
  EXPECT_DEATH(collect(gc::RootSet::All), "have changed while it was dormant");
}

TEST_F(RootsTest, ScavengesSkipOldGlobalHandles) {
  std::vector<Handle<Object>> handles;
  for (int i = 0; i < 1000; ++i)
    handles.push_back(newGlobalHandle(Ref<Object>(i == 500 ? youngObject(1) : oldObject(1))));
  EXPECT_LT(collect(gc::RootSet::Young, {{youngObject(1), youngObject(2)}}), 100);
  EXPECT_LT(collect(gc::RootSet::Young, {{youngObject(2), oldObject(2)}}), 100);
  EXPECT_EQ(*handles[500].slot(), oldObject(2));
  EXPECT_EQ(collect(gc::RootSet::Young), 0);
  EXPECT_EQ(collect(gc::RootSet::All), 1000);
  for (const Handle<Object> handle : handles) deleteGlobalHandle(handle);
}

}  // namespace
}  // namespace vm
