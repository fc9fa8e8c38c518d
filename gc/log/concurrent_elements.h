// The XML log's elements for a concurrent collection. Their context is the id of its <concurrent-kickoff>.
#pragma once

#include "gc/log/xml_text.h"
#include "hooks/gc_events.h"

namespace gc::xml {

class ConcurrentElements {
 public:
  explicit ConcurrentElements(Text& text) : text_(text) {}

  void add(const hooks::ConcurrentKickoff& event);
  void add(const hooks::MarkIncrementEnded& event);
  void add(const hooks::ConcurrentHalted& event);
  void add(const hooks::ConcurrentPhaseStarted& event);
  void add(const hooks::ConcurrentPhaseEnded& event);
  void add(const hooks::ConcurrentEnded& event);
  void add(const hooks::MemoryReturned& event);

  [[nodiscard]] uint64_t contextId() const { return collection_.id; }

 private:
  struct Collection {
    uint64_t id = 0;
    size_t targetBytes = 0;  // what tenure held at the kickoff
    size_t thresholdFreeBytes = 0;
    hooks::MarkIncrementEnded marking{};  // the last
    const char* outcome = "completed";
  };

  void end(const char* type, int64_t nanos, uint64_t bytes, int64_t pacedNanos);

  Text& text_;
  Collection collection_;
  Interval finals_;
};

}  // namespace gc::xml
