#include "vm/classes/layout.h"

#include <algorithm>
#include <bit>

#include "port/virtual_memory.h"
#include "vm/classes/loading.h"
#include "vm/classfile/bytecode.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

VM_PERSISTENT uint32_t nextInterfaceHash = 0;

// References first, so that they lie together; then the rest by falling size, filling the gap that alignment leaves.
uint32_t placeFields(std::span<Field> fields, bool statics, uint32_t end) {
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
    if (field.access.isStatic() == statics && field.type == Type::Reference) place(field, sizeof(gc::CompressedRef));
  }
  for (int shift = 3; shift >= 0; --shift) {
    for (Field& field : fields) {
      bool isDue = field.type != Type::Reference && static_cast<int>(sizeShiftOf(field.type)) == shift;
      if (isDue && field.access.isStatic() == statics) place(field, 1U << shift);
    }
  }
  return end;
}

void chooseShapeKind(Class& type) {
  if (type.superclass == nullptr) return;
  type.kind = type.superclass->kind;
  type.strength = type.superclass->strength;
  if (!type.loader->isBoot()) return;
  if (type.name->is("java/lang/Class")) type.kind = gc::ShapeKind::Extensible;
  if (type.name->is("java/lang/ref/Reference")) type.kind = gc::ShapeKind::Reference;
  if (type.name->is("java/lang/ref/SoftReference")) type.strength = gc::ReferenceStrength::Soft;
  if (type.name->is("java/lang/ref/WeakReference")) type.strength = gc::ReferenceStrength::Weak;
  if (type.name->is("java/lang/ref/FinalReference")) type.strength = gc::ReferenceStrength::Final;
  if (type.name->is("java/lang/ref/PhantomReference")) type.strength = gc::ReferenceStrength::Phantom;
}

void layOutFields(Class& type) {
  chooseShapeKind(type);
  const Class* parent = type.superclass;
  type.fieldsEnd = placeFields(type.fields, false, parent == nullptr ? sizeof(Object) : parent->fieldsEnd);
  type.instanceSize = gc::alignObjectSize(type.fieldsEnd);
  if (type.kind == gc::ShapeKind::Extensible) type.instanceSize += sizeof(gc::Tail);
  type.staticBytes = gc::alignObjectSize(placeFields(type.fields, true, 0));

  std::vector<uint32_t> offsets;
  if (parent != nullptr) offsets.assign(parent->referenceOffsets, parent->referenceOffsets + parent->referenceCount);
  bool declaresReferent = type.kind == gc::ShapeKind::Reference && parent == coreClasses.object;
  for (const Field& field : type.fields) {
    if (field.type != Type::Reference || (declaresReferent && field.name->is("referent"))) continue;
    if (field.access.isStatic())
      ++type.staticReferenceCount;
    else
      offsets.push_back(field.offset);
  }
  type.referenceCount = offsets.size();
  bool addsNone = parent != nullptr && parent->referenceCount == offsets.size();
  type.referenceOffsets = addsNone ? parent->referenceOffsets : type.loader->arena.copy<uint32_t>(offsets).data();
}

bool isVirtual(const Method& method) {
  return !method.access.hasAny(AccessFlags::kStatic | AccessFlags::kPrivate) && !method.isConstructor();
}

// Overriding is transitive, so a method overrides a slot if it can override anything that has ever been in it.
bool overridesSlot(const Class& type, size_t slot) {
  for (const Class* above = type.superclass; above != nullptr && slot < above->vtableLength;
       above = above->superclass) {
    if (canOverride(type, *above->vtable()[slot])) return true;
  }
  return false;
}

