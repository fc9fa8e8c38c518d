// The inlining policy of optimised code: which of the calls that could be inlined are worth it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jit/frontend/early_returns.h"

namespace jit {

struct CallToInline {
  vm::Method& callee;
  const ScopeProfile& profile;       // of the callee, at this call
  std::span<Node* const> arguments;  // with all that is known of them
  float frequency;                   // for each entry into the compiled method
  int depth;
  int recursions;  // how many of the scopes around the call are of the callee
};

class InliningPolicy {
 public:
  explicit InliningPolicy(Compilation& compilation);

  [[nodiscard]] bool accepts(const CallToInline& call);
  // For a call that is not inlined whole.
  [[nodiscard]] std::optional<EarlyReturns> acceptsInPart(const CallToInline& call);
  // Call this when the graph is complete. If it is too large, this asks more of every call and returns true, and the
  // method should be parsed again.
  [[nodiscard]] bool tighten();

 private:
  struct Decision {
    float merit;
    float cost;
    bool isInlined;
  };
  bool decide(float benefit, float cost);
  [[nodiscard]] float costOf(const CallToInline& call, float affordable) const;

  Compilation& compilation_;
  float budget_;
  float leastMerit_;
  int tightenings_ = 0;
  std::vector<Decision> decisions_;
};

}  // namespace jit
