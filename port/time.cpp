#include "port/time.h"

#include <sys/resource.h>

#include <ctime>

namespace port {
namespace {

int64_t readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

int64_t toNanos(const timeval& time) { return time.tv_sec * kNanosPerSecond + time.tv_usec * 1000; }

CpuTimes cpuTimesOf(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return {toNanos(usage.ru_utime), toNanos(usage.ru_stime)};
}

LocalTime calendarTime(int64_t wallClockNanos, tm* (*split)(const time_t*, tm*)) {
  const time_t seconds = wallClockNanos / kNanosPerSecond;
  tm parts{};
  split(&seconds, &parts);
  const auto millisecond = static_cast<int>(wallClockNanos % kNanosPerSecond / kNanosPerMilli);
  return {parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
          parts.tm_min,         parts.tm_sec,     millisecond,   static_cast<int>(parts.tm_gmtoff)};
}

}  // namespace

int64_t monotonicNanos() { return readClock(CLOCK_MONOTONIC); }

int64_t wallClockNanos() { return readClock(CLOCK_REALTIME); }

CpuTimes processCpuTimes() { return cpuTimesOf(RUSAGE_SELF); }

CpuTimes threadCpuTimes() {
  // Reading this clock brings the kernel's account up to date, which could otherwise be a whole tick behind.
  readClock(CLOCK_THREAD_CPUTIME_ID);
  return cpuTimesOf(RUSAGE_THREAD);
}

LocalTime localTime(int64_t wallClockNanos) { return calendarTime(wallClockNanos, localtime_r); }

LocalTime universalTime(int64_t wallClockNanos) { return calendarTime(wallClockNanos, gmtime_r); }

}  // namespace port
