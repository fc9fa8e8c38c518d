// The constants that describe classes, methods, threads and strings. These functions read the Java heap, so the calling
// thread must be Running. None of them reaches a safepoint.
#pragma once

#include <cstdint>
#include <string_view>

#include "vm/model/loader.h"
#include "vm/model/thread.h"
#include "vm/recorder/constants.h"

namespace vm::recorder {

// Once its loader has been described, describing a class reads nothing in the heap.
ConstantRef describe(const Class& type);
ConstantRef describe(const Method& method);
ConstantRef describe(const Loader& loader);
// Call this after loaders have been freed, before their memory can be used again.
void forgetUnloadedMetadata();
void forgetAllMetadata();

// The key of a Java thread's constant is the thread's id.
ConstantRef describeThread(Ref<Object> javaThread);
// For a thread whose object may be gone. If `name` is only the start of its name, the key may be another.
ConstantRef describeVirtualThread(int64_t id, std::u16string_view name, bool isNameCut);
// The platform or virtual thread that is running on `thread`, which may also be one of the VM's own.
ConstantRef describeCurrentThread(const Thread& thread);
// Null unless the thread is alive or mounted, or has been described lately.
ConstantRef describeThreadWithId(int64_t id);

// Null for a string that is better written into each event that has it.
ConstantRef describeString(Ref<Object> string);

}  // namespace vm::recorder
