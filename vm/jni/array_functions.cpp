// The JNI functions for arrays and strings. The collector moves objects, so native code normally gets a copy of the
// contents. The exception is GetPrimitiveArrayCritical, which pins the array and returns its real address.
#include <cstring>

#include "port/memory.h"
#include "vm/classes/loading.h"
#include "vm/jni/entry.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

namespace vm::jni {
namespace {

constexpr ErrorType kStringIndex{ClassId::StringIndexOutOfBoundsException};

// Each copy has guard bytes after it. With -Xcheck:jni it also has this header before it, to detect overruns, and
// pointers that did not come from the VM. Otherwise a copy is a plain block of the C heap, as on HotSpot: some agents
// pass one to JVMTI to be freed.
struct CopyHeader {
  uint64_t eyecatcher;
  size_t bytes;
};
constexpr uint64_t kCopyEyecatcher = 0x4a4e'495f'434f'5059;  // "JNI_COPY" in ASCII
constexpr char kCopyGuard[] = "\0\0JNI guard";               // the two zero bytes terminate a UTF-8 or UTF-16 string

Result<void*> newCopy(Thread& thread, const void* data, size_t bytes, jboolean* isCopy) {
  const size_t headers = isChecking ? 1 : 0;
  auto* header = static_cast<CopyHeader*>(
      port::allocate(headers * sizeof(CopyHeader) + bytes + sizeof kCopyGuard, port::MemoryCategory::Jni));
  if (header == nullptr) return raiseOutOfMemory(thread, "no native memory for a JNI copy");
  if (isChecking) *header = {kCopyEyecatcher, bytes};
  auto* copy = static_cast<char*>(std::memcpy(header + headers, data, bytes));
  std::memcpy(copy + bytes, kCopyGuard, sizeof kCopyGuard);
  if (isCopy != nullptr) *isCopy = JNI_TRUE;
  return copy;
}

CopyHeader* checkedHeaderOf(Thread& thread, const void* copy) {
  auto* header = static_cast<CopyHeader*>(const_cast<void*>(copy)) - 1;
  if (header->eyecatcher != kCopyEyecatcher) {
    failCheck(thread, "the buffer did not come from the matching Get function, or was released already");
  }
  if (std::memcmp(static_cast<const char*>(copy) + header->bytes, kCopyGuard, sizeof kCopyGuard) != 0) {
    failCheck(thread, "native code wrote past the end of the buffer");
  }
  return header;
}

void releaseCopy(Thread& thread, jobject /*original*/, const void* copy) {
  if (copy == nullptr) return;
  if (!isChecking) return port::deallocate(const_cast<void*>(copy), port::MemoryCategory::Jni);
  CopyHeader* header = checkedHeaderOf(thread, copy);
  publish(header->eyecatcher, 0);  // so that -Xcheck:jni can detect a second release
  port::deallocate(header, port::MemoryCategory::Jni);
}

std::span<char> bytesOf(Handle<Array> array, jsize start, jsize count) {
  unsigned shift = array->type().elementShift;
  return {&array->at<char>(Array::kElementsOffset + (static_cast<size_t>(start) << shift)), static_cast<size_t>(count)
                                                                                                << shift};
}

Result<> checkRegion(Thread& thread, ErrorType error, jsize start, jsize count, int32_t length) {
  if (count < 0) return raise(thread, error, "Length {} is negative", count);
  if (start >= 0 && start <= length - count) return {};
  return raise(thread, error, "Array region {}..{} out of bounds for length {}", start, int64_t{start} + count, length);
}

jsize lengthOf(Thread& /*thread*/, Handle<Array> array) { return array->length; }

Result<Ref<Array>> newFilledArray(Thread& thread, jsize length, Class& component, Handle<Object> initial) {
  TRY(initializeClass(thread, component));
  Ref<Array> array = TRY(newObjectArray(thread, component, length));
  for (jsize i = 0; initial && i < length; ++i) array->store(i, initial);
  return array;
}

Result<Ref<Object>> getElement(Thread& thread, Handle<Array> array, jsize index) {
  if (index < 0 || index >= array->length) return raiseArrayIndex(thread, index, array->length);
  return array->load(index);
}

Result<> setElement(Thread& thread, Handle<Array> array, jsize index, Handle<Object> value) {
  if (index < 0 || index >= array->length) return raiseArrayIndex(thread, index, array->length);
  if (value && !value->type().isSubtypeOf(*array->type().component)) {
    std::string target = sourceTypeName(array->type().descriptor());
    target.insert(target.find('[') + 1, std::to_string(index));
    return raise(thread, errors::kArrayStore, "type mismatch: can not store {} to {}", value->type().externalName(),
                 target);
  }
  array->store(index, value);
  return {};
}

template <Type Element>
Result<Ref<Array>> newArrayOf(Thread& thread, jsize length) {
  return newPrimitiveArray(thread, Element, length);
}

Result<void*> getElements(Thread& thread, Handle<Array> array, jboolean* isCopy) {
  std::span<char> bytes = bytesOf(array, 0, array->length);
  return newCopy(thread, bytes.data(), bytes.size(), isCopy);
}

// Mode 0 copies the elements back and frees the buffer. JNI_COMMIT only copies back, and JNI_ABORT only frees.
void releaseElements(Thread& thread, Handle<Array> array, void* copy, jint mode) {
  std::span<char> bytes = bytesOf(array, 0, array->length);
  if (isChecking && checkedHeaderOf(thread, copy)->bytes != bytes.size())
    failCheck(thread, "the buffer is of another array");
  if (mode != JNI_ABORT) std::memcpy(bytes.data(), copy, bytes.size());
  if (mode != JNI_COMMIT) releaseCopy(thread, nullptr, copy);
}

Result<> getRegion(Thread& thread, Handle<Array> array, jsize start, jsize count, void* buffer) {
  TRY(checkRegion(thread, errors::kArrayIndex, start, count, array->length));
  std::ranges::copy(bytesOf(array, start, count), static_cast<char*>(buffer));
  return {};
}

Result<> setRegion(Thread& thread, Handle<Array> array, jsize start, jsize count, const void* buffer) {
  TRY(checkRegion(thread, errors::kArrayIndex, start, count, array->length));
  std::span<char> bytes = bytesOf(array, start, count);
  std::copy_n(static_cast<const char*>(buffer), bytes.size(), bytes.data());
  return {};
}

void* enterCritical(Thread& thread, Handle<Array> array, jboolean* isCopy) {
  if (array->type().kind != gc::ShapeKind::PrimitiveArray) {
    if (isChecking) failCheck(thread, "the array holds references");
    WorkScope scope(thread);
    raise(thread, errors::kIllegalArgument, "{} is not an array of primitives", array->type().externalName());
    return nullptr;
  }
  thread.jni.state->pinnedArrays.push_back(array.get().get());
  if (isCopy != nullptr) *isCopy = JNI_FALSE;
  return bytesOf(array, 0, 0).data();
}

// The elements are not a copy, so the mode is ignored and the region always ends. Some libraries pass a pointer that
// they have advanced, or a reference that they have deleted, so either argument is enough to identify the array.
void leaveCritical(Thread& thread, Handle<Array> array, void* elements, jint /*mode*/) {
  std::vector<Object*>& pinned = thread.jni.state->pinnedArrays;
  if (!pinned.empty() && &pinned.back()->at<char>(Array::kElementsOffset) == elements) [[likely]]
    return pinned.pop_back();
  auto region = std::find_if(pinned.rbegin(), pinned.rend(),
                             [&](Object* each) { return &each->at<char>(Array::kElementsOffset) == elements; });
  if (region == pinned.rend()) region = std::find(pinned.rbegin(), pinned.rend(), array.get().get());
  if (region != pinned.rend()) {
    pinned.erase(std::next(region).base());
  } else if (isChecking) {
    failCheck(thread, "the thread is in no critical region of this array");
  }
}

Result<Ref<Object>> stringFromChars(Thread& thread, const jchar* chars, jsize length) {
  if (length < 0) return raise(thread, errors::kNegativeArraySize, "{}", length);
  return newString(thread, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Result<Ref<Object>> stringFromUtf(Thread& thread, const char* text) {
  if (text == nullptr) return nullptr;
  return newString(thread, text);
}

jsize charCount(Thread& /*thread*/, Handle<Object> string) { return stringLength(string); }
jlong longUtfLength(Thread& /*thread*/, Handle<Object> string) { return toModifiedUtf8(string.get()).size(); }
jsize utfLength(Thread& /*thread*/, Handle<Object> string) { return toModifiedUtf8(string.get()).size(); }

Result<void*> getChars(Thread& thread, Handle<Object> string, jboolean* isCopy) {
  if (!isConstructed(string)) return nullptr;
  std::u16string chars = stringChars(string);
  return newCopy(thread, chars.data(), chars.size() * sizeof(jchar), isCopy);
}

Result<void*> getUtf(Thread& thread, Handle<Object> string, jboolean* isCopy) {
  if (!string || !isConstructed(string)) return nullptr;
  if (const auto ascii = asciiBytesOf(string)) return newCopy(thread, ascii->data(), ascii->size(), isCopy);
  std::string text = toModifiedUtf8(string.get());
  return newCopy(thread, text.data(), text.size(), isCopy);
}

Result<> getCharRegion(Thread& thread, Handle<Object> string, jsize start, jsize count, jchar* buffer) {
  TRY(checkRegion(thread, kStringIndex, start, count, stringLength(string)));
  std::ranges::copy(stringChars(string, start, count), buffer);
  return {};
}

Result<> getUtfRegion(Thread& thread, Handle<Object> string, jsize start, jsize count, char* buffer) {
  TRY(checkRegion(thread, kStringIndex, start, count, stringLength(string)));
  std::string text = toModifiedUtf8(stringChars(string, start, count));
  if (buffer != nullptr) std::memcpy(buffer, text.c_str(), text.size() + 1);
  return {};
}

}  // namespace

#define PRIMITIVE_ARRAY(Name)                                                    \
  JNI_ENTRY(table, New##Name##Array, newArrayOf<Type::Name>);                    \
  JNI_ENTRY(table, Get##Name##ArrayElements, getElements);                       \
  JNI_ENTRY(table, Release##Name##ArrayElements, releaseElements, kBookkeeping); \
  JNI_ENTRY(table, Get##Name##ArrayRegion, getRegion);                           \
  JNI_ENTRY(table, Set##Name##ArrayRegion, setRegion)

void addArrayFunctions(FunctionTable& table) {
  JNI_ENTRY(table, GetArrayLength, lengthOf);
  JNI_ENTRY(table, NewObjectArray, newFilledArray);
  JNI_ENTRY(table, GetObjectArrayElement, getElement);
  JNI_ENTRY(table, SetObjectArrayElement, setElement);
  JNI_ENTRY(table, GetPrimitiveArrayCritical, enterCritical, kCritical);
  JNI_ENTRY(table, ReleasePrimitiveArrayCritical, leaveCritical, kCritical);
  PRIMITIVE_ARRAY(Boolean);
  PRIMITIVE_ARRAY(Byte);
  PRIMITIVE_ARRAY(Char);
  PRIMITIVE_ARRAY(Short);
  PRIMITIVE_ARRAY(Int);
  PRIMITIVE_ARRAY(Long);
  PRIMITIVE_ARRAY(Float);
  PRIMITIVE_ARRAY(Double);

  JNI_ENTRY(table, NewString, stringFromChars);
  JNI_ENTRY(table, NewStringUTF, stringFromUtf);
  JNI_ENTRY(table, GetStringLength, charCount);
  JNI_ENTRY(table, GetStringUTFLength, utfLength);
  JNI_ENTRY(table, GetStringUTFLengthAsLong, longUtfLength);
  JNI_ENTRY(table, GetStringChars, getChars);
  JNI_ENTRY(table, GetStringUTFChars, getUtf);
  JNI_ENTRY(table, GetStringCritical, getChars, kCritical);
  JNI_ENTRY(table, ReleaseStringChars, releaseCopy, kBookkeeping);
  JNI_ENTRY(table, ReleaseStringUTFChars, releaseCopy, kBookkeeping);
  JNI_ENTRY(table, ReleaseStringCritical, releaseCopy, kCritical);
  JNI_ENTRY(table, GetStringRegion, getCharRegion);
  JNI_ENTRY(table, GetStringUTFRegion, getUtfRegion);
}

}  // namespace vm::jni