std::vector<Low<Method>> buildVtable(Class& type) {
  std::vector<Low<Method>> vtable;
  if (type.superclass != nullptr) vtable.assign(type.superclass->vtable().begin(), type.superclass->vtable().end());
  std::vector<const Method*> inheritedNames;
  inheritedNames.reserve(vtable.size());
  for (Method* inherited : vtable) inheritedNames.push_back(inherited);

  for (Method& method : type.methods) {
    if (!isVirtual(method)) continue;
    if (type.isInterface()) {
      method.tableIndex = static_cast<int32_t>(type.interfaceMethodCount++);
      type.declaresDefaultMethods |= !method.access.isAbstract();
      continue;
    }
    for (size_t slot = 0; slot < inheritedNames.size(); ++slot) {
      if (inheritedNames[slot]->name != method.name || vtable[slot]->descriptor != method.descriptor) continue;
      if (!overridesSlot(type, slot)) continue;
      vtable[slot] = &method;
      method.tableIndex = static_cast<int32_t>(slot);
    }
    if (method.tableIndex != Method::kNoTableIndex || method.access.isFinal() || type.access.isFinal()) continue;
    method.tableIndex = static_cast<int32_t>(vtable.size());
    vtable.emplace_back(&method);
  }
  return vtable;
}

Class& moveIntoArena(const Class& prototype, std::span<const Low<Method>> vtable) {
  Class& type = *prototype.loader->arena.make<Class>(vtable.size_bytes());
  type = prototype;
  type.vtableLength = vtable.size();
  std::copy(vtable.begin(), vtable.end(), type.vtable().begin());
  type.mirrorRoot = &type.loader->addRoot(nullptr);
  return type;
}

void fillDisplay(Class& type, const Class* parent, bool mayJoin) {
  if (parent != nullptr) std::copy_n(parent->display, Class::kDisplaySize, type.display);
  bool fits = parent == nullptr || parent->displayIndex < Class::kDisplaySize - 1;
  type.displayIndex = !mayJoin || !fits ? Class::kNotInDisplay : parent == nullptr ? 0 : parent->displayIndex + 1;
  if (type.displayIndex != Class::kNotInDisplay) type.display[type.displayIndex] = &type;
}

std::vector<Class*> allInterfacesOf(const Class& type) {
  std::vector<Class*> all(type.directInterfaces.begin(), type.directInterfaces.end());
  auto addThoseOf = [&](const Class& supertype) {
    for (const InterfaceEntry& slot : supertype.interfaceSlots()) {
      if (slot.interface != nullptr) all.push_back(slot.interface);
    }
  };
  if (type.superclass != nullptr) addThoseOf(*type.superclass);
  for (Class* interface : type.directInterfaces) addThoseOf(*interface);
  std::sort(all.begin(), all.end(), [](Class* a, Class* b) { return a->interfaceHash < b->interfaceHash; });
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

// At most half full; a small table is widened a little if that gives every interface its first choice.
size_t interfaceTableSize(const std::vector<Class*>& interfaces) {
  size_t smallest = std::bit_ceil(interfaces.size() * 2);
  for (size_t size = smallest; size <= std::min<size_t>(smallest * 4, 64); size *= 2) {
    uint64_t taken = 0;
    for (Class* interface : interfaces) taken |= uint64_t{1} << (interface->interfaceHash & (size - 1));
    if (static_cast<size_t>(std::popcount(taken)) == interfaces.size()) return size;
  }
  return smallest;
}

// JVMS 5.4.6.
Method* selectInterfaceMethod(Class& type, Method& declared, const Low<Method>* inheritedTable) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->superclass) {
    Method* found = holder->declaredMethod(declared.name, declared.descriptor);
    if (found != nullptr && isVirtual(*found))
      return found->access.isPublic() ? found : &unselectableCopyOf(declared, type.loader->arena);
    if (inheritedTable != nullptr) return inheritedTable[declared.tableIndex];
  }
  std::vector<Method*> candidates = maximallySpecificMethods(type, declared.name, declared.descriptor);
  bool conflict = haveConflictingBodies(candidates);
  return conflict ? &unselectableCopyOf(declared, type.loader->arena) : candidates[0];
}

