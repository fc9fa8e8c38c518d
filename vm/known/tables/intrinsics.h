// The rows of intrinsics.def as plain data, and an id for each. A Method holds the id of its row. The interpreter's C
// functions, the compiler's expansions and its library helpers each attach to an id.
#pragma once

#include <optional>

#include "vm/classfile/descriptor.h"
#include "vm/known/tables/members.h"

namespace vm {

enum class Intrinsic : uint16_t {
  None,
#define INTRINSIC(holder, id, ...) holder##_##id,
#include "vm/known/tables/intrinsics.def"
  Count
};

// The most that an implementation may do. Each level includes the effects of the levels before it.
enum class IntrinsicEffects : uint8_t {
  Pure,        // The result depends only on the arguments, so the compiler may share, move or drop a call.
  Heap,        // It may read and write the heap.
  MappedFile,  // It may use a raw address, and so fault on a mapped file that has been cut short.
};

// What one of Unsafe's accessors does.
struct UnsafeAccess {
  enum class Operation : uint8_t { Get, Put, CompareAndSet, CompareAndExchange, GetAndAdd, GetAndSet };
  enum class Mode : uint8_t { Plain, Opaque, Acquire, Release, Volatile };  // as in java.lang.invoke.VarHandle

  Operation operation;
  Type type;
  Mode mode;
};

struct IntrinsicRow {
  MemberRow method;
  IntrinsicEffects effects;
  std::optional<UnsafeAccess> unsafeAccess;
};

// The row of None has no name, and the effects that any other leaf native is assumed to have.
extern const IntrinsicRow kIntrinsicRows[kRowCount<Intrinsic>];

inline const IntrinsicRow& rowOf(Intrinsic id) { return kIntrinsicRows[static_cast<size_t>(id)]; }
inline Intrinsic idOf(const IntrinsicRow& row) { return static_cast<Intrinsic>(&row - kIntrinsicRows); }
inline bool isPure(Intrinsic id) { return rowOf(id).effects == IntrinsicEffects::Pure; }
inline bool mayTouchMappedFile(Intrinsic id) { return rowOf(id).effects == IntrinsicEffects::MappedFile; }

// Returns the rows for the boot class of that name. Nearly every class has none.
std::span<const IntrinsicRow> intrinsicsOf(std::string_view className);
// Returns the id of the row among `rows` that describes this method in the running release, or None.
Intrinsic findIntrinsic(std::span<const IntrinsicRow> rows, std::string_view name, std::string_view descriptor);

}  // namespace vm
