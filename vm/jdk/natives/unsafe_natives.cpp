// The native methods of jdk.internal.misc.Unsafe. Each access is at the address base + offset. With a null base, the
// offset is an absolute address. The base of a static field is its class's mirror.
#include <algorithm>
#include <cstring>

#include "port/memory.h"
#include "port/memory_checker.h"
#include "port/system.h"
#include "vm/classes/definition.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/natives/natives.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/known/known.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

constexpr auto kUnsafe = "jdk/internal/misc/Unsafe";
using Self = Handle<Object>;

using gc::HeapAccess;
using gc::MemoryOrder;

template <typename T>
constexpr bool kIsReference = std::is_same_v<T, Object*>;

// Memory may hold any byte where a boolean is read, but a C++ bool must be 0 or 1. So a boolean is accessed as a byte.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <typename T>
requires std::is_arithmetic_v<T> Stored<T>
*cellAt(Object* base, int64_t offset) {
  return reinterpret_cast<Stored<T>*>(reinterpret_cast<uintptr_t>(base) + offset);
}

// Serves both plain and volatile reads, because on x86-64 every load has acquire ordering.
template <typename T>
T get(Object* /*self*/, Object* base, int64_t offset) {
  if constexpr (kIsReference<T>)
    return static_cast<Object*>(HeapAccess::loadAnySlot<MemoryOrder::Sequential>(base, offset));
  else
    return acquire(*cellAt<T>(base, offset));
}

template <typename T, MemoryOrder Order>
void put(Object* /*self*/, Object* base, int64_t offset, T value) {
  if constexpr (kIsReference<T>) {
    HeapAccess::store<Order>(base, offset, value);
  } else {
    Stored<T> stored = value;
    __atomic_store(cellAt<T>(base, offset), &stored,
                   Order == MemoryOrder::Sequential ? __ATOMIC_SEQ_CST : __ATOMIC_RELEASE);
  }
}

template <typename T>
T compareAndExchange(Object* /*self*/, Object* base, int64_t offset, T expected, T value) {
  if constexpr (kIsReference<T>)
    return static_cast<Object*>(HeapAccess::compareAndExchange(base, offset, expected, value));
  else
    return __sync_val_compare_and_swap(cellAt<T>(base, offset), expected, value);
}

// The JDK implements getAndSetReference as a loop of a load and a compare-and-set. Replacing it makes the interpreter
// run the same barriers as compiled code.
Object* exchangeReference(Object* /*self*/, Object* base, int64_t offset, Object* value) {
  return static_cast<Object*>(HeapAccess::exchange(base, offset, value));
}

template <typename T>
bool compareAndSwap(Object* self, Object* base, int64_t offset, T expected, T value) {
  return compareAndExchange<T>(self, base, offset, expected, value) == expected;
}

template <int Order>
void fence(Object* /*self*/) {
  __atomic_thread_fence(Order);
}

// Names the place of an allocation for -Xcheck:memory: the newest frame outside the boot loader's classes, or the
// oldest frame if there is no such frame.
std::string javaCallSite(Thread& thread) {
  std::string site;
  for (FrameCursor frame(thread); frame; frame.next()) {
    const Method& method = frame.method();
    site = fmt::format("{} line {}", method.qualifiedName(), method.lineNumber(frame.bci()));
    if (method.holder->loader != &bootLoader()) break;
  }
  return site;
}

int64_t reallocateMemory(Thread& thread, Self /*self*/, int64_t address, int64_t bytes) {
  void* block = port::reallocate(reinterpret_cast<void*>(address), bytes, port::MemoryCategory::Unsafe);
  if (port::memory_checker::isOn) port::memory_checker::setCallSite(block, javaCallSite(thread));
  return reinterpret_cast<int64_t>(block);
}
int64_t allocateMemory(Thread& thread, Self self, int64_t bytes) { return reallocateMemory(thread, self, 0, bytes); }
void freeMemory(Object* /*self*/, int64_t address) {
  port::deallocate(reinterpret_cast<void*>(address), port::MemoryCategory::Unsafe);
}

void setMemory(Object* /*self*/, Object* base, int64_t offset, int64_t bytes, int8_t value) {
  std::memset(cellAt<char>(base, offset), value, bytes);
}

void copyMemory(Object* /*self*/, Object* from, int64_t fromOffset, Object* to, int64_t toOffset, int64_t bytes) {
  std::memmove(cellAt<char>(to, toOffset), cellAt<char>(from, fromOffset), bytes);
}

