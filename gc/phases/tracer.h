// The steps that all tracing collections share: roots, class loaders, java.lang.ref references and weak tables, in that
// order. A collector supplies the three operations that differ: keep, drain and survivorOf.
#pragma once

#include <vector>

#include "gc/client.h"
#include "gc/object_model.h"
#include "hooks/gc_events.h"

namespace gc {

class WorkPool;

struct TraceScope {
  bool isGlobal;  // else objects for which isOld holds are taken to be live
  bool unloadsClasses;
  int64_t softAgeLimitMillis;  // soft references unused for longer are treated as weak
  int64_t softAgeMaxMillis;

  static constexpr TraceScope ofNursery() { return {false, false, INT32_MAX, INT32_MAX}; }
};

class Tracer : private Liveness {
 public:
  explicit Tracer(Client& client) : client_(client) {}

  hooks::WeakCounts trace(const TraceScope& scope);
  // Call this after firing MarkEnded, and before the memory of dead objects is reused.
  void unloadClasses();

 protected:
  ~Tracer() = default;

  // The steps of `trace`, for a collector that spreads it over several pauses. It may repeat all but the first and
  // last.
  void begin(const TraceScope& scope);
  void keepRoots();
  void drainWithLoaders();
  // After a complete drain: clears soft and weak references, and keeps what must be finalized. If there is any such
  // object it returns true, and another drain must follow.
  bool clearAndResurrect();
  hooks::WeakCounts finish();

  // Marks or copies the object, and returns its current address. Scanning its slots may wait until `drain`.
  virtual Object* keep(Object* object) = 0;
  // A tracer that has a pool can keep roots on all its workers at once, each of which then calls keepShared.
  [[nodiscard]] virtual WorkPool* poolForRoots() { return nullptr; }
  virtual Object* keepShared(Object* object, unsigned /*worker*/) { return keep(object); }
  // Keeps everything that is reachable from the kept objects. In a global trace it also sets Shape::instanceMarked for
  // each object, and calls noteFirstInstance if the flag was clear. A Reference for which holdsWeakly is true is
  // appended to `discovered`, and its referent is not kept.
  virtual void drain(std::vector<Object*>& discovered) = 0;
  // Where the object is now, or null if it has not been kept.
  [[nodiscard]] virtual Object* survivorOf(Object* object) const = 0;

  [[nodiscard]] Client& client() const { return client_; }
  [[nodiscard]] const TraceScope& scope() const { return scope_; }
  // The references that `finish` will process. One may be listed twice, or have been cleared by the program since.
  [[nodiscard]] std::vector<Object*>& discovered() { return discovered_; }
  // Drops what an unfinished trace has found.
  void forgetFindings();

  [[nodiscard]] uint32_t referentOffset() const { return layout_.referentOffset; }
  [[nodiscard]] CompressedRef& referentOf(Object* reference) const { return slotAt(reference, layout_.referentOffset); }
  void noteFirstInstance(const Shape& shape) { newShapes_.push_back(&shape); }
  // Whether this trace must leave the referent of a Reference unfollowed. False for a soft reference in a scavenge or
  // if it was used recently, and for a Final reference that has been put on the pending list.
  [[nodiscard]] bool holdsWeakly(Object* reference) const;

 private:
  template <bool kShared>
  class RootKeeper;
  class WeakRootSweeper;

  [[nodiscard]] bool isLive(const Object* object) const final;
  [[nodiscard]] RootSet rootSet() const;
  // Removes the discovered references of one strength. Updates those whose referents are alive, and returns the others.
  std::vector<Object*> takeUnreached(ReferenceStrength strength, hooks::ClearedCount& count);
  void clearUnreached(ReferenceStrength strength, hooks::ClearedCount& count);
  bool resurrectFinalizable(hooks::ClearedCount& count);
  void addToPendingList(Object* reference, hooks::ClearedCount& count);

  Client& client_;
  TraceScope scope_{};
  hooks::WeakCounts counts_{};
  ReferenceLayout layout_{};
  int64_t oldestSoftTimestampKept_ = 0;
  std::vector<Object*> discovered_;
  std::vector<const Shape*> newShapes_;
};

}  // namespace gc