void buildInterfaceTable(Class& type) {
  Arena& arena = type.loader->arena;
  std::vector<Class*> interfaces = allInterfacesOf(type);
  std::span<InterfaceEntry> table = arena.makeArray<InterfaceEntry>(interfaceTableSize(interfaces));
  type.interfaceTable = table.data();
  type.interfaceMask = table.size() - 1;
  bool addsInterfaces = false;
  for (Class* interface : interfaces) {
    uint32_t index = interface->interfaceHash;
    while (table[index & type.interfaceMask].interface != nullptr) ++index;
    table[index & type.interfaceMask].interface = interface;
    addsInterfaces |= type.superclass->findInterface(*interface) == nullptr;
  }
  if (type.access.isAbstract()) return;
  for (InterfaceEntry& slot : table) {
    if (slot.interface == nullptr) continue;
    slot.methods = arena.makeArray<Low<Method>>(slot.interface->interfaceMethodCount).data();
    const Low<Method>* inherited =
        addsInterfaces ? nullptr : type.superclass->findInterface(*slot.interface)->methods.get();
    for (Method& declared : slot.interface->methods) {
      if (declared.tableIndex == Method::kNoTableIndex) continue;
      slot.methods.get()[declared.tableIndex] = selectInterfaceMethod(type, declared, inherited);
    }
  }
}

// An empty finalize() needs no finaliser, and switches off an inherited one.
bool needsFinalizer(const Class& type) {
  for (const Method& method : type.methods) {
    if (!method.name->is("finalize") || !method.descriptor->is("()V") || !isVirtual(method)) continue;
    return method.codeLength != 1 || Bytecode(method.code(), 0).rawOp() != Op::Return;
  }
  return type.superclass != nullptr && type.superclass->hasFinalizer;
}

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

Method& unselectableCopyOf(const Method& declared, Arena& arena) {
  Method& copy = *arena.make<Method>();
  copy.compiledEntry = reinterpret_cast<const void*>(port::kCodeCacheRange.start);
  copy.entry = MethodEntry::Unselectable;
  copy.argumentSlots = declared.argumentSlots;
  copy.returnType = declared.returnType;
  copy.tableIndex = declared.tableIndex;
  copy.holder = declared.holder;
  copy.name = declared.holder->loader->symbols.intern(declared.name->text());
  copy.descriptor = declared.holder->loader->symbols.intern(declared.descriptor->text());
  copy.access.bits = AccessFlags::kPublic | AccessFlags::kAbstract;
  return copy;
}

bool canOverride(const Class& holder, const Method& inherited) {
  return !inherited.access.isPackagePrivate() ? !inherited.access.isPrivate()
                                              : inherited.holder->package == holder.package;
}

std::vector<Method*> maximallySpecificMethods(const Class& type, const SymbolRef& name, const SymbolRef& descriptor) {
  std::vector<Method*> found;
  for (const InterfaceEntry& slot : type.interfaceSlots()) {
    Method* method = slot.interface == nullptr ? nullptr : slot.interface->declaredMethod(name, descriptor);
    if (method == nullptr || !isVirtual(*method)) continue;
    auto isMoreSpecific = [](Method* a, Method* b) { return a->holder->findInterface(*b->holder) != nullptr; };
    if (std::any_of(found.begin(), found.end(), [&](Method* other) { return isMoreSpecific(other, method); })) continue;
    std::erase_if(found, [&](Method* other) { return isMoreSpecific(method, other); });
    found.insert(method->access.isAbstract() ? found.end() : found.begin(), method);
  }
  return found;
}

Class& layOutClass(Class& prototype) {
  prototype.primitiveType = Type::Reference;
  prototype.depth = prototype.superclass == nullptr ? 0 : prototype.superclass->depth + 1;
  Class& type = moveIntoArena(prototype, buildVtable(prototype));
  for (Field& field : type.fields) field.holder = &type;
  for (Method& method : type.methods) method.holder = &type;
  if (type.isInterface()) type.interfaceHash = __atomic_fetch_add(&nextInterfaceHash, 1, __ATOMIC_RELAXED);
  layOutFields(type);
  fillDisplay(type, type.superclass, !type.isInterface());
  buildInterfaceTable(type);
  type.hasFinalizer = needsFinalizer(type);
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