void copySwapMemory(Thread& /*thread*/, Self /*self*/, Handle<Object> from, int64_t fromOffset, Handle<Object> to,
                    int64_t toOffset, int64_t bytes, int64_t elementBytes) {
  copyMemory(nullptr, from.get().get(), fromOffset, to.get().get(), toOffset, bytes);
  char* target = cellAt<char>(to.get().get(), toOffset);
  for (int64_t at = 0; at < bytes; at += elementBytes) std::reverse(target + at, target + at + elementBytes);
}

template <bool IsStatic>
Result<int64_t> fieldOffset(Thread& thread, Self /*self*/, Handle<Object> reflected) {
  const Field& field = fieldOfReflected(reflected);
  if (field.access.isStatic() != IsStatic) return raise(thread, errors::kIllegalArgument);
  return field.offset;
}

Result<int64_t> namedFieldOffset(Thread& thread, Self /*self*/, Handle<Object> mirror, Handle<Object> name) {
  std::string text = toModifiedUtf8(name.get());
  for (const Field& field : classOf(mirror).fields) {
    if (field.name->is(text) && !field.isInjected) return field.offset;
  }
  return raiseMessage(thread, errors::kInternal, text);
}

Result<Ref<Object>> staticFieldBase(Thread& thread, Self self, Handle<Object> reflected) {
  TRY(fieldOffset<true>(thread, self, reflected));
  return fieldOfReflected(reflected).holder->mirror();
}

Result<int32_t> arrayIndexScale(Thread& thread, Self /*self*/, Handle<Object> mirror) {
  if (!classOf(mirror).isArray()) return raise(thread, errors::kIllegalArgument, "not an array class");
  return 1 << classOf(mirror).elementShift;
}

Result<int32_t> arrayBaseOffset(Thread& thread, Self self, Handle<Object> mirror) {
  TRY(arrayIndexScale(thread, self, mirror));
  return Array::kElementsOffset;
}

bool shouldBeInitialized(Object* /*self*/, Object* mirror) { return !classOf(Ref<Object>(mirror)).isInitialized(); }
Result<> ensureInitialized(Thread& thread, Self /*self*/, Handle<Object> mirror) {
  return initializeClass(thread, classOf(mirror));
}

Result<Ref<Object>> allocateInstance(Thread& thread, Self /*self*/, Handle<Object> mirror) {
  if (!mirror) return raiseNullPointer(thread);
  return reportMadeByNative(thread, TRY(instantiate(thread, classOf(mirror))));
}

Result<> throwException(Thread& thread, Self /*self*/, Handle<Object> exception) {
  return exception ? throwAnew(thread, exception) : raiseNullPointer(thread);
}

Result<Ref<Object>> define(Thread& thread, Self /*self*/, Handle<Object> name, Handle<Array> bytes, int32_t start,
                           int32_t length, Handle<Object> loader, Handle<Object> domain) {
  if (start < 0 || start > bytes->length - length) return raise(thread, errors::kArrayIndex);
  const KeptSymbol symbol = name ? KeptSymbol(slashed(toModifiedUtf8(name.get()))) : KeptSymbol();
  Bytes contents = bytes->elements<uint8_t>().subspan(start, length);
  return TRY(defineClass(thread, {&loaderOf(loader), symbol, contents, domain, "__JVM_DefineClass__"}))->mirror();
}

int32_t getLoadAverage(Object* /*self*/, Array* averages, int32_t count) {
  return port::loadAverages(averages->elements<double>().data(), count);
}

template <typename T>
void bindAccess(NativeTable& natives, Intrinsic getPlain, Intrinsic putPlain, Intrinsic getVolatile,
                Intrinsic putVolatile) {
  natives.bindLeaf<get<T>>(getPlain);
  natives.bindLeaf<get<T>>(getVolatile);
  natives.bindLeaf<put<T, MemoryOrder::AcquireRelease>>(putPlain);
  natives.bindLeaf<put<T, MemoryOrder::Sequential>>(putVolatile);
}

template <typename T>
void bindAtomics(NativeTable& natives, Intrinsic set, Intrinsic exchange) {
  natives.bindLeaf<compareAndSwap<T>>(set);
  natives.bindLeaf<compareAndExchange<T>>(exchange);
}

}  // namespace

