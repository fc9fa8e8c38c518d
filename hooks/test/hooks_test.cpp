#include "hooks/hooks.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>

#include "hooks/event_types.h"
#include "hooks/gc_events.h"
#include "hooks/hook_events.h"
#include "port/thread.h"
#include "port/time.h"

namespace hooks {
namespace {

struct Ping {
  int value = 0;
};
struct Pong {};

// Reserving and disabling outlast a test, so each test that does either has an event of its own.
template <int Number>
struct Fresh {};

auto appending(std::string& calls, char letter) {
  return [&calls, letter](const auto&) { calls += letter; };
}

void countCall(Ping& /*ping*/, void* calls) { ++*static_cast<int*>(calls); }

TEST(Hooks, IsHookedFollowsTheSubscriptionsOfThatEventAlone) {
  EXPECT_FALSE(Hooks::isHooked<Ping>());
  {
    Subscription first = Hooks::on<Ping>([](const Ping&) {});
    Subscription second = Hooks::on<Ping>([](const Ping&) {});
    first.cancel();
    EXPECT_TRUE(Hooks::isHooked<Ping>());
    EXPECT_FALSE(Hooks::isHooked<Pong>());
  }
  EXPECT_FALSE(Hooks::isHooked<Ping>());
}

TEST(Hooks, ListenersRunInOrderAndMayChangeTheResult) {
  Subscription first = Hooks::on<Ping>([](Ping& ping) { ping.value += 1; });
  Subscription second = Hooks::on<Ping>([](Ping& ping) { ping.value *= 10; });
  EXPECT_EQ(Hooks::fire(Ping{2}).value, 30);
}

TEST(Hooks, AListenerRemovedBeforeItsTurnIsSkipped) {
  std::string calls;
  Subscription* victim = nullptr;
  Subscription first = Hooks::on<Ping>([&](const Ping&) {
    first.cancel();
    victim->cancel();
    calls += 'a';
  });
  Subscription second = Hooks::on<Ping>([&](const Ping&) { calls += 'b'; });
  Subscription third = Hooks::on<Ping>([&](const Ping&) { calls += 'c'; });
  victim = &second;
  Hooks::fire(Ping{});
  Hooks::fire(Ping{});
  EXPECT_EQ(calls, "acc");
}

TEST(Hooks, AListenerAddedDuringDispatchRunsInIt) {
  int calls = 0;
  std::unique_ptr<Subscription> late;
  Subscription first = Hooks::on<Ping>(
      [&](const Ping&) { late.reset(new Subscription(Hooks::on<Ping>([&](const Ping&) { ++calls; }))); });
  Hooks::fire(Ping{});
  EXPECT_EQ(calls, 1);
}

TEST(Hooks, AListenerAddedAheadOfTheCurrentOneWaitsForTheNextDispatch) {
  std::string calls;
  std::unique_ptr<Subscription> early;
  Subscription first = Hooks::on<Ping>([&](const Ping&) {
    if (!early) early.reset(new Subscription(Hooks::on<Ping>(appending(calls, 'a'), kFirstAgent)));
    calls += 'b';
  });
  Hooks::fire(Ping{});
  Hooks::fire(Ping{});
  EXPECT_EQ(calls, "bab");
}

template <class Event>
std::string orderOfAgents() {
  const AgentId older = allocateAgentId();
  const AgentId newer = allocateAgentId();
  std::string calls;
  Subscription subscriptions[] = {Hooks::on<Event>(appending(calls, 'z'), kLastAgent),
                                  Hooks::on<Event>(appending(calls, 'n'), newer),
                                  Hooks::on<Event>(appending(calls, '1')),
                                  Hooks::on<Event>(appending(calls, 'o'), older),
                                  Hooks::on<Event>(appending(calls, '2')),
                                  Hooks::on<Event>(appending(calls, 'a'), kFirstAgent)};
  Hooks::fire(Event{});
  return calls;
}

struct Closing {
  static constexpr bool kLastAgentFirst = true;
};

TEST(Hooks, ListenersRunInOrderOfAgentAndThenOfRegistration) {
  EXPECT_EQ(orderOfAgents<Pong>(), "a12onz");
  EXPECT_EQ(orderOfAgents<Closing>(), "zno12a");
}

TEST(Hooks, ARepeatedRegistrationIsCountedAndCalledOnce) {
  int calls = 0;
  EXPECT_TRUE(Hooks::add(countCall, &calls, kFirstAgent));
  EXPECT_TRUE(Hooks::add(countCall, &calls, kLastAgent));
  EXPECT_EQ(Hooks::channel<Ping>.times().at(0).registration.agent, kFirstAgent);
  Hooks::fire(Ping{});
  Hooks::remove(countCall, &calls, Removal::Counted);
  Hooks::fire(Ping{});
  Hooks::remove(countCall, &calls, Removal::Counted);
  Hooks::fire(Ping{});
  EXPECT_EQ(calls, 2);
}

TEST(Hooks, APlainRemovalIgnoresTheCountAndNullDataMatchesAll) {
  int calls[3] = {};
  for (int* each : {&calls[0], &calls[0], &calls[1], &calls[2]}) Hooks::add(countCall, each);
  Hooks::remove(countCall, &calls[0]);
  Hooks::remove(countCall, &calls[0]);
  Hooks::fire(Ping{});
  EXPECT_EQ(calls[0] * 100 + calls[1] * 10 + calls[2], 11);
  Hooks::remove(countCall, nullptr);
  EXPECT_FALSE(Hooks::isHooked<Ping>());
}

TEST(Hooks, ADisabledEventTakesNoListenerOrReservation) {
  Channel& channel = Hooks::channel<Fresh<1>>;
  EXPECT_TRUE(Hooks::isEnabled<Fresh<1>>());
  EXPECT_TRUE(channel.disable());
  EXPECT_TRUE(channel.disable());
  EXPECT_FALSE(Hooks::isEnabled<Fresh<1>>());
  EXPECT_FALSE(channel.reserve());
  EXPECT_FALSE(Hooks::on<Fresh<1>>([](const auto&) {}).isActive());
}

TEST(Hooks, AReservationPreventsDisablingAndIsNotCounted) {
  Channel& channel = Hooks::channel<Fresh<2>>;
  EXPECT_TRUE(channel.reserve());
  EXPECT_TRUE(channel.reserve());
  EXPECT_FALSE(channel.disable());
  EXPECT_FALSE(channel.isHooked());
  channel.unreserve();
  EXPECT_TRUE(channel.disable());
}

TEST(Hooks, AListenerPreventsDisablingAndLeavesTheEventReserved) {
  Channel& channel = Hooks::channel<Fresh<3>>;
  {
    Subscription first = Hooks::on<Fresh<3>>([](const auto&) {});
    channel.unreserve();
    EXPECT_FALSE(channel.disable());
    Subscription second = Hooks::on<Fresh<3>>([](const auto&) {});
  }
  EXPECT_FALSE(channel.disable());
  EXPECT_TRUE(channel.isEnabled());
}

template <int Number>
struct Once {
  static constexpr bool kFiresOnce = true;
};

TEST(Hooks, AnEventThatFiresOnceIsDisabledBeforeItsListenersRun) {
  int calls = 0;
  Subscription listener = Hooks::on<Once<1>>([&](const auto&) {
    ++calls;
    EXPECT_FALSE(Hooks::isEnabled<Once<1>>());
    Hooks::fire(Once<1>{});
  });
  Hooks::fire(Once<1>{});
  Hooks::fire(Once<1>{});
  EXPECT_EQ(calls, 1);
}

TEST(Hooks, AnEventThatFiredOnceWithNoListenerTakesNone) {
  Hooks::fire(Once<2>{});
  EXPECT_FALSE(Hooks::on<Once<2>>([](const auto&) {}).isActive());
}

TEST(Hooks, AdditionsRefusalsAndRemovalsFireAnEventButRepeatsDoNot) {
  std::string log;
  Subscription watcher = Hooks::on<ListenersChanged>(
      [&](const ListenersChanged& change) { log += (change.isAddition ? " +" : " -") + std::string(change.event); });
  void (*listener)(SweepEnded&, void*) = [](SweepEnded&, void*) {};
  Hooks::add(listener, nullptr);
  Hooks::add(listener, nullptr);
  Hooks::remove(listener, nullptr);
  Hooks::channel<HeapResized>.disable();
  EXPECT_FALSE(Hooks::on<HeapResized>([](const auto&) {}).isActive());
  EXPECT_EQ(log, " +ListenersChanged +SweepEnded -SweepEnded +HeapResized");
}

TEST(Hooks, EachListenerHasItsCallSiteCallsAndTime) {
  constexpr int64_t kSlow = 100 * port::kNanosPerMilli;
  int slowLine = 0;
  int alarms = 0;
  Subscription alarm = Hooks::on<ListenerWasSlow>([&](const ListenerWasSlow& event) {
    slowLine = event.line;
    if (++alarms == 1) Hooks::fire(Ping{kSlow});
  });
  const int line = __LINE__ + 1;
  Subscription sleeper = Hooks::on<Ping>([](const Ping& ping) { port::sleepNanos(ping.value); });
  Hooks::fire(Ping{0});
  Hooks::fire(Ping{kSlow});
  const ListenerTime time = Hooks::channel<Ping>.times().at(0);
  EXPECT_STREQ(time.registration.site.file, __FILE__);
  EXPECT_EQ(time.registration.site.line, line);
  EXPECT_EQ(time.calls, 3);
  EXPECT_GE(time.longestNanos, kSlow);
  EXPECT_GE(time.nanos, time.longestNanos);
  EXPECT_EQ(slowLine, line);
  EXPECT_EQ(alarms, 1);
}

struct Frequent {
  static constexpr uint8_t kTimedEvery = 4;
};

TEST(Hooks, AFrequentEventIsTimedBySample) {
  Subscription sleeper = Hooks::on<Frequent>([](const auto&) { port::sleepNanos(1000); });
  for (int i = 0; i < 3; ++i) Hooks::fire(Frequent{});
  EXPECT_EQ(Hooks::channel<Frequent>.times().at(0).nanos, 0);
  Hooks::fire(Frequent{});
  const ListenerTime time = Hooks::channel<Frequent>.times().at(0);
  EXPECT_EQ(time.calls, 4);
  EXPECT_EQ(time.nanos, 4 * time.longestNanos);
  EXPECT_GT(time.nanos, 0);
}

TEST(Hooks, TheTableDescribesAnEventDownToItsParts) {
  const EventType& type = *findEventType("CycleStarted");
  EXPECT_STREQ(type.topic, "gc");
  EXPECT_EQ(type.channel, &Hooks::channel<CycleStarted>);
  EXPECT_STREQ(type.fields[0].enumerators[1], "Global");
  EXPECT_STREQ(type.fields[2].name, "occupancy.nurseryFree");
  EXPECT_EQ(type.fields[2].offset, offsetof(CycleStarted, occupancy.nurseryFree));
  EXPECT_EQ(findEventType("HeapOccupancy"), nullptr);
}

TEST(Hooks, DispatchMayNest) {
  int sum = 0;
  Subscription countdown = Hooks::on<Ping>([&](const Ping& ping) {
    sum += ping.value;
    if (ping.value > 0) Hooks::fire(Ping{ping.value - 1});
  });
  Hooks::fire(Ping{4});
  EXPECT_EQ(sum, 10);
}

TEST(Hooks, AnEndedListenerIsFreed) {
  auto captured = std::make_shared<int>();
  Subscription subscription = Hooks::on<Ping>([captured](const Ping&) {});
  EXPECT_EQ(captured.use_count(), 2);
  subscription.cancel();
  EXPECT_EQ(captured.use_count(), 1);
}

TEST(Hooks, ASteadyListenerMissesNothingWhileOthersComeAndGo) {
  constexpr int kFires = 200000;
  int calls = 0;
  std::atomic<bool> done = false;
  std::thread churn([&] {
    while (!done) Subscription brief = Hooks::on<Ping>([](Ping& ping) { ++ping.value; });
  });
  Subscription steady = Hooks::on<Ping>([&](const Ping&) { ++calls; });
  for (int i = 0; i < kFires; ++i) Hooks::fire(Ping{});
  done = true;
  churn.join();
  EXPECT_EQ(calls, kFires);
}

}  // namespace
}  // namespace hooks
