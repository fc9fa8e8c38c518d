// Clocks, in nanoseconds.
#pragma once

#include <cstdint>

namespace port {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kNanosPerSecond = 1'000'000'000;

[[nodiscard]] int64_t monotonicNanos();
// Since 1970.
[[nodiscard]] int64_t wallClockNanos();
[[nodiscard]] inline int64_t wallClockMillis() { return wallClockNanos() / kNanosPerMilli; }

struct CpuTimes {
  int64_t userNanos;
  int64_t systemNanos;

  CpuTimes operator-(const CpuTimes& other) const {
    return {userNanos - other.userNanos, systemNanos - other.systemNanos};
  }
};

[[nodiscard]] CpuTimes processCpuTimes();
// Of the calling thread. Unlike the process's, these take no longer to read when there are thousands of threads.
[[nodiscard]] CpuTimes threadCpuTimes();

struct LocalTime {
  int year;
  int month;  // from 1
  int day;
  int hour;
  int minute;
  int second;
  int millisecond;
  int secondsEastOfUtc;
};

[[nodiscard]] LocalTime localTime(int64_t wallClockNanos);
[[nodiscard]] LocalTime universalTime(int64_t wallClockNanos);

}  // namespace port
