#include "jit/test/sandbox_classes.h"

#include <algorithm>

#include "vm/model/class.h"

namespace jit {
namespace {

struct Description {
  std::string_view name;
  std::string_view superclass;
  std::string_view component;
  uint16_t access;
  std::string_view interfaces[2];
};

constexpr uint16_t kFinal = vm::AccessFlags::kFinal;

// Each names only those before it.
constexpr Description kDescriptions[] = {
    {"Object"},
    {"int"},
    {"byte"},
    {"Marked", "Object", "", vm::AccessFlags::kInterface},
    {"Rival", "Object", "", vm::AccessFlags::kInterface},
    {"Absent", "Object", "", vm::AccessFlags::kInterface},
    {"Point", "Object"},
    {"Left", "Point", "", kFinal, {"Marked"}},
    {"Right", "Point", "", kFinal},
    {"Both", "Point", "", 0, {"Marked", "Rival"}},
    {"Deep", "Point"},
    {"Deeper", "Deep"},
    {"Holder", "Object"},
    {"[I", "Object", "int"},
    {"[B", "Object", "byte"},
    {"[Z", "Object", "byte"},
    {"[Object", "Object", "Object"},
    {"[Point", "[Object", "Point"},
    {"[Left", "[Point", "Left"},
    {"[Right", "[Point", "Right"},
    {"[Holder", "[Object", "Holder"},
};

// Static, so that they lie below 2 GB as real classes do.
struct MadeUpClass {
  vm::Class type;
  vm::Low<vm::Method> vtable[1];  // must follow the class
  vm::InterfaceEntry interfaces[4];
  vm::Low<vm::Method> interfaceMethods[2];
  vm::Method declared;
  vm::Method implementations[3];  // of Point.get, then of each interface's method
} classes[std::size(kDescriptions)];

vm::Class* find(std::string_view name) {
  const auto* found = std::ranges::find(kDescriptions, name, &Description::name);
  return found != std::end(kDescriptions) ? &classes[found - kDescriptions].type : nullptr;
}

void define(MadeUpClass& made, const Description& description) {
  vm::Class& type = made.type;
  type.name = vm::intern(description.name);
  type.instanceSize = 16;
  type.access = {description.access};
  type.primitiveType = description.name == "int" || description.name == "byte" ? vm::Type::Int : vm::Type::Reference;
  type.superclass = find(description.superclass);
  type.component = find(description.component);
  if (type.isArray()) {
    type.kind = type.component->isPrimitive() ? gc::ShapeKind::PrimitiveArray : gc::ShapeKind::ReferenceArray;
    type.elementShift = description.component == "byte" ? 0 : 2;
  }
  made.declared.holder = &type;
  made.declared.name = vm::intern("get");
  made.declared.descriptor = vm::intern("()I");
  made.vtable[0] = made.implementations;
  type.vtableLength = 1;
  // Every interface has the hash 0, so they fill the table from its start.
  for (size_t i = 0; i < std::size(description.interfaces); ++i) {
    made.interfaceMethods[i] = &made.implementations[i + 1];
    made.interfaces[i] = {find(description.interfaces[i]), &made.interfaceMethods[i]};
  }
  type.interfaceTable = made.interfaces;
  type.interfaceMask = std::size(made.interfaces) - 1;
  if (type.superclass != nullptr) {
    std::ranges::copy(type.superclass->display, type.display);
    type.depth = type.superclass->depth + 1;
  }
  const bool isInDisplay = !type.isInterface() && !description.name.starts_with("Deep");
  type.displayIndex = isInDisplay ? type.depth : vm::Class::kNotInDisplay;
  if (isInDisplay) type.display[type.depth] = &type;
}

}  // namespace

vm::Class* sandboxClass(std::string_view name) {
  if (classes[0].type.name == nullptr) {
    for (size_t i = 0; i < std::size(classes); ++i) define(classes[i], kDescriptions[i]);
  }
  return find(name);
}

vm::Method* sandboxMethod(std::string_view name) {
  vm::Class* holder = sandboxClass(name.substr(0, name.find('.')));
  return holder != nullptr ? &reinterpret_cast<MadeUpClass*>(holder)->declared : nullptr;
}

void implement(std::string_view className, std::string_view methodName, const void* code) {
  vm::selectMethod(*sandboxClass(className), *sandboxMethod(methodName))->compiledEntry = code;
}

}  // namespace jit
