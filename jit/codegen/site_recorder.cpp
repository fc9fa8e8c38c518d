#include "jit/codegen/site_recorder.h"

#include "vm/model/class.h"

namespace jit {
namespace {

vm::ValueType valueTypeOf(Type type) {
  switch (type) {
    case Type::I64:
      return vm::ValueType::Long;
    case Type::F32:
      return vm::ValueType::Float;
    case Type::F64:
      return vm::ValueType::Double;
    case Type::Ref:
      return vm::ValueType::Reference;
    default:
      return vm::ValueType::Int;
  }
}

template <typename T>
int64_t indexAdding(std::vector<T>& list, T item) {
  const auto index = std::find(list.begin(), list.end(), item) - list.begin();
  if (static_cast<size_t>(index) == list.size()) list.push_back(item);
  return index;
}

}  // namespace

vm::ValueLocation SiteRecorder::describe(Node* value) {
  using Kind = vm::ValueLocation::Kind;
  if (value == nullptr) return {};
  const vm::ValueType type = valueTypeOf(value->type);
  if (value->is(Op::Virtual)) {
    const List<ObjectState>& known = node_->state->objects;
    ObjectState* object =
        std::find_if(known.begin(), known.end(), [&](const ObjectState& each) { return each.object == value; });
    VM_CHECK(object != known.end());
    if (object->materialized != nullptr) return describe(Node::resolve(object->materialized));
    return {Kind::Eliminated, type, indexAdding<const ObjectState*>(objects_, object)};
  }
  if (value->isConst()) {
    return {Kind::Constant, type,
            value->type == Type::Ref ? indexAdding<uint32_t>(code_.constants, value->bits()) : value->bits()};
  }
  const Location location = allocation_.locationAt(value, node_->position + kAfter);
  return {location.isRegister() ? Kind::Register : Kind::Stack, type, location.index};
}

void SiteRecorder::recordScopes(const FrameState* state, uint8_t flags) {
  if (state->caller != nullptr) recordScopes(state->caller, 0);
  if (state->resume == Resume::Reexecute) flags |= vm::Scope::kReexecute;
  values_.clear();
  for (size_t i = 0; i < state->size(); ++i) values_.push_back(describe(state->at(i)));
  const Recorder::Values all(values_);
  recorder_.addScope(state->method, state->bci, flags, all.first(state->localCount),
                     all.subspan(state->localCount, state->stackCount), all.last(state->monitorCount));
}

void SiteRecorder::recordSite(const Node* node, uint32_t offset, vm::SiteKind kind, Reason reason) {
  node_ = node;
  uint8_t flags = node->state->objects.empty() ? 0 : vm::Scope::kHasEliminatedObjects;
  if (node->is(Op::Deopt) && node->inputCount != 0) flags |= vm::Scope::kRethrow;
  if (node->is(Op::Call)) {
    if (node->type == Type::Ref) flags |= vm::Scope::kReturnsReference;
    if (isFloat(node->type)) flags |= vm::Scope::kReturnsFloat;
    if (node->callee().kind == CallKind::Indirect && node->callee().method->isLinker())
      flags |= vm::Scope::kMethodHandleCall;
  }
  recorder_.beginSite(offset, kind, static_cast<uint8_t>(reason));
  objects_.clear();
  recordScopes(node->state, flags);

  std::vector<vm::EliminatedObject> objects;
  for (size_t i = 0; i < objects_.size(); ++i) {  // NOLINT(modernize-loop-convert): fields name further objects
    const ObjectState* object = objects_[i];
    objects.push_back({object->object->stamp.klass.address, object->object->virtualObject().length, {}});
    for (ObjectState::Field& field : object->fields) {
      const uint8_t shift = sizeShiftOf(field.access);
      Node* value = Node::resolve(field.value);
      if (!isVector(value->type)) {
        objects.back().fields.push_back({field.offset, shift, describe(value)});
        continue;
      }
      // A vector is all the elements of its array. It is parked, so each lane is a value on the stack.
      const int32_t lanes = objects.back().length;
      for (int32_t lane = 0; lane < lanes; ++lane) {
        const int64_t at = allocation_.lifetimes[value->id]->slot + lane * bytesOf(value->type) / lanes;
        objects.back().fields.push_back({field.offset + (lane << shift),
                                         shift,
                                         {vm::ValueLocation::Kind::Stack, valueTypeOf(typeOf(field.access)), at}});
      }
    }
  }
  recorder_.setObjects(objects);

  roots_.clear();
  for (const Root& root : allocation_.stepOf(node).roots) {
    roots_.push_back({static_cast<uint32_t>(root.location.index), root.location.isRegister(), root.compressed});
  }
  recorder_.setRoots(roots_);
  recorder_.endSite();
}

vm::Chunk SiteRecorder::recordOrigin(Origin* origin) {
  if (origin == nullptr) return 0;
  if (origin->recordedAs == 0)
    origin->recordedAs = recorder_.writePosition(origin->method, origin->bci, recordOrigin(origin->caller));
  return origin->recordedAs;
}

void SiteRecorder::endPosition(uint32_t offset) {
  if (origin_ != nullptr && offset > recorder_.lastOffset()) recorder_.addPosition(offset, recordOrigin(origin_));
}

void SiteRecorder::finish(uint32_t offset) {
  endPosition(offset);
  code_.debugInfo = recorder_.finish();
  code_.statistics = recorder_.statistics();
}

}  // namespace jit
