#include "ddr/test/sample.h"

// clang describes a constant only if it is used.
int sampleLimit() { return sample::kLimit + sample::Node::kNameless; }
