// As common_headers.h, for the compiler.
#include <asmjit/x86.h>

#include "jit/ir/graph.h"
#include "tools/precompiled/common_headers.h"
