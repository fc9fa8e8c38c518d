// The messages of linkage errors. They are worded as on HotSpot, because people search for them and some programs parse
// them.
#pragma once

#include <string>

#include "vm/model/class.h"

namespace vm {

// `disputed` is the name in a descriptor that means different classes to the two loaders.
std::string violatedByUse(const Class& user, const Class& named, const Method& method, const SymbolRef& disputed);
std::string violatedByUse(const Class& user, const Class& named, const Field& field, const SymbolRef& disputed);
std::string violatedByOverride(const Class& type, const Method& selected, const Method& declared,
                               const SymbolRef& disputed);
// `bound` is the class that a constraint has settled on for the name of `type`.
std::string violatedByLoading(const Loader& loader, const Class& type, const Class& bound);

std::string duplicateDefinition(const Class& type, const Class& known);
std::string missingImplementation(const Class& receiver, const Method& resolved, const Method& selected);

}  // namespace vm
