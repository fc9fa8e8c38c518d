#include "hooks/hooks.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>

namespace hooks {
namespace {

struct Ping {
  int value = 0;
};
struct Pong {};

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
