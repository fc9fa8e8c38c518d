// One compilation: what is asked for, and what is gathered on the way to machine code.
#pragma once

#include <vector>

#include "jit/ir/graph.h"
#include "jit/options.h"
#include "jit/profile/profile.h"
#include "vm/model/object.h"

namespace vm {
struct Loader;
struct Thread;
}  // namespace vm

namespace jit {

class ShapeCache;

// The code relies on every instantiable subclass of `type` running `target` when `declared` is called. Loading a
// subclass that does not will invalidate it.
struct HierarchyAssumption {
  vm::Class* type;
  vm::Method* declared;
  vm::Method* target;
};

// The code relies on a CallSite keeping its target. Both fields are indexes into Compilation::constants.
struct CallSiteAssumption {
  uint32_t callSite;
  uint32_t target;
};

struct Compilation {
  vm::Thread& thread;
  vm::Method& method;
  Tier tier;
  int loopBci;  // negative, unless the code is entered at this loop header
  const Options& options;
  ShapeCache& shapes;
  // 0 for a method's first optimised code. Each time that optimised code is found to stay hot, it is followed by code
  // of the next round.
  uint8_t round = 0;

  bool isProbing = false;    // the code is to fill in the method's CallerProfile
  Meters* meters = nullptr;  // null if no better code is to follow
  // The branches and type tests that were compiled by a profile, each weighted by how much it matters, and those of
  // them that no probing code has counted.
  float profiledWeight = 0;
  float unprobedWeight = 0;

  Graph graph;
  std::vector<vm::Object*> constants{nullptr};  // roots of the collector; a Ref constant's value is an index
  std::vector<HierarchyAssumption> hierarchyAssumptions;
  std::vector<CallSiteAssumption> callSiteAssumptions;
  std::vector<vm::Loader*> loaders;       // the unloadable loaders whose classes the code mentions
  std::vector<const vm::Method*> bodies;  // see CompiledMethod::bodies
  uint32_t inlinedBytecodes = 0;
  const char* failure = nullptr;  // why the method cannot be compiled
  // Classes were unloaded meanwhile. The collector no longer updates `constants`, so they must not be read. Metadata
  // stays valid until the vm::MetadataTurn ends, so the back end may go on following pointers to it.
  bool isAbandoned = false;
  bool isOutdated = false;  // a method was redefined or a debugger changed something meanwhile

  [[nodiscard]] bool hasStopped() const { return failure != nullptr || isAbandoned; }
  [[nodiscard]] bool isHot() const { return round > 0; }
  [[nodiscard]] bool isProfiling() const { return tier == Tier::Quick && options.tier > 1; }
  // Forgets the graph and what it depends on, so that the method can be parsed again.
  void startOver();
  void dependOn(const vm::Class& type);
  void dependOnBody(const vm::Method& body);
};

// Builds compilation.graph from the bytecode. The thread must be running, and may reach safepoints.
void buildGraph(Compilation& compilation);
bool isCompilable(const vm::Method& method, const Options& options);

}  // namespace jit
