#include "port/sampler.h"

#include <sys/time.h>

#include <csignal>

namespace port {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;

bool setPeriod(SampledTime time, int64_t micros) {
  const timeval period{micros / kMicrosPerSecond, micros % kMicrosPerSecond};
  const itimerval timer{period, period};
  return setitimer(time == SampledTime::User ? ITIMER_VIRTUAL : ITIMER_PROF, &timer, nullptr) == 0;
}

}  // namespace

bool startSampling(int64_t periodMicros, SignalHandler handler, SampledTime time) {
  return installSignalHandler(time == SampledTime::User ? SIGVTALRM : SIGPROF, handler) &&
         setPeriod(time, periodMicros);
}

void stopSampling(SampledTime time) { setPeriod(time, 0); }

}  // namespace port
