// Writes a vm::DebugInfo. Sites come in rising order; between beginSite and endSite come their scopes, outermost first.
// Lists and scopes are chunks of one stream, in which equal chunks are stored once.
#pragma once

#include <span>
#include <vector>

#include "vm/code/debug_info.h"

namespace jit {

class Recorder {
 public:
  struct Statistics {
    uint64_t chunksQueried = 0;
    uint64_t chunksShared = 0;
    uint64_t sitesElided = 0;  // positions merged with their neighbours
  };
  using Values = std::span<const vm::ValueLocation>;

  Recorder();

  void beginSite(uint32_t offset, vm::SiteKind kind, uint8_t reason = 0);
  void addScope(vm::Method* method, uint32_t bci, uint8_t flags, Values locals = {}, Values stack = {},
                Values monitors = {});
  void setObjects(std::span<const vm::EliminatedObject> objects);
  void setRoots(std::span<const vm::FrameRoot> roots);
  void endSite();

  // A position is a site with no values, for profilers. Later positions can refer to its chain of scopes.
  vm::Chunk writePosition(vm::Method* method, uint32_t bci, vm::Chunk caller);
  void addPosition(uint32_t offset, vm::Chunk scope);

  // Nothing may be recorded afterwards.
  vm::DebugInfo finish();
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] uint32_t lastOffset() const { return sites_.empty() ? 0 : sites_.back().offset; }

 private:
  struct Known {
    vm::Chunk start;
    uint32_t size;
    uint32_t hash;
  };

  void write(uint64_t number);
  void write(const vm::ValueLocation& value);
  vm::Chunk writeValues(Values values);
  vm::Chunk writeScope(const vm::Scope& scope);
  // Ends the chunk that began at `start`, and takes it back if there is an equal one.
  vm::Chunk share(size_t start);
  Known& slotFor(const Known& chunk);

  std::vector<vm::Site> sites_;
  std::vector<uint8_t> stream_{0};
  std::vector<Known> known_ = std::vector<Known>(64);  // open addressing
  size_t knownCount_ = 0;
  Statistics statistics_;
  bool inSite_ = false;
  bool finished_ = false;
};

}  // namespace jit
