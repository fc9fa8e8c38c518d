// The made-up classes that .ir files may name.
//
//   Object
//     Point          two ints, at 8 and 12
//       Left, Right  final; Left implements the interface Marked
//       Both         implements Marked and Rival, whose hashes collide, as does that of the interface Absent
//       Deep         has no place in the display of supertypes
//         Deeper
//     Holder         a reference at 8
//     [I  [B  [Z
//     [Object
//       [Point
//         [Left, [Right
//       [Holder
//
// The methods are Point.get, Marked.get and Rival.get. Each class has its own implementation of each, whose code is
// given by `implement`.
#pragma once

#include <string_view>

namespace vm {
struct Class;
struct Method;
}  // namespace vm

namespace jit {

// Null if there is none of that name.
vm::Class* sandboxClass(std::string_view name);
vm::Method* sandboxMethod(std::string_view name);
void implement(std::string_view className, std::string_view methodName, const void* code);

}  // namespace jit
