#include "vm/classes/layout.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "port/virtual_memory.h"
#include "vm/classes/loading.h"
#include "vm/classes/method_tables.h"
#include "vm/classfile/bytecode.h"
#include "vm/known/known.h"
#include "vm/model/vm.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

VM_PERSISTENT uint32_t nextInterfaceHash = 0;

// Gives offsets from `end` on to the chosen fields, and returns the new end. References come first, so that they lie
// together. The other fields follow from largest to smallest, and small ones fill the gap that alignment leaves.
template <typename Fields, typename IsChosen>
uint32_t placeFields(Fields&& fields, IsChosen isChosen, uint32_t end) {
  uint32_t gapStart = 0;
  uint32_t gapEnd = 0;
  auto place = [&](Field& field, uint32_t size) {
    if (gapEnd - gapStart >= size) {
      field.offset = gapEnd -= size;
      return;
    }
    field.offset = port::alignUp(end, size);
    if (field.offset > end) {
      gapStart = end;
      gapEnd = field.offset;
    }
    end = field.offset + size;
  };
  for (Field& field : fields) {
    if (isChosen(field) && field.type == Type::Reference) place(field, sizeof(gc::CompressedRef));
  }
  for (int shift = 3; shift >= 0; --shift) {
    for (Field& field : fields) {
      bool isDue = field.type != Type::Reference && static_cast<int>(sizeShiftOf(field.type)) == shift;
      if (isDue && isChosen(field)) place(field, 1U << shift);
    }
  }
  return end;
}

bool isStatic(const Field& field) { return field.access.isStatic(); }

// Fields marked @Contended are padded to prevent false sharing. The plain fields come first, and then each group. The
// final padding separates the last group from the fields of subclasses and from the next object.
uint32_t placeInstanceFields(std::span<Field> fields, const Contention& contention, uint32_t end) {
  if (!contention.needsPadding())
    return placeFields(
        fields, [](const Field& field) { return !isStatic(field); }, end);
  const uint32_t padding = theVm.settings.contendedPadding();
  std::vector<bool> isGrouped(fields.size());
  for (const Contention::Group& group : contention.groups) {
    for (uint16_t index : group.fields) isGrouped[index] = true;
  }
  auto isPlain = [&](const Field& field) { return !isStatic(field) && !isGrouped[&field - fields.data()]; };
  end = placeFields(fields, isPlain, contention.isolatesClass ? end + padding : end);
  for (const Contention::Group& group : contention.groups) {
    std::vector<std::reference_wrapper<Field>> members;
    members.reserve(group.fields.size());
    for (uint16_t index : group.fields) members.emplace_back(fields[index]);
    end = placeFields(
        members, [](const Field& /*field*/) { return true; }, end + padding);
  }
  return end + padding;
}

// Lombok and other tools set AccessibleObject.override, which reflection hides, by writing at the offset that the first
// field has in a look-alike class of their own. On HotSpot that is 12 in every class whose primitive fields are all
// booleans. Here AccessibleObject has its one reference at 8, so the look-alikes must leave those four bytes to one
// too.
bool mayImitateAccessibleObject(const Class& type, const Contention& contention) {
  if (type.loader->isBoot() || type.superclass->fieldsEnd != sizeof(Object) || contention.needsPadding()) return false;
  const auto first = std::ranges::find_if_not(type.fields, isStatic);
  return first != type.fields.end() && first->type == Type::Boolean &&
         std::all_of(first, type.fields.end(), [](const Field& field) {
           return isStatic(field) || field.type == Type::Boolean || field.type == Type::Reference;
         });
}

// Places the first reference if there is one, then the booleans from offset 12 on, and then the other references.
uint32_t placeLikeAccessibleObject(std::span<Field> fields) {
  const auto isReference = [](const Field& field) { return !isStatic(field) && field.type == Type::Reference; };
  const auto isBoolean = [](const Field& field) { return !isStatic(field) && field.type == Type::Boolean; };
  const auto first = std::ranges::find_if(fields, isReference);
  const uint32_t end = placeFields(fields, isBoolean, sizeof(Object) + sizeof(gc::CompressedRef));
  if (first == fields.end()) return end;
  first->offset = sizeof(Object);
  return placeFields(std::span(first + 1, fields.end()), isReference, end);
}

void chooseShapeKind(Class& type) {
  if (type.superclass == nullptr) return;
  type.kind = type.superclass->kind;
  type.strength = type.superclass->strength;
  if (!type.loader->isBoot()) return;
  if (known::Class::klass.is(type)) type.kind = gc::ShapeKind::Extensible;
  if (known::Reference::klass.is(type)) type.kind = gc::ShapeKind::Reference;
  if (known::SoftReference::klass.is(type)) type.strength = gc::ReferenceStrength::Soft;
  if (known::WeakReference::klass.is(type)) type.strength = gc::ReferenceStrength::Weak;
  if (known::FinalReference::klass.is(type)) type.strength = gc::ReferenceStrength::Final;
  if (known::PhantomReference::klass.is(type)) type.strength = gc::ReferenceStrength::Phantom;
}

