// The made-up classes that .ir files may name.
//
//   Object
//     Point          two ints, at 8 and 12
//       Left, Right  final; Left implements the interface Marked
//     Holder         a reference at 8
//     [I  [B  [Z
//     [Object
//       [Point
//         [Left, [Right
//       [Holder
#pragma once

#include <string_view>

namespace vm {
struct Class;
}

namespace jit {

// Null if there is none of that name.
vm::Class* sandboxClass(std::string_view name);

}  // namespace jit
