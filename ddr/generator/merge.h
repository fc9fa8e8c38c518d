// Merges the types that several object files describe into one description.
#pragma once

#include <map>

#include "ddr/blob.h"

namespace ddr {

// The union of all the structures that have been added, by name.
class MergedStructures {
 public:
  // Fails if the structure contradicts an earlier one of the same name.
  Problem add(const Structure& structure);
  // Structures, and a namespace's constants, are in the order of their names, whatever order they came in.
  [[nodiscard]] std::vector<Structure> sorted() const;

 private:
  std::map<std::string, Structure> byName_;
};

}  // namespace ddr
