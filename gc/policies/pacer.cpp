#include "gc/policies/pacer.h"

#include <algorithm>
#include <utility>

#include "port/time.h"

namespace gc {
namespace {

// A rough cost model of a global collection. It is not measured, so that a small program never turns to concurrent
// marking because the machine was busy.
constexpr int64_t kNanosPerObject = 15;
constexpr int64_t kBytesPerNano = 50;

constexpr int64_t kWindowNanos = port::kNanosPerSecond;
constexpr double kMargin = 1.25;
// The share of the runway that a marking may use before it has made any progress.
constexpr double kFreeShare = 0.35;

}  // namespace

Pacer::Pacer() : windowStart_{port::monotonicNanos(), 0}, nextWindowStart_(windowStart_) {}

void Pacer::noteEntry(hooks::ObjectVolume volume) {
  enteredBytes_.fetch_add(volume.bytes, std::memory_order_relaxed);
  objects_.fetch_add(volume.objects, std::memory_order_relaxed);
  bytes_.fetch_add(volume.bytes, std::memory_order_relaxed);
}

void Pacer::noteScavenge(const hooks::ScavengeEnded& scavenge) {
  noteEntry(scavenge.promoted);
  youngObjects_ = scavenge.survived.objects + scavenge.promoted.objects;
  advanceWindow();
}

void Pacer::advanceWindow() {
  const int64_t now = port::monotonicNanos();
  if (now - nextWindowStart_.nanos >= kWindowNanos)
    windowStart_ = std::exchange(nextWindowStart_, {now, enteredBytes()});
}

void Pacer::noteLive(hooks::ObjectVolume live) {
  objects_ = live.objects;
  bytes_ = live.bytes;
  enteredAtMarking_ = enteredBytes();
  advanceWindow();
}

int64_t Pacer::stopNanos() const {
  // A young object is marked and then promoted, so it counts twice.
  return static_cast<int64_t>((objects_.load(std::memory_order_relaxed) + 2 * youngObjects_) * kNanosPerObject +
                              bytes_.load(std::memory_order_relaxed) / kBytesPerNano);
}

size_t Pacer::bytesDuringMarking() const {
  const double bytesPerNano = static_cast<double>(enteredBytes() - windowStart_.enteredBytes) /
                              static_cast<double>(port::monotonicNanos() - windowStart_.nanos + 1);
  return static_cast<size_t>(bytesPerNano * slowdown_ * static_cast<double>(stopNanos()) * kMargin);
}

void Pacer::beginMarking(size_t runwayBytes, size_t mostBytesToMark) {
  startNanos_ = port::monotonicNanos();
  stopNanosAtStart_ = stopNanos();
  enteredAtStart_ = enteredBytes();
  runwayBytes_ = runwayBytes;
  mostBytesToMark_ = mostBytesToMark + 1;
  markedBytes_ = 0;
}

void Pacer::learnFromMarking() {
  const double seen =
      static_cast<double>(port::monotonicNanos() - startNanos_) / static_cast<double>(stopNanosAtStart_ + 1);
  // A start that is too late costs more than one that is too early, so a longer marking is believed at once.
  slowdown_ = std::max(seen, (slowdown_ + seen) / 2);
}

bool Pacer::isBehind(size_t moreBytes) const {
  const double progress = std::min(static_cast<double>(markedBytes_) / static_cast<double>(mostBytesToMark_), 1.0);
  const double earned = static_cast<double>(runwayBytes_) * (kFreeShare + (1 - kFreeShare) * progress);
  return static_cast<double>(enteredBytes() - enteredAtStart_ + moreBytes) > earned;
}

}  // namespace gc
