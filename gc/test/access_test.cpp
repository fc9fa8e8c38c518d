// The access interface: which barriers each operation runs, in what order, and what they see.
#include "gc/access.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "gc/card_table.h"
#include "gc/object_model.h"
#include "gc/policies/create_heap.h"
#include "gc/scenario/standalone_client.h"

namespace gc {
namespace {

template <typename T>
concept CanBypassBarriers = requires(Object& object) {
  object.at<T>(0);
};
static_assert(CanBypassBarriers<int32_t> && !CanBypassBarriers<CompressedRef>);

struct Call {
  std::string barrier;
  Object* holder;
  Object* inSlot;
  Object* value;

  bool operator==(const Call&) const = default;
};
using Calls = std::vector<Call>;
Calls calls;

// A policy like this one gives only the barriers for single slots.
constexpr Barriers kRecordingBarriers{
    .beforeStore = {BarrierKind::Call,
                    [](Object* h, CompressedRef* s, Object* v) {
                      calls.push_back({"before", h, s->get(), v});
                    }},
    .afterStore = {BarrierKind::Call,
                   [](Object* h, CompressedRef* s, Object* v) {
                     calls.push_back({"after", h, s->get(), v});
                   }},
    .onLoad = {BarrierKind::Call,
               [](Object* h, CompressedRef* s, Object* v) {
                 calls.push_back({"load", h, s->get(), v});
               }},
    .onReferent = {BarrierKind::Call,
                   [](Object* h, CompressedRef* s, Object* v) {
                     calls.push_back({"referent", h, s->get(), v});
                   }},
};

class Access : public testing::Test {
 protected:
  static constexpr size_t kFirstField = sizeof(Object);
  static constexpr size_t kArraySlots = 1000;  // so many that StandaloneClient makes an array

  Access() : heap(std::move(*createHeap({}, client))) {
    heap->attach(mutator);
    holder = newObject(1);
    first = newObject(0);
    second = newObject(0);
    HeapAccess::store(holder, kFirstField, first);
    calls.clear();
  }

  Object* newObject(size_t slots) { return client.newObject(*heap, mutator, slots); }
  static Calls takeCalls() { return std::exchange(calls, {}); }

  StandaloneClient client;
  Mutator mutator;
  std::unique_ptr<Heap> heap;
  Object* holder;
  Object* first;
  Object* second;
};

TEST_F(Access, ShowsTheOldValueBeforeAStoreAndTheNewOneAfter) {
  activate(kRecordingBarriers);
  HeapAccess::store(holder, kFirstField, second);
  EXPECT_EQ(takeCalls(), (Calls{{"before", holder, first, second}, {"after", holder, second, second}}));
  EXPECT_EQ(HeapAccess::load(holder, kFirstField), second);
  EXPECT_EQ(HeapAccess::peek(holder, kFirstField), second);
  EXPECT_EQ(takeCalls(), (Calls{{"load", holder, second, second}}));
}

TEST_F(Access, RecognisesAReferentByItsOffset) {
  constexpr ReferenceLayout kLayout = StandaloneClient::kReferenceLayout;
  Object* weak = client.newReference(*heap, mutator, ReferenceStrength::Weak);
  HeapAccess::store(weak, kLayout.referentOffset, first);
  activate(kRecordingBarriers);
  EXPECT_EQ(HeapAccess::loadAnySlot(weak, kLayout.referentOffset), first);
  EXPECT_EQ(HeapAccess::loadAnySlot(weak, kLayout.linkOffset), nullptr);
  EXPECT_EQ(HeapAccess::loadAnySlot(holder, kFirstField), first);
  EXPECT_EQ(
      takeCalls(),
      (Calls{{"referent", weak, first, first}, {"load", weak, nullptr, nullptr}, {"load", holder, first, first}}));
}

TEST_F(Access, BuildsAtomicOperationsFromTheSlotBarriers) {
  activate(kRecordingBarriers);
  EXPECT_EQ(HeapAccess::compareAndExchange(holder, kFirstField, second, nullptr), first);
  EXPECT_EQ(takeCalls(), (Calls{{"before", holder, first, nullptr}, {"load", holder, first, first}}));
  EXPECT_EQ(HeapAccess::compareAndExchange(holder, kFirstField, first, second), first);
  EXPECT_EQ(takeCalls().back(), (Call{"after", holder, second, second}));
  EXPECT_EQ(HeapAccess::exchange(holder, kFirstField, first), second);
  EXPECT_EQ(
      takeCalls(),
      (Calls{{"before", holder, second, first}, {"load", holder, first, second}, {"after", holder, first, first}}));
}

TEST_F(Access, BuildsACloneFromTheSlotBarriers) {
  Object* copy = newObject(1);
  activate(kRecordingBarriers);
  HeapAccess::clone(holder, copy, objectSize(holder));
  EXPECT_EQ(takeCalls(), (Calls{{"load", holder, first, first}, {"after", copy, first, first}}));
}

TEST_F(Access, CopiesOverlappingRangesUnderAnyBarriers) {
  for (const Barriers& barriers : {kNoBarriers, kCardBarriers, kRecordingBarriers}) {
    activate(barriers);
    Object* array = newObject(kArraySlots);
    const auto firstThree = [&] {
      const CompressedRef* slots = &StandaloneClient::slotOf(array, 0);
      return std::vector{slots[0].get(), slots[1].get(), slots[2].get()};
    };
    StandaloneClient::store(array, 0, first);
    StandaloneClient::store(array, 1, second);
    HeapAccess::copy(array, 0, array, 1, 2);
    EXPECT_EQ(firstThree(), (std::vector{first, first, second}));
    HeapAccess::copy(array, 1, array, 0, 3);
    EXPECT_EQ(firstThree(), (std::vector<Object*>{first, second, nullptr}));
  }
}

TEST_F(Access, MarksTheCardOfEveryKindOfWrite) {
  Object* array = newObject(kArraySlots);
  constexpr size_t kLast = Array::kElementsOffset + (kArraySlots - 1) * sizeof(CompressedRef);
  const auto wasMarked = [&] { return std::exchange(*cardOf(&slotAt(array, kLast)), 0) == kDirtyCard; };
  EXPECT_FALSE(wasMarked());
  HeapAccess::store(array, kLast, first);
  EXPECT_TRUE(wasMarked());
  HeapAccess::compareAndExchange(array, kLast, first, second);
  EXPECT_TRUE(wasMarked());
  HeapAccess::exchange(array, kLast, first);
  EXPECT_TRUE(wasMarked());
  HeapAccess::copy(array, 0, array, 1, kArraySlots - 1);
  EXPECT_TRUE(wasMarked());
}

TEST_F(Access, SpecialisesOnlyForTheBarriersThatAreActive) {
  const auto isChosen = []<typename Wanted>(Wanted /*access*/) {
    return withFixedBarriers([]<typename Chosen>() { return std::is_same_v<Chosen, Wanted>; });
  };
  EXPECT_TRUE(isChosen(AccessWith<kCardBarriers>()));
  activate(kNoBarriers);
  EXPECT_TRUE(isChosen(AccessWith<kNoBarriers>()));
  activate(kRecordingBarriers);
  EXPECT_TRUE(isChosen(HeapAccess()));
}

}  // namespace
}  // namespace gc
