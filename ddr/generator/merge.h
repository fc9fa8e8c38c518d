#pragma once

#include <map>

#include "ddr/blob.h"

namespace ddr {

// What several objects say of their types, as one description.
class MergedStructures {
 public:
  // Gives how it contradicts an earlier account of that name, or nothing.
  std::string add(const Structure& structure);
  // Structures, and a namespace's constants, are in the order of their names, whatever order they came in.
  [[nodiscard]] std::vector<Structure> sorted() const;

 private:
  std::map<std::string, Structure> byName_;
};

}  // namespace ddr
