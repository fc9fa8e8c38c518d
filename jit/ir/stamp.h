// Stamps: what is known of a reference, or of a pointer to metadata. They are the types of the IR, and they keep every
// access below the test that makes it safe. Three rules do that, and ir/proofs.cpp checks them.
//
// 1. An access names the stamp that it needs (MemoryAccess::needs), and the stamp of its base must imply that one.
// 2. A node that passes may move has only the stamp that follows from its inputs. A guard adds what it tests. Any other
//    knowledge, such as a branch's or the bytecode verifier's, is held by a Pi, which stays below its anchor.
// 3. Stamps never get weaker. Graph::replace leaves a Pi in the place of a node that knew more than its replacement.
//
// So a pass may move a node to wherever its inputs are available, and needs no special case for casts.
#pragma once

#include <cstdint>

#include "vm/support/low.h"

namespace vm {
struct Class;
}

namespace jit {

// For what no single class can say. Each kind implies those before it.
enum class ArrayKind : uint8_t {
  Unknown,  // it need not be an array
  Any,      // what `arraylength` takes
  Bytes,    // byte[] or boolean[], which share their bytecodes
};

// On an I32 that points to a vm::Class, `klass` is that class or a supertype.
struct Stamp {
  vm::Low<vm::Class> klass = nullptr;  // the value is null or an instance of this
  bool exact = false;                  // and not of a subclass
  bool nonNull = false;
  ArrayKind array = ArrayKind::Unknown;

  [[nodiscard]] bool isEmpty() const { return klass == nullptr && !nonNull && array == ArrayKind::Unknown; }
  [[nodiscard]] Stamp orNull() const { return {klass, exact, false, array}; }
  [[nodiscard]] ArrayKind arrayKind() const;  // also counts what `klass` says
};

inline const Stamp kNonNull{.nonNull = true};

bool hasNoSubtypes(const vm::Class& type);
// Not null, and an instance of the class or of that kind of array.
Stamp instanceOf(vm::Class& type);
inline Stamp instanceOf(ArrayKind kind) { return {.nonNull = true, .array = kind}; }

bool implies(const Stamp& known, const Stamp& wanted);
// Of a value for which both hold. A stamp has room for one class, so `other`'s is taken only if it is a subtype: the
// result always implies `own`.
Stamp strengthen(Stamp own, const Stamp& other);
// Of a value for which one of them holds.
Stamp meet(const Stamp& a, const Stamp& b);

}  // namespace jit