void layOutFields(Class& type, const Contention& contention) {
  chooseShapeKind(type);
  const Class* parent = type.superclass;
  type.fieldsEnd =
      mayImitateAccessibleObject(type, contention)
          ? placeLikeAccessibleObject(type.fields)
          : placeInstanceFields(type.fields, contention, parent == nullptr ? sizeof(Object) : parent->fieldsEnd);
  const size_t tailBytes = type.kind == gc::ShapeKind::Extensible ? sizeof(gc::Tail) : 0;
  type.instanceSize = gc::alignObjectSize(type.fieldsEnd + tailBytes);
  type.staticBytes = gc::alignObjectSize(placeFields(
      type.fields, [](const Field& field) { return isStatic(field); }, 0));

  std::vector<uint32_t> offsets;
  if (parent != nullptr) offsets.assign(parent->referenceOffsets, parent->referenceOffsets + parent->referenceCount);
  // The offsets list the strong references for the collector, so Reference.referent is left out.
  bool declaresReferent = type.kind == gc::ShapeKind::Reference && parent == coreClasses.object;
  for (const Field& field : type.fields) {
    if (field.type != Type::Reference || (declaresReferent && field.name->is(rowOf(FieldId::Reference_referent).name)))
      continue;
    if (field.access.isStatic())
      ++type.staticReferenceCount;
    else
      offsets.push_back(field.offset);
  }
  type.referenceCount = offsets.size();
  bool addsNone = parent != nullptr && parent->referenceCount == offsets.size();
  type.referenceOffsets = addsNone ? parent->referenceOffsets : type.loader->arena.copy<uint32_t>(offsets).data();
}

Class& moveIntoArena(const Class& prototype, std::span<const Low<Method>> vtable) {
  Class& type = *prototype.loader->arena.make<Class>(vtable.size_bytes());
  type = prototype;
  type.vtableLength = vtable.size();
  std::copy(vtable.begin(), vtable.end(), type.vtable().begin());
  type.mirrorRoot = &type.loader->addRoot(nullptr);
  return type;
}

// Copies the parent's display. The class adds itself if `mayJoin` is set and there is room.
void fillDisplay(Class& type, const Class* parent, bool mayJoin) {
  if (parent != nullptr) std::copy_n(parent->display, Class::kDisplaySize, type.display);
  bool fits = parent == nullptr || parent->displayIndex < Class::kDisplaySize - 1;
  type.displayIndex = !mayJoin || !fits ? Class::kNotInDisplay : parent == nullptr ? 0 : parent->displayIndex + 1;
  if (type.displayIndex != Class::kNotInDisplay) type.display[type.displayIndex] = &type;
}

// A class whose finalize() is empty needs no finalisation, even if a superclass does.
bool needsFinalizer(const Class& type) {
  static const PermanentSymbol name = intern(known::Object::finalize.name());
  static const PermanentSymbol descriptor = intern(known::Object::finalize.descriptor());
  if (const Method* method = type.declaredMethod(name, descriptor); method != nullptr && method->isVirtual())
    return method->codeLength != 1 || Bytecode(method->code(), 0).rawOp() != Op::Return;
  return type.superclass != nullptr && type.superclass->hasFinalizer;
}

// Starts an array class or a primitive class, neither of which has a class file.
Class syntheticPrototype(std::string_view name, Loader& loader, Package& package, uint16_t visibility) {
  Class prototype{};
  prototype.name = loader.symbols.intern(name);
  prototype.loader = &loader;
  prototype.package = &package;
  prototype.primitiveType = Type::Reference;
  prototype.state = ClassState::Initialized;
  prototype.access.bits = visibility | AccessFlags::kFinal | AccessFlags::kAbstract;
  return prototype;
}

}  // namespace

Class& layOutClass(Class& prototype, const Contention& contention) {
  prototype.primitiveType = Type::Reference;
  prototype.depth = prototype.superclass == nullptr ? 0 : prototype.superclass->depth + 1;
  Class& type = moveIntoArena(prototype, buildVtable(prototype));
  for (Field& field : type.fields) field.holder = &type;
  for (Method& method : type.methods) method.holder = &type;
  if (type.isInterface()) type.interfaceHash = __atomic_fetch_add(&nextInterfaceHash, 1, __ATOMIC_RELAXED);
  layOutFields(type, contention);
  fillDisplay(type, type.superclass, !type.isInterface());
  buildInterfaceTable(type);
  type.hasFinalizer = theVm.settings.runsFinalizers && needsFinalizer(type);
  type.isCloneable = coreClasses.cloneable != nullptr && type.isSubtypeOf(*coreClasses.cloneable);
  return type;
}

Class& layOutArray(Class& component, const Class& nearestSupertype) {
  Class prototype = syntheticPrototype(std::string("[").append(component.descriptor()), *component.loader,
                                       *component.package, component.access.bits & AccessFlags::kPublic);
  Class& type = moveIntoArena(prototype, coreClasses.object->vtable());
  type.kind = component.isPrimitive() ? gc::ShapeKind::PrimitiveArray : gc::ShapeKind::ReferenceArray;
  type.elementShift = sizeShiftOf(component.primitiveType);
  type.instanceSize = Array::kElementsOffset;
  type.component = &component;
  type.superclass = coreClasses.object;
  type.depth = 1;
  type.isCloneable = true;
  Class* interfaces[] = {coreClasses.cloneable, coreClasses.serializable};
  type.directInterfaces = type.loader->arena.copy<Class*>(interfaces);
  fillDisplay(type, &nearestSupertype, component.isPrimitive() || component.displayIndex != Class::kNotInDisplay);
  buildInterfaceTable(type);
  return type;
}

Class& layOutPrimitive(Type primitive) {
  Loader& loader = bootLoader();
  Class& type = moveIntoArena(
      syntheticPrototype(keywordOf(primitive), loader, loader.package(intern("java/lang")), AccessFlags::kPublic), {});
  type.primitiveType = primitive;
  fillDisplay(type, nullptr, false);
  buildInterfaceTable(type);
  return type;
}

}  // namespace vm
