// The native methods that concern the whole process: system properties, clocks, Runtime and halting.
#include <algorithm>

#include "gc/heap.h"
#include "port/locale_text.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/flags/flags.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/natives/natives.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm {

namespace {

// An option is in the encoding of the locale, which the JDK has set before it asks. The default locale has only ASCII,
// and other bytes are then taken for UTF-8.
Result<Ref<Object>> newOptionString(Thread& thread, std::string_view bytes) {
  const bool isAscii = std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
  const std::optional<std::u16string> text = isAscii ? std::nullopt : port::decodeInLocale(bytes);
  return text ? newString(thread, *text) : newString(thread, bytes);
}

// The JDK expects names and values to alternate in one array.
Result<Ref<Array>> vmProperties(Thread& thread) {
  return buildArray(thread, *coreClasses.string, process.properties.size() * 2, [&](size_t i) {
    const Property& property = process.properties[i / 2];
    return newOptionString(thread, i % 2 == 0 ? property.name : property.value);
  });
}

Result<Ref<Array>> runtimeArguments(Thread& thread) {
  return buildArray(thread, *coreClasses.string, process.vmArguments.size(),
                    [&](size_t i) { return newOptionString(thread, process.vmArguments[i]); });
}

int64_t currentTimeMillis() { return port::wallClockMillis(); }

// Returns the current time in nanoseconds, relative to `seconds` after the epoch. It returns -1 if the two are too far
// apart, and the JDK then asks again with a nearer base.
int64_t nanoTimeAdjustment(int64_t seconds) {
  constexpr int64_t kMaxSeconds = int64_t{1} << 32;
  int64_t now = port::wallClockNanos();
  int64_t nowSeconds = now / port::kNanosPerSecond;
  if (seconds <= nowSeconds - kMaxSeconds || seconds >= nowSeconds + kMaxSeconds) return -1;
  return now - seconds * port::kNanosPerSecond;
}

int32_t availableProcessors(Object* /*runtime*/) { return static_cast<int32_t>(process.currentProcessors()); }
int64_t maxMemory(Thread& /*thread*/, Handle<Object> /*runtime*/) { return theVm.heap->statistics().heap.max; }
int64_t totalMemory(Thread& /*thread*/, Handle<Object> /*runtime*/) { return theVm.heap->statistics().heap.committed; }
int64_t freeMemory(Thread& /*thread*/, Handle<Object> /*runtime*/) {
  gc::Usage usage = theVm.heap->statistics().heap;
  return usage.committed - usage.used;
}

void collect(Thread& thread, Handle<Object> /*runtime*/) {
  const PoliteStops polite;
  theVm.heap->collect(thread, gc::CollectionReason::Explicit);
}

void nothingToDo() {}
void halt(Thread& thread, int32_t status) { endVm(thread, status); }

// The Vector API asks which shapes to prefer. With no features named, it leaves its native mathematical library alone.
int32_t registerVectorNatives() { return 0; }
Result<Ref<Object>> processorFeatures(Thread& thread) { return newString(thread, ""); }
int32_t maxLaneCount(Thread& /*thread*/, Handle<Object> element) {
  constexpr int32_t kLeastBytes = 8;  // the API has no narrower shape
  return std::max(std::stoi(flags::find("MaxVectorSize")->value), kLeastBytes) >>
         sizeShiftOf(classOf(element).primitiveType);
}

}  // namespace

void bindProcessNatives(NativeTable& natives) {
  natives.bind<vmProperties>("jdk/internal/util/SystemProps$Raw", "vmProperties");
  natives.bindLeaf<currentTimeMillis>("java/lang/System", "currentTimeMillis");
  natives.bindLeaf<port::monotonicNanos>("java/lang/System", "nanoTime");

  natives.bindLeaf<nothingToDo>("jdk/internal/misc/VM", "initialize");
  natives.bindLeaf<nanoTimeAdjustment>("jdk/internal/misc/VM", "getNanoTimeAdjustment");
  natives.bind<runtimeArguments>("jdk/internal/misc/VM", "getRuntimeArguments");

  natives.bindLeaf<availableProcessors>("java/lang/Runtime", "availableProcessors");
  natives.bind<maxMemory>("java/lang/Runtime", "maxMemory");
  natives.bind<totalMemory>("java/lang/Runtime", "totalMemory");
  natives.bind<freeMemory>("java/lang/Runtime", "freeMemory");
  natives.bind<collect>("java/lang/Runtime", "gc");
  natives.bindLeaf<nothingToDo>("java/lang/Shutdown", "beforeHalt");
  natives.bind<halt>("java/lang/Shutdown", "halt0");

  natives.bindLeaf<registerVectorNatives>("jdk/internal/vm/vector/VectorSupport", "registerNatives");
  natives.bind<processorFeatures>("jdk/internal/vm/vector/VectorSupport", "getCPUFeatures", kSince25);
  natives.bind<maxLaneCount>("jdk/internal/vm/vector/VectorSupport", "getMaxLaneCount");
}

}  // namespace vm
