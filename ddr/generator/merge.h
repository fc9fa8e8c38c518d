#pragma once

#include <map>

#include "ddr/blob.h"

namespace ddr {

// What several objects say of their types, as one description.
class MergedStructures {
 public:
  // Fails if the structure contradicts an earlier account of that name.
  Problem add(const Structure& structure);
  // Structures, and a namespace's constants, are in the order of their names, whatever order they came in.
  [[nodiscard]] std::vector<Structure> sorted() const;

 private:
  std::map<std::string, Structure> byName_;
};

}  // namespace ddr
