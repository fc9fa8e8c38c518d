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
  std::string_view interface;
};

constexpr uint16_t kFinal = vm::AccessFlags::kFinal;

// Each names only those before it.
constexpr Description kDescriptions[] = {
    {"Object"},
    {"int"},
    {"byte"},
    {"Marked", "Object", "", vm::AccessFlags::kInterface},
    {"Point", "Object"},
    {"Left", "Point", "", kFinal, "Marked"},
    {"Right", "Point", "", kFinal},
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
  vm::InterfaceEntry interfaces[2];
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
  made.interfaces[0].interface = find(description.interface);
  type.interfaceTable = made.interfaces;
  type.interfaceMask = 1;
  if (type.superclass != nullptr) {
    std::ranges::copy(type.superclass->display, type.display);
    type.depth = type.superclass->depth + 1;
  }
  type.displayIndex = type.isInterface() ? vm::Class::kNotInDisplay : type.depth;
  if (!type.isInterface()) type.display[type.depth] = &type;
}

}  // namespace

vm::Class* sandboxClass(std::string_view name) {
  if (classes[0].type.name == nullptr) {
    for (size_t i = 0; i < std::size(classes); ++i) define(classes[i], kDescriptions[i]);
  }
  return find(name);
}

}  // namespace jit
