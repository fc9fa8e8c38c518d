#include "jit/frontend/scope_profile.h"

#include <numeric>

#include "vm/model/class.h"

namespace jit {
namespace {

// Probing sees only a moment of the program, so more is asked of its counts.
constexpr float kMatureOwnCount = 400;
// After this many hot compilations of a method have been undone, it speculates only on the general profile.
constexpr uint32_t kMostTrustedFailures = 2;
// Added to each count of the general profile, so that no path that is compiled has a likelihood of zero.
constexpr float kCountSmoothing = 0.5F;
// Beside a scope's own counts, the general profile weighs as much as this many of them.
constexpr float kWeightOfGeneral = 2;
constexpr float kTripsWithoutProfile = 10;
constexpr size_t kGeneralRows = 3;
constexpr size_t kOwnRows = 8;

const uint32_t* find(const BytecodeProfile* profile, Counter kind, int bci) {
  return profile != nullptr ? profile->findCounters(kind, bci) : nullptr;
}

// Adds the profile's classes, each with its count times `scale`, and returns the same of the receivers that had no row.
float addRows(const TypeProfile& profile, float scale, const vm::Class* bound, std::vector<Receiver>& seen) {
  for (const TypeProfile::Row row : profile.rows()) {
    auto* type = vm::fromLowAddress<vm::Class>(row.type);
    if (type == nullptr || (bound != nullptr && !type->isSubtypeOf(*bound))) continue;
    auto known = std::ranges::find(seen, type, &Receiver::type);
    if (known == seen.end()) known = seen.insert(known, {type, 0});
    known->share += (static_cast<float>(row.count) + 1) * scale;
  }
  return static_cast<float>(profile.others) * scale;
}

float totalOf(const TypeProfile* profile) {
  if (profile == nullptr) return 0;
  auto total = static_cast<float>(profile->others);
  for (const TypeProfile::Row row : profile->rows()) total += static_cast<float>(row.count);
  return total;
}

}  // namespace

float Successors::likelihood(size_t successor) const {
  auto countIn = [=](const Source& source) {
    return source.counts != nullptr ? static_cast<float>(source.counts[successor]) : 0;
  };
  const float general =
      (countIn(general_) + kCountSmoothing) / (general_.total + kCountSmoothing * static_cast<float>(count_));
  // The counters may have grown since they were summed.
  constexpr float kMostLikelihood = 0.999999F;
  return std::min((countIn(own_) + general * kWeightOfGeneral) / (own_.total + kWeightOfGeneral), kMostLikelihood);
}

bool Successors::isNeverTaken(size_t successor) const {
  if (own_.counts != nullptr && own_.counts[successor] != 0) return false;
  return own_.prunes || (general_.prunes && general_.counts[successor] == 0);
}

ScopeProfile::ScopeProfile(Compilation& compilation)
    : ScopeProfile(compilation, compilation.method,
                   compilation.isHot() ? &MethodProfile::of(compilation.method).asRoot() : nullptr) {}

ScopeProfile ScopeProfile::ofCallee(int bci, vm::Method& callee) const {
  return {*compilation_, callee, own_ != nullptr ? own_->findCallee(bci, callee) : nullptr};
}

ScopeProfile ScopeProfile::enter(int bci, vm::Method& callee) const {
  return {*compilation_, callee, own_ != nullptr ? &own_->ofCallee(bci, callee) : nullptr};
}

// Probing code must see every path, so it never speculates on its own counts.
bool ScopeProfile::trustsOwn(int bci, Reason reason, float total) const {
  return total >= kMatureOwnCount && !compilation_->isProbing && !own_->hasFailed(bci, reason) &&
         vm::acquire(MethodProfile::of(compilation_->method).hotFailures) < kMostTrustedFailures;
}

Successors ScopeProfile::successorsAt(int bci, size_t count, int resumeBci) const {
  auto read = [=](const BytecodeProfile* profile) {
    const uint32_t* counts = find(profile, Counter::Successors, bci);
    return Successors::Source{counts, counts != nullptr ? std::accumulate(counts, counts + count, 0.0F) : 0};
  };
  Successors result;
  result.count_ = count;
  if (compilation_->tier != Tier::Optimized) return result;
  result.general_ = read(general_);
  result.own_ = read(own_);
  const float cases = count > 2 ? static_cast<float>(count) : 1;
  result.general_.prunes =
      result.general_.total >= kMatureCount * cases && !general_->hasFailed(resumeBci, Reason::Unreached);
  result.own_.prunes = trustsOwn(resumeBci, Reason::Unreached, result.own_.total / cases);
  return result;
}

// A loop header has two counters: of entries into the loop, and of iterations.
float ScopeProfile::tripsAt(int bci) const {
  for (const uint32_t* counts : {find(own_, Counter::Loop, bci), find(general_, Counter::Loop, bci)}) {
    if (counts != nullptr && counts[0] != 0)
      return std::max(static_cast<float>(counts[1]) / static_cast<float>(counts[0]), 1.0F);
  }
  return kTripsWithoutProfile;
}

Receivers ScopeProfile::receiversAt(int bci, const vm::Class* bound) const {
  Receivers receivers;
  if (compilation_->tier != Tier::Optimized) return receivers;
  const auto* general = reinterpret_cast<const TypeProfile*>(find(general_, Counter::Types, bci));
  const auto* own = reinterpret_cast<const TypeProfile*>(find(own_, Counter::Types, bci));
  const float ownTotal = totalOf(own);
  float others = own != nullptr ? addRows(*own, 1, bound, receivers.seen) : 0;
  if (others == 0 && trustsOwn(bci, Reason::Receiver, ownTotal)) {
    receivers.isComplete = true;
    receivers.sawNull = own->nulls != 0;
  } else if (general != nullptr) {
    others += addRows(*general, ownTotal > 0 ? kWeightOfGeneral / (totalOf(general) + 1) : 1, bound, receivers.seen);
    receivers.isComplete = others == 0 && !general_->hasFailed(bci, Reason::Receiver);
    receivers.sawNull = general->nulls != 0 || (own != nullptr && own->nulls != 0);
  }
  float total = others;
  for (const Receiver& each : receivers.seen) total += each.share;
  for (Receiver& each : receivers.seen) each.share /= total;
  std::ranges::stable_sort(receivers.seen, std::greater(), &Receiver::share);
  receivers.isComplete &= !receivers.seen.empty();
  return receivers;
}

// How long a loop runs depends on what the caller passes, so in hot code each caller gets a chance of its own.
bool ScopeProfile::hasFailed(int bci, Reason reason) const {
  if (general_ == nullptr || !general_->hasFailed(bci, reason)) return false;
  const bool isInlined = method_ != &compilation_->method;
  return !(reason == Reason::LongLoop && isInlined && own_ != nullptr && trustsOwn(bci, reason, kMatureOwnCount));
}

uint32_t* ScopeProfile::countersToFill(Counter kind, int bci, size_t words) {
  if (compilation_->isProbing) return own_->makeCounters(kind, bci, words);
  if (!compilation_->isProfiling()) return nullptr;
  general_ = &MethodProfile::of(*method_);
  return general_->makeCounters(kind, bci, words);
}

TypeProfile* ScopeProfile::typesToFill(int bci) {
  const size_t rows = compilation_->isProbing ? kOwnRows : kGeneralRows;
  auto* types = reinterpret_cast<TypeProfile*>(countersToFill(Counter::Types, bci, TypeProfile::wordsFor(rows)));
  if (types != nullptr) types->rowCount = rows;
  return types;
}

}  // namespace jit