void bindUnsafeNatives(NativeTable& natives) {
  bindAccess<bool>(natives, Intrinsic::Unsafe_getBoolean, Intrinsic::Unsafe_putBoolean,
                   Intrinsic::Unsafe_getBooleanVolatile, Intrinsic::Unsafe_putBooleanVolatile);
  bindAccess<int8_t>(natives, Intrinsic::Unsafe_getByte, Intrinsic::Unsafe_putByte, Intrinsic::Unsafe_getByteVolatile,
                     Intrinsic::Unsafe_putByteVolatile);
  bindAccess<uint16_t>(natives, Intrinsic::Unsafe_getChar, Intrinsic::Unsafe_putChar, Intrinsic::Unsafe_getCharVolatile,
                       Intrinsic::Unsafe_putCharVolatile);
  bindAccess<int16_t>(natives, Intrinsic::Unsafe_getShort, Intrinsic::Unsafe_putShort,
                      Intrinsic::Unsafe_getShortVolatile, Intrinsic::Unsafe_putShortVolatile);
  bindAccess<int32_t>(natives, Intrinsic::Unsafe_getInt, Intrinsic::Unsafe_putInt, Intrinsic::Unsafe_getIntVolatile,
                      Intrinsic::Unsafe_putIntVolatile);
  bindAccess<int64_t>(natives, Intrinsic::Unsafe_getLong, Intrinsic::Unsafe_putLong, Intrinsic::Unsafe_getLongVolatile,
                      Intrinsic::Unsafe_putLongVolatile);
  bindAccess<float>(natives, Intrinsic::Unsafe_getFloat, Intrinsic::Unsafe_putFloat, Intrinsic::Unsafe_getFloatVolatile,
                    Intrinsic::Unsafe_putFloatVolatile);
  bindAccess<double>(natives, Intrinsic::Unsafe_getDouble, Intrinsic::Unsafe_putDouble,
                     Intrinsic::Unsafe_getDoubleVolatile, Intrinsic::Unsafe_putDoubleVolatile);
  bindAccess<Object*>(natives, Intrinsic::Unsafe_getReference, Intrinsic::Unsafe_putReference,
                      Intrinsic::Unsafe_getReferenceVolatile, Intrinsic::Unsafe_putReferenceVolatile);
  bindAtomics<int32_t>(natives, Intrinsic::Unsafe_compareAndSetInt, Intrinsic::Unsafe_compareAndExchangeInt);
  bindAtomics<int64_t>(natives, Intrinsic::Unsafe_compareAndSetLong, Intrinsic::Unsafe_compareAndExchangeLong);
  bindAtomics<Object*>(natives, Intrinsic::Unsafe_compareAndSetReference,
                       Intrinsic::Unsafe_compareAndExchangeReference);
  for (const Intrinsic id : {Intrinsic::Unsafe_getAndSetReference, Intrinsic::Unsafe_getAndSetReferenceAcquire,
                             Intrinsic::Unsafe_getAndSetReferenceRelease})
    natives.bindLeaf<exchangeReference>(id);
  natives.bindLeaf<fence<__ATOMIC_ACQUIRE>>(Intrinsic::Unsafe_loadFence);
  natives.bindLeaf<fence<__ATOMIC_RELEASE>>(Intrinsic::Unsafe_storeFence);
  natives.bindLeaf<fence<__ATOMIC_SEQ_CST>>(Intrinsic::Unsafe_fullFence);

  natives.bind<allocateMemory>(kUnsafe, "allocateMemory0");
  natives.bind<reallocateMemory>(kUnsafe, "reallocateMemory0");
  natives.bindLeaf<freeMemory>(kUnsafe, "freeMemory0");
  natives.bindLeaf<setMemory>(Intrinsic::Unsafe_setMemory0);
  natives.bindLeaf<copyMemory>(Intrinsic::Unsafe_copyMemory0);
  natives.bind<copySwapMemory>(kUnsafe, "copySwapMemory0");

  natives.bind<fieldOffset<false>>(kUnsafe, "objectFieldOffset0");
  natives.bind<namedFieldOffset>(kUnsafe, "objectFieldOffset1");
  natives.bind<fieldOffset<true>>(kUnsafe, "staticFieldOffset0");
  natives.bind<staticFieldBase>(kUnsafe, "staticFieldBase0");
  natives.bind<arrayBaseOffset>(kUnsafe, "arrayBaseOffset0");
  natives.bind<arrayIndexScale>(kUnsafe, "arrayIndexScale0");
  natives.bindLeaf<shouldBeInitialized>(kUnsafe, "shouldBeInitialized0");
  natives.bind<ensureInitialized>(kUnsafe, "ensureClassInitialized0");
  natives.bind<allocateInstance>(kUnsafe, "allocateInstance");
  natives.bind<throwException>(kUnsafe, "throwException");
  natives.bind<define>(kUnsafe, "defineClass0");
  natives.bindLeaf<getLoadAverage>(kUnsafe, "getLoadAverage0");
}

}  // namespace vm
