// Creates, reads and interns java.lang.String objects.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// These take standard or modified UTF-8; a malformed byte stands for the character of that value.
std::u16string decodeUtf8(std::string_view text);
Result<Ref<Object>> newString(Thread& thread, std::string_view utf8);
Result<Ref<Object>> newString(Thread& thread, std::u16string_view chars);
Result<Ref<Object>> internString(Thread& thread, std::string_view utf8);
Ref<Object> internString(Ref<Object> string);

// JNI's AllocObject and Unsafe.allocateInstance can make a string whose constructor never ran, so that it has no
// character array. The functions below treat such a string as empty.
bool isConstructed(Ref<Object> string);
int32_t stringLength(Ref<Object> string);
std::u16string stringChars(Ref<Object> string, int32_t start, int32_t count);
std::u16string stringChars(Ref<Object> string);
std::string toModifiedUtf8(std::u16string_view chars);
std::string toModifiedUtf8(Ref<Object> string);  // as in symbols and JNI
// For the name of a file. The system knows no modified UTF-8, which encodes each half of a surrogate pair.
std::string toUtf8(Ref<Object> string);
// The string's own bytes, if they are its modified UTF-8 already. They are good until the next safepoint.
std::optional<std::string_view> asciiBytesOf(Ref<Object> string);

// The world must be stopped for both of these.
void visitInternedStrings(gc::SlotVisitor& weakVisitor, gc::RootSet set);
void forEachInternedString(FunctionRef<void(Ref<Object>)> visit);

}  // namespace vm
