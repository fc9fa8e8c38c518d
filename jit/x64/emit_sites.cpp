// Tells the recorder where the values of a node's frame state are.
#include "jit/x64/emitter.h"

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

vm::ValueLocation Emitter::describe(Node* value, uint32_t position) {
  using Kind = vm::ValueLocation::Kind;
  if (value == nullptr) return {};
  const vm::ValueType type = valueTypeOf(value->type);
  if (value->is(Op::Virtual)) {
    const List<ObjectState>& known = node_->state->objects;
    ObjectState* object =
        std::find_if(known.begin(), known.end(), [&](const ObjectState& each) { return each.object == value; });
    VM_CHECK(object != known.end());
    if (object->materialized != nullptr) return describe(Node::resolve(object->materialized), position);
    return {Kind::Eliminated, type, indexAdding<const ObjectState*>(objects_, object)};
  }
  if (value->isConst()) {
    return {Kind::Constant, type,
            value->type == Type::Ref ? indexAdding<uint32_t>(code_.constants, value->value) : value->value};
  }
  const Location location = allocation_.locationAt(value, position);
  return {location.isRegister() ? Kind::Register : Kind::Stack, type, location.index};
}

void Emitter::recordScopes(const FrameState* state, uint8_t flags, uint32_t position) {
  if (state->caller != nullptr) recordScopes(state->caller, 0, position);
  if (state->resume == Resume::Reexecute) flags |= vm::Scope::kReexecute;
  values_.clear();
  for (size_t i = 0; i < state->size(); ++i) values_.push_back(describe(state->at(i), position));
  const Recorder::Values all(values_);
  recorder_.addScope(state->method, state->bci, flags, all.first(state->localCount),
                     all.subspan(state->localCount, state->stackCount), all.last(state->monitorCount));
}

void Emitter::recordSite(vm::SiteKind kind, Reason reason, uint32_t skew) {
  const Node* node = node_;
  const uint32_t position = node->position + kAfter;
  uint8_t flags = node->state->objects.empty() ? 0 : vm::Scope::kHasEliminatedObjects;
  if (node->is(Op::Deopt) && node->inputCount != 0) flags |= vm::Scope::kRethrow;
  if (node->is(Op::Call)) {
    if (node->type == Type::Ref) flags |= vm::Scope::kReturnsReference;
    if (isFloat(node->type)) flags |= vm::Scope::kReturnsFloat;
    if (node->callKind == CallKind::Indirect) flags |= vm::Scope::kMethodHandleCall;
  }
  recorder_.beginSite(offset() + skew, kind, static_cast<uint8_t>(reason));
  objects_.clear();
  recordScopes(node->state, flags, position);

  std::vector<vm::EliminatedObject> objects;
  for (size_t i = 0; i < objects_.size(); ++i) {  // NOLINT(modernize-loop-convert): fields name further objects
    const ObjectState* object = objects_[i];
    objects.push_back({object->object->stamp.klass.address, static_cast<int32_t>(object->object->value), {}});
    for (ObjectState::Field& field : object->fields) {
      objects.back().fields.push_back({field.offset, static_cast<uint8_t>(sizeShiftOf(field.access)),
                                       describe(Node::resolve(field.value), position)});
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

vm::Chunk Emitter::recordOrigin(Origin* origin) {
  if (origin == nullptr) return 0;
  if (origin->recordedAs == 0)
    origin->recordedAs = recorder_.writePosition(origin->method, origin->bci, recordOrigin(origin->caller));
  return origin->recordedAs;
}

void Emitter::beginPosition(Origin* origin) {
  if (origin == nullptr || origin == origin_) return;
  endPosition();
  origin_ = origin;
}

void Emitter::endPosition() {
  if (origin_ != nullptr && offset() > recorder_.lastOffset()) recorder_.addPosition(offset(), recordOrigin(origin_));
}

void Emitter::callSlowPath(SlowPath path, vm::SiteKind kind) {
  callFixed(stubs()[path]);
  recordSite(kind, kind == vm::SiteKind::Deopt ? node_->reason : Reason::Uncounted);
}

}  // namespace jit
