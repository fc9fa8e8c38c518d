// The mark phase: a parallel, depth-first traversal that sets the bitmap's bit for each reachable object. An object is
// marked as it is pushed on a work stack, so it is scanned only once.
#pragma once

#include <span>

#include "gc/phases/tracer.h"
#include "gc/phases/work_pool.h"
#include "gc/spaces/space.h"

namespace gc {

class Marker final : private Tracer, private TracingWork {
 public:
  Marker(Client& client, WorkPool& pool, const ObjectBitmap& bitmap)
      : Tracer(client), pool_(pool), bitmap_(bitmap), findings_(pool.workers().count()) {}

  // Also clears references and unloads classes. Returns the bytes that are live.
  size_t mark(std::span<Space* const> spaces, const TraceScope& scope);

 private:
  // What one worker has found. `discovered` holds the Reference objects whose referents it did not follow.
  struct alignas(kCacheLineBytes) Findings {
    hooks::ObjectVolume live{};
    std::vector<Object*> discovered;
    std::vector<const Shape*> newShapes;
  };

  Object* keep(Object* object) override;
  void drain(std::vector<Object*>& discovered) override;
  [[nodiscard]] Object* survivorOf(Object* object) const override;
  bool runBatch(unsigned worker, bool shared) override;

  template <bool kShared>
  void markBatch(unsigned worker);

  WorkPool& pool_;
  const ObjectBitmap& bitmap_;
  std::vector<Findings> findings_;
};

}  // namespace gc
