// The arguments of the Vector API's intrinsics, and its objects. passes/vector_boxes.cpp removes the boxes.
#include "jit/frontend/vector_api.h"

#include "vm/classes/loading.h"
#include "vm/model/loader.h"
#include "vm/runtime/mirrors.h"

namespace jit {
namespace {

constexpr std::string_view kNested = "jdk/internal/vm/vector/VectorSupport$";

const vm::Class* superclassNamed(const vm::Class& type, std::string_view nested) {
  for (const vm::Class* each = &type; each != nullptr && each->loader->isBoot(); each = each->superclass) {
    const std::string_view name = each->name->text();
    if (name.starts_with(kNested) && name.substr(kNested.size()) == nested) return each;
  }
  return nullptr;
}

vm::Class& arrayClassOf(Access lane, bool isMask) {
  for (const vm::Type type :
       {vm::Type::Byte, vm::Type::Short, vm::Type::Int, vm::Type::Long, vm::Type::Float, vm::Type::Double}) {
    if (accessOf(type) == lane && !isMask) return vm::primitiveArrayClass(type);
  }
  return vm::primitiveArrayClass(vm::Type::Boolean);
}

}  // namespace

const vm::Field* vectorPayloadOf(const vm::Class& type) {
  const vm::Class* holder = superclassNamed(type, "VectorPayload");
  return holder != nullptr && holder->fields.size() == 1 ? &holder->fields[0] : nullptr;
}

VectorApi::VectorApi(Parser& parser, vm::Method& method, const Arguments& arguments)
    : parser_(parser),
      builder_(parser.builder_),
      graph_(parser.graph_),
      method_(method),
      code_(graph_, builder_.block) {
  auto argument = arguments.begin();
  for (const std::string_view type : vm::Parameters(method.descriptor->text())) {
    Node* value = *argument++;
    if (type == "Ljava/lang/Class;") {
      const vm::Ref<vm::Object> mirror = builder_.objectOf(value);
      vm::Class* named = mirror && &mirror->type() == vm::coreClasses.classClass ? &vm::classOf(mirror) : nullptr;
      if (named == nullptr && !value->isNull()) decline();
      named != nullptr && named->isPrimitive() ? lanes_.push_back(accessOf(named->primitiveType))
                                               : classes_.push_back(named);
    } else if (type != "Z") {
      (type == "I" ? ints_ : (type == "J" ? longs_ : objects_)).push_back(value);
      if (type.ends_with("$VectorMask;")) mask_ = value;
    }
  }
}

bool VectorApi::apply(Outcomes& outcomes) {
  if (!builder_.isOptimizing() || !method_.holder->loader->isBoot() || !method_.access.isStatic()) return false;
  Node* result = nullptr;
  if (method_.name->is("maybeRebox")) {
    result = objects_[0];  // without its fence, which only HotSpot needs
  } else {
    const Expansion* expansion = expansionOf(method_.name->text());
    if (expansion == nullptr || !code_.isSupported || lanes_.empty() || graph_.vectors.bytes == 0) return false;
    lane_ = lanes_[0];
    count_ = constantInt(expansion->countAt);
    if (!std::has_single_bit<unsigned>(count_) || count_ > kMostVectorBytes || isUnsigned(lane_)) return false;
    mainShape();
    const Node* before = builder_.block->last;
    if (code_.isSupported) result = (this->*expansion->expand)();
    if (!code_.isSupported) return dropNodesAfter(before), false;
  }
  outcomes.push_back({std::exchange(builder_.block, nullptr), result});
  return true;
}

// The nodes of an expansion that has declined need not make sense. Those that the builder remembers do, and stay.
void VectorApi::dropNodesAfter(const Node* before) {
  for (Node* node = builder_.block->last; node != before;) {
    Node* previous = node->previous;
    if (!node->is(Op::Guard) && !node->is(Op::Pi) && !node->is(Op::UnboxVector)) Graph::remove(node);
    node = previous;
  }
}

Node* VectorApi::decline() {
  code_.isSupported = false;
  return nullptr;
}

int VectorApi::constantInt(size_t index) {
  const Node* value = ints_[index]->root();
  if (!value->isConst()) decline();
  return value->isConst() ? static_cast<int>(value->bits()) : 0;
}

std::string_view VectorApi::operationName(int code) const {
  constexpr std::string_view kPrefix = "VECTOR_OP_";
  for (const vm::Field& field : method_.holder->fields) {
    if (field.name->text().starts_with(kPrefix) && method_.holder->mirror()->at<int32_t>(field.offset) == code)
      return field.name->text().substr(kPrefix.size());
  }
  return {};
}

// Until JDK 24, when shuffleIota went, a shuffle held bytes. Now its lanes are as wide as its vectors'.
VectorApi::Shape VectorApi::shapeOf(vm::Class* type, Access lane, int count) {
  Kind kind = Kind::Vector;
  if (type == nullptr || !type->isInitialized() || !hasNoSubtypes(*type) || vectorPayloadOf(*type) == nullptr) {
    decline();
  } else if (superclassNamed(*type, "VectorMask") != nullptr) {
    kind = Kind::Mask;
    lane = integerLaneLike(lane);
  } else if (superclassNamed(*type, "VectorShuffle") != nullptr) {
    kind = Kind::Shuffle;
    const bool holdsBytes = std::ranges::any_of(method_.holder->methods,
                                                [](const vm::Method& each) { return each.name->is("shuffleIota"); });
    lane = holdsBytes ? Access::I8 : integerLaneLike(lane);
  }
  return {type, kind, lane, count, code_.typeFor(lane, count)};
}

VectorApi::Shape VectorApi::shapeOf(Kind kind) {
  const auto found = std::ranges::find_if(classes_, [=](const vm::Class* each) {
    return each != nullptr && superclassNamed(*each, kind == Kind::Mask ? "VectorMask" : "VectorShuffle") != nullptr;
  });
  return shapeOf(found != classes_.end() ? *found : nullptr, lane_, count_);
}

Node* VectorApi::makeObjectNode(Op op, Type type, Node* input, const Shape& shape) {
  const bool isMask = shape.kind == Kind::Mask;
  Node* node = graph_.make(op, type, {input, builder_.classConstant(arrayClassOf(shape.lane, isMask))});
  node->vectorObject() = {{shape.lane}, isMask, static_cast<uint8_t>(vectorPayloadOf(*shape.type)->offset)};
  return builder_.add(node);
}

Node* VectorApi::readConstant(vm::Ref<vm::Object> object, const Shape& shape) {
  const vm::Ref<vm::Object> array = object->peekReference(vectorPayloadOf(*shape.type)->offset);
  return code_.constant(shape.vector, Access::I8, [&](int byte) {
    const bool isMask = shape.kind == Kind::Mask;
    const int8_t element = array->at<int8_t>(gc::Array::kElementsOffset + (isMask ? byte / sizeOf(shape.lane) : byte));
    return isMask ? -element : element;
  });
}

Node* VectorApi::unbox(Node* object, const Shape& shape) {
  object = builder_.refine(object);
  const Stamp wanted{shape.type, true, true};
  if (code_.isSupported && !object->proves(wanted) && (object->isConst() || parser_.hasFailed(Reason::Intrinsic)))
    decline();
  if (!code_.isSupported) return code_.splat(shape.vector, shape.lane, 0);
  if (const vm::Ref<vm::Object> known = builder_.objectOf(object); known && &known->type() == shape.type)
    return readConstant(known, shape);
  object = parser_.speculate({Cond::Ne, object, graph_.null()}, Reason::Intrinsic);
  object = parser_.speculate({Cond::HasClass, object, builder_.classConstant(*shape.type)}, Reason::Intrinsic);
  return makeObjectNode(Op::UnboxVector, shape.vector, object, shape);
}

Node* VectorApi::masked(Node* result, Node* otherwise) {
  Node* chosen = mask();
  return chosen != nullptr ? code_.blend(lane_, chosen, result, otherwise) : result;
}

// The checkpoint offers a frame state to the allocation, should the box need one.
Node* VectorApi::box(Node* vector, const Shape& shape) {
  if (!code_.isSupported) return nullptr;
  parser_.checkpoint(parser_.stateBefore());
  builder_.compilation.dependOn(*shape.type);
  Node* node = makeObjectNode(Op::BoxVector, Type::Ref, vector, shape);
  node->stamp = {shape.type, true, true};
  return node;
}

// A loop's phi has no stamp while the body is parsed, so calls on a vector that the loop carries would go by the
// profiles of the API's own methods, which all species share. It is assumed to keep the class with which it enters.
void Parser::assumeVectorClass(Node* phi) {
  const Stamp& stamp = phi->in(0)->stamp;
  if (builder_.isOptimizing() && phi->type == Type::Ref && stamp.exact && stamp.nonNull &&
      vectorPayloadOf(*stamp.klass) != nullptr && !hasFailed(Reason::Intrinsic))
    phi->stamp = stamp;
}

Node* Parser::checkAssumedClass(const Node* phi, Node* value, int headerBci) {
  if (value->proves(phi->stamp)) return value;
  FrameState* state = makeState(headerBci, Resume::Reexecute, stackDepth_);
  value = builder_.guard({Cond::Ne, value, graph_.null()}, Reason::Intrinsic, state);
  return builder_.guard({Cond::HasClass, value, builder_.classConstant(*phi->stamp.klass)}, Reason::Intrinsic, state);
}

}  // namespace jit
