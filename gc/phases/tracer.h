// What every tracing collection does in the same way: roots, class loaders, references and weak tables, in that order.
// A collector supplies the three things that differ.
#pragma once

#include <vector>

#include "gc/client.h"
#include "gc/object_model.h"
#include "hooks/gc_events.h"

namespace gc {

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
  // After a global trace has been announced, and before dead objects' memory is used again.
  void unloadClasses(const TraceScope& scope);

 protected:
  ~Tracer() = default;

  // Keeps the object alive, and returns where it is now. What it refers to may wait for `drain`.
  virtual Object* keep(Object* object) = 0;
  // Keeps all that kept objects refer to. In a global trace it sets Shape::instanceMarked for each, and calls
  // noteFirstInstance where it was not set. It appends to `discovered` those for which holdsWeakly is true, in place of
  // keeping their referents.
  virtual void drain(std::vector<Object*>& discovered) = 0;
  // Where the object is now, or null if it has not been kept.
  [[nodiscard]] virtual Object* survivorOf(Object* object) const = 0;

  [[nodiscard]] uint32_t referentOffset() const { return layout_.referentOffset; }
  [[nodiscard]] CompressedRef& referentOf(Object* reference) const { return slotAt(reference, layout_.referentOffset); }
  void noteFirstInstance(const Shape& shape) { newShapes_.push_back(&shape); }
  // For an object of ShapeKind::Reference.
  [[nodiscard]] bool holdsWeakly(Object* reference) const;

 private:
  class RootKeeper;
  class WeakRootSweeper;

  [[nodiscard]] bool isLive(const Object* object) const final;
  void drainWithLoaders(const TraceScope& scope);
  // Of the discovered references of one strength: forgets those whose referents live, and returns the others.
  std::vector<Object*> takeUnreached(ReferenceStrength strength, hooks::ClearedCount& count);
  void clearUnreached(ReferenceStrength strength, hooks::ClearedCount& count);
  bool resurrectFinalizable(hooks::ClearedCount& count);
  void handOver(Object* reference);

  Client& client_;
  ReferenceLayout layout_{};
  int64_t oldestSoftTimestampKept_ = 0;
  std::vector<Object*> discovered_;
  std::vector<const Shape*> newShapes_;
};

}  // namespace gc
