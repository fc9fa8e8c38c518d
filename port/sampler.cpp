#include "port/sampler.h"

#include <sys/time.h>

#include <csignal>

namespace port {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;

bool setPeriod(int64_t micros) {
  const timeval period{micros / kMicrosPerSecond, micros % kMicrosPerSecond};
  const itimerval timer{period, period};
  return setitimer(ITIMER_PROF, &timer, nullptr) == 0;
}

}  // namespace

bool startSampling(int64_t periodMicros, SignalHandler handler) {
  return installSignalHandler(SIGPROF, handler) && setPeriod(periodMicros);
}

void stopSampling() { setPeriod(0); }

}  // namespace port
