// Reads a list of annotations (JVMS 4.7.16). The parser has not checked its contents, so nothing here trusts them.
#pragma once

#include <string_view>

#include "vm/classfile/constant_pool.h"
#include "vm/support/function_ref.h"

namespace vm {

// Gives the descriptor of each annotation's type, and a reader that stands at its count of elements.
void forEachAnnotation(const ConstantPool& pool, Bytes attribute,
                       FunctionRef<void(std::string_view type, ByteReader elements)> visit);

}  // namespace vm
