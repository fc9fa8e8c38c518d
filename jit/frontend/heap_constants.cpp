// What the builder reads from the heap and from metadata while it compiles: constant objects, fields and elements that
// can no longer change, and declared types.
#include <algorithm>

#include "jit/frontend/builder.h"
#include "jit/ir/barriers.h"
#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/known/special_members.h"
#include "vm/model/loader.h"
#include "vm/runtime/mirrors.h"

namespace jit {
namespace {

// Changing the target of a mutable CallSite invalidates the code that folded it. After this many recompilations, the
// method loads such targets instead.
constexpr uint32_t kMostCallSiteRecompilations = 6;

// The wrappers whose valueOf the compiler understands, each with the array of boxes that valueOf shares.
struct BoxCache {
  vm::UntypedKnownField value;
  vm::KnownField<vm::Ref<vm::Array>> boxes;
};
constexpr BoxCache kBoxCaches[] = {{vm::known::Integer::value, vm::known::IntegerCache::cache},
                                   {vm::known::Long::value, vm::known::LongCache::cache},
                                   {vm::known::Short::value, vm::known::ShortCache::cache},
                                   {vm::known::Character::value, vm::known::CharacterCache::cache}};

// The key names the field and not its offset. Behind a cast that must fail, the code may load a field of an unrelated
// class, of another type, at the same offset.
uint64_t storeKey(const Node* object, const vm::Field& field) {
  return uint64_t{object->id} << 32 | vm::lowAddress(&field);
}

}  // namespace

bool isConstantField(const vm::Field& field) {
  return field.access.isFinal() && !vm::isSettableFinal(field) &&
         (field.isTrustedFinal() || vm::hasConstantFinals(*field.holder));
}

void Compilation::startOver() {
  graph.clear();
  constants.resize(1);
  hierarchyAssumptions.clear();
  callSiteAssumptions.clear();
  loaders.clear();
  bodies.clear();
  inlinedBytecodes = 0;
  profiledWeight = unprobedWeight = 0;
}

void Compilation::dependOn(const vm::Class& type) {
  vm::Loader* loader = type.loader;
  if (!loader->isPermanent && std::find(loaders.begin(), loaders.end(), loader) == loaders.end())
    loaders.push_back(loader);
}

void Compilation::dependOnBody(const vm::Method& body) {
  if (std::find(bodies.begin(), bodies.end(), &body) != bodies.end()) return;
  bodies.push_back(&body);
  dependOn(*body.holder);
  dependOn(body.version());
}

Node* Builder::classConstant(vm::Class& type) {
  compilation.dependOn(type);
  return graph.classConstant(type);
}

Node* Builder::constant(vm::Ref<vm::Object> object) {
  std::vector<vm::Object*>& table = compilation.constants;
  const size_t index = std::find(table.begin(), table.end(), object.get()) - table.begin();
  Node* node = graph.constant(Type::Ref, static_cast<int64_t>(index));
  if (index < table.size()) return node;
  table.push_back(object.get());
  node->stamp = {&object->type(), true, true};
  compilation.dependOn(object->type());
  if (&object->type() == vm::coreClasses.classClass) compilation.dependOn(vm::classOf(object));
  return node;
}

vm::Ref<vm::Object> Builder::objectOf(Node* value) const {
  const Node* root = value->root();
  return vm::Ref<vm::Object>(root->isConst() && root->type == Type::Ref ? compilation.constants[root->bits()]
                                                                        : nullptr);
}

Node* Builder::read(vm::Ref<vm::Object> holder, size_t offset, Access access) {
  switch (access) {
    case Access::Ref:
      return constant(holder->peekReference(offset));
    case Access::I8:
      return graph.i32(holder->at<int8_t>(offset));
    case Access::I16:
      return graph.i32(holder->at<int16_t>(offset));
    case Access::U16:
      return graph.i32(holder->at<uint16_t>(offset));
    default:
      return graph.constant(typeOf(access),
                            sizeShiftOf(access) == 3 ? holder->at<int64_t>(offset) : holder->at<int32_t>(offset));
  }
}

void Builder::noteFinalStore(Node* holder, const vm::Field& field, Node* value) {
  if (isOptimizing() && holder->root()->is(Op::New)) finalStores_[storeKey(holder->root(), field)] = {value, block};
}

Node* Builder::box(vm::Class& wrapper, Node* value, FrameState* state) {
  if (mustSeeEveryAccess(graph)) return nullptr;  // valueOf reads its cache
  const auto* known =
      std::ranges::find_if(kBoxCaches, [&](const BoxCache& each) { return each.value.holder().is(wrapper); });
  const vm::Class* holder = known != std::end(kBoxCaches) ? known->boxes.holder().ifLoaded() : nullptr;
  if (holder == nullptr || !holder->isInitialized()) return nullptr;
  const vm::Field& valueField = known->value.resolve();
  if (valueField.offset != kBoxValueOffset) return nullptr;
  const vm::Ref<vm::Array> cache = holder->mirror()->peekReference(known->boxes.offset()).as<vm::Array>();
  auto cached = [&](int64_t index) {
    return cache->peekReference(gc::Array::kElementsOffset + index * sizeof(gc::CompressedRef));
  };
  const Access access = accessOf(valueField.type);
  Node* least = read(cached(0), kBoxValueOffset, access);
  value = narrow(valueField.type, value);
  if (value->isConst() && value->bits() >= least->bits() && value->bits() < least->bits() + cache->length)
    return constant(cached(value->bits() - least->bits()));
  Node* node = emit(Op::Box, Type::Ref, {value, constant(cache), least, graph.i32(cache->length)});
  node->elements().access = access;
  node->state = state;
  node->stamp = {&wrapper, true, true};
  return node;
}

Node* Builder::foldField(const vm::Field& field, Node* holder) {
  Node* value = knownValueOf(field, holder);
  return value != nullptr ? keepLoadBarrier(fieldOf(holder, field), value) : nullptr;
}

Node* Builder::knownValueOf(const vm::Field& field, Node* holder) {
  if (holder->root()->is(Op::New) && field.access.isFinal()) {
    const auto found = finalStores_.find(storeKey(holder->root(), field));
    return found != finalStores_.end() && found->second.block->dominates(block) ? found->second.value : nullptr;
  }
  const vm::Ref<vm::Object> object = objectOf(holder);
  if (!object) return nullptr;
  const bool isStatic = field.access.isStatic();
  if (isStatic ? !field.holder->isInitialized() : !object->type().isSubtypeOf(*field.holder)) return nullptr;
  if (isOptimizing() && vm::known::CallSite::target.is(field)) {
    const bool isConstant = vm::known::ConstantCallSite::klass.is(object->type());
    if (!isConstant && MethodProfile::of(compilation.method).recompilations > kMostCallSiteRecompilations)
      return nullptr;
    Node* target = read(object, field.offset, Access::Ref);
    compilation.callSiteAssumptions.push_back(
        {static_cast<uint32_t>(holder->root()->bits()), static_cast<uint32_t>(target->bits())});
    return target;
  }
  const bool isFixed = isConstantField(field);
  if (!isFixed && !field.isStable) return nullptr;
  Node* value = read(object, field.offset, accessOf(field.type));
  // A @Stable field is constant only once it has left its default value.
  if (value->isConst(0)) return isFixed && !field.isStable ? value : nullptr;
  if (field.isStable && field.type == vm::Type::Reference)
    stableDimensions_[value] = field.descriptor->text().find_first_not_of('[');
  return value;
}

Node* Builder::foldElement(Node* array, Node* index, Access access) {
  const vm::Ref<vm::Object> object = objectOf(array);
  const Node* position = index->root();
  if (!object || !position->isConst()) return nullptr;
  const size_t dimensions = stableDimensions_[array->root()];
  if (dimensions == 0) return nullptr;
  if (position->bits() < 0 || position->bits() >= object.as<vm::Array>()->length ||
      accessOf(object->type().elementType()) != access)
    return nullptr;
  Node* value = read(object, gc::Array::kElementsOffset + (position->bits() << sizeShiftOf(access)), access);
  if (value->isConst(0)) return nullptr;
  if (access == Access::Ref && dimensions > 1) stableDimensions_[value] = dimensions - 1;
  return keepLoadBarrier(elementOf(array, index, access), value);
}

// The bytecode verifier lets any object pass for an interface (JVMS 4.10.1.2), so an interface type proves nothing.
Stamp Builder::declaredStamp(vm::Class* type) {
  if (type == nullptr || type->isInterface() || type->isPrimitive()) return {};
  if (type->innermostElement().isInterface()) return {vm::coreClasses.objectArray};
  compilation.dependOn(*type);
  return {type, hasNoSubtypes(*type)};
}

Stamp Builder::declaredStamp(const vm::Class& user, std::string_view descriptor) {
  if (vm::typeOf(descriptor) != vm::Type::Reference || vm::rowOf(vm::ClassId::Object).hasDescriptor(descriptor))
    return {};
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  vm::Class* type = nullptr;
  // Looking a class up by name takes longer than it is worth to the quick tier.
  if (element[0] == 'L' && !isOptimizing()) return {dimensions > 0 ? vm::coreClasses.objectArray : nullptr};
  if (element[0] != 'L') {
    type = &vm::primitiveClass(vm::typeOf(element));
  } else if (const vm::KeptSymbol name = vm::findSymbol(vm::classNameOf(element)); name != nullptr) {
    type = vm::findLoadedClass(name->text().starts_with("java/") ? vm::bootLoader() : *user.loader->host, name);
  }
  for (size_t i = 0; i < dimensions && type != nullptr; ++i) type = type->arrayType;
  if (type == nullptr && dimensions > 0) return {vm::coreClasses.objectArray};
  return declaredStamp(type);
}

}  // namespace jit
