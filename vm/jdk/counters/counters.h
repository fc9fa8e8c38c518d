// The performance counters, through which jps and jstat see the VM without attaching to it. They are a table in the
// file /tmp/hsperfdata_USER/PID, which every reader maps.
//
// The process's first thread has nothing else to do once it has started Java's main thread. It makes the file while
// the JDK boots, and then copies the VM's figures into it a few times a second. A store to a mapped file may wait for
// the disk, so no collection or compilation makes one.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "options/values.h"
#include "port/problem.h"
#include "vm/calls/native_table.h"
#include "vm/jdk/counters/counter_table.h"
#include "vm/support/function_ref.h"

namespace vm::counters {

// Call this once the heap exists, and before the main thread starts.
void configure(const options::Values& values, bool isAttachable);
// The rest of the first thread's life. Returns at once if there are no counters.
void keepUpToDate();

// Lets the caller add entries. Does nothing if there are no counters.
void withTable(FunctionRef<void(CounterTable&)> use);
// The table of any process, in which 0 means this one. Pass the memory to `unmapTable` when it is no longer in use.
OrProblem<std::span<uint8_t>> mapTable(int process);
void unmapTable(std::span<uint8_t> memory);

// The file's path, or why there is none.
std::string describeFile();

// The native methods of jdk.internal.perf.Perf.
void bindNatives(NativeTable& natives);

}  // namespace vm::counters
