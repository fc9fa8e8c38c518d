// As common_headers.h, with what nearly every file of the runtime includes.
#include "tools/precompiled/common_headers.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"
