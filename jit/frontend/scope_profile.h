// The profile of one scope of a compilation, as the parser and the inlining policy see it.
//
// There are two sources. The method's general profile mixes all its callers. In a hot compilation there may also be the
// profile of just this chain of calls, its own, which outweighs the general one as its counts grow.
#pragma once

#include <vector>

#include "jit/frontend/compilation.h"

namespace jit {

// How a branch or switch has gone.
class Successors {
 public:
  [[nodiscard]] bool isKnown() const { return general_.counts != nullptr || own_.total > 0; }
  [[nodiscard]] float likelihood(size_t successor) const;
  // Whether to deoptimise there instead of compiling it.
  [[nodiscard]] bool isNeverTaken(size_t successor) const;

 private:
  friend class ScopeProfile;
  struct Source {
    const uint32_t* counts = nullptr;
    float total = 0;
    bool prunes = false;
  };
  size_t count_ = 0;
  Source general_;
  Source own_;
};

struct Receiver {
  vm::Class* type;
  float share;
};
struct Receivers {
  std::vector<Receiver> seen;  // commonest first
  bool isComplete = false;     // no other class was seen, and no guard on these classes has failed here
  bool sawNull = true;
};

class ScopeProfile {
 public:
  // Of the method that is being compiled.
  explicit ScopeProfile(Compilation& compilation);
  [[nodiscard]] ScopeProfile ofCallee(int bci, vm::Method& callee) const;
  // The same, for a callee that is being inlined and may then be given counters.
  [[nodiscard]] ScopeProfile enter(int bci, vm::Method& callee) const;

  // `resumeBci` is where a guard in the branch's place would resume, which is where its failure is remembered.
  [[nodiscard]] Successors successorsAt(int bci, size_t count, int resumeBci) const;
  [[nodiscard]] float tripsAt(int bci) const;
  // `bound`, if it is not null, is a class that the receiver is known to have.
  [[nodiscard]] Receivers receiversAt(int bci, const vm::Class* bound) const;
  [[nodiscard]] bool hasFailed(int bci, Reason reason) const;
  [[nodiscard]] bool sawException() const { return general_ != nullptr && general_->sawException; }
  [[nodiscard]] CallCost cost() const { return general_ != nullptr ? general_->cost : CallCost{}; }
  [[nodiscard]] bool wasProbed(Counter kind, int bci) const {
    return own_ != nullptr && own_->findCounters(kind, bci) != nullptr;
  }

  // The counters that the code being compiled is to fill in, or null if it counts nothing.
  uint32_t* countersToFill(Counter kind, int bci, size_t words);
  TypeProfile* typesToFill(int bci);

 private:
  ScopeProfile(Compilation& compilation, vm::Method& method, CallerProfile* own)
      : compilation_(&compilation), method_(&method), general_(MethodProfile::ifAny(method)), own_(own) {}
  [[nodiscard]] bool trustsOwn(int bci, Reason reason, float total) const;

  Compilation* compilation_;
  vm::Method* method_;
  MethodProfile* general_;
  CallerProfile* own_;
};

}  // namespace jit
