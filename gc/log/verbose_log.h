// The XML log of collections. It is a listener to hooks/gc_events.h: start it before the heap is created.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gc {

struct LogSettings {
  bool xml = false;             // -Xverbose:gc, -Xverbosegclog
  std::string file = "stderr";  // of the XML: a name that may hold tokens, "stderr" or "stdout"
  uint32_t files = 0;           // rotation: both counts or neither
  uint32_t pausesPerFile = 0;
  std::vector<std::string> arguments;  // the VM's options, for the XML's opening
};

class VerboseLog {
 public:
  virtual ~VerboseLog() = default;
  // Ends the XML document, as destruction does. Call it before the process exits; other threads may still be running.
  virtual void close() = 0;
};

// Null if the settings ask for no log.
[[nodiscard]] std::unique_ptr<VerboseLog> startVerboseLog(const LogSettings& settings);

}  // namespace gc
