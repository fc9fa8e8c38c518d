// Hands new objects to tools. A listener of hooks::AllocationSampled learns only an object's class and size. A receiver
// here gets the object, and may do anything that a native method may.
#pragma once

#include <atomic>

#include "vm/model/thread.h"

namespace vm {

struct AllocationReports {
  using Receiver = void (*)(Thread& thread, Handle<Object> object);

  // Gets the objects that the allocation sampler picks, before their constructors run.
  std::atomic<Receiver> ofSamples = nullptr;
  // Gets the objects that a native method of the VM makes for the program, such as a clone.
  std::atomic<Receiver> ofNatives = nullptr;

  // Each of these restricts the compiler. Set it, and discard all compiled code, before setting the receiver above.
  // With the first, no allocation is moved. Its frame then names the right method, and can deoptimise there.
  std::atomic<bool> keepsAllocationsInPlace = false;
  // With the second, no intrinsic takes the place of a native method that allocates.
  std::atomic<bool> keepsAllocatingNatives = false;

  // Once this is true, compiled code must expect that anything has happened during an allocation.
  std::atomic<bool> hasReportedSample = false;
};

inline constinit AllocationReports allocationReports;

// These may reach a safepoint, and so return the object's new address. What a receiver allocates is not reported.
Ref<Object> reportAllocation(Thread& thread, AllocationReports::Receiver receiver, Ref<Object> object);
Ref<Object> reportSample(Thread& thread, Ref<Object> object);

template <typename T>
Ref<T> reportMadeByNative(Thread& thread, Ref<T> object) {
  const AllocationReports::Receiver receiver = allocationReports.ofNatives;
  return receiver == nullptr ? object : reportAllocation(thread, receiver, object).template as<T>();
}

}  // namespace vm
