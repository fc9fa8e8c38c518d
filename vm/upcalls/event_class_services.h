// What loading, initialising and redefining a class must ask of Flight Recorder. A class of its events gets members
// that its class file does not have. recorder/event_classes.cpp implements this. All but setTypeId may run Java code.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vm/model/thread.h"
#include "vm/parser/class_parser.h"

namespace vm {

class EventClassServices {
 public:
  struct Extension {
    std::vector<uint8_t> classFile;
    int64_t typeId = 0;  // if it is not 0, pass it to setTypeId once the class exists
  };

  // These three are for a class of which isEventClass holds. `extend` gives the file to parse instead, if there is one.
  virtual std::optional<Extension> extend(Thread& thread, const ParsedClass& parsed) = 0;
  virtual void setTypeId(const Class& type, int64_t id) = 0;
  virtual Result<> registerClass(Thread& thread, const Class& type) = 0;  // just before its initialiser runs

  // For a new version of any class: gives a file that also has what the recorder had added, if the version lacks that.
  virtual std::optional<std::vector<uint8_t>> adaptVersion(Thread& thread, const Class& type,
                                                           const ParsedClass& version) = 0;

 protected:
  ~EventClassServices() = default;
};

}  // namespace vm
