// As common_headers.h, with what nearly every file of the runtime includes.
#include "tools/precompiled/common_headers.h"
#include "vm/classes/class.h"
#include "vm/runtime/thread.h"
