// Merges the accesses to neighbouring elements of an array that together move one wider value.
//
//   guard i below n;      store a[i] v                  guard i below n
//   guard i + 1 below n;  store a[i + 1] v >> 8    =>   guard i + 1 below n
//                                                       store two bytes at a[i] v
//
// Loads that are shifted and joined become one load likewise, and either order of bytes will do. First the bounds
// checks of neighbours are replaced by those of the two ends, made where the first check was (range-check smearing). If
// one fails, the interpreter goes on from there, and so makes the stores that precede the exception. Then nothing
// between the accesses can see the array, and the wide access takes the place of the last.
#include "jit/ir/vectors.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jit {
namespace {

constexpr int kWidestBytes = 8;
constexpr int64_t kFurthestNeighbour = 16;
constexpr int kFurthestNode = 96;  // keeps a long block from taking quadratic time

// An index as base + constant. The base of a constant is null.
struct Index {
  Node* base;
  int64_t constant;

  static Index of(Node* value) {
    value = value->root();
    if (value->isConst()) return {nullptr, value->bits()};
    if (!value->is(Op::Add) || !value->in(1)->isConst()) return {value, 0};
    const Index inner = of(value->in(0));
    return {inner.base, inner.constant + value->in(1)->bits()};
  }
};

bool isBoundsCheck(const Node* node) {
  if (!node->is(Op::Guard) || node->type != Type::I32 || node->cond() != Cond::Below ||
      node->speculation().reason != Reason::Check)
    return false;
  const Node* length = node->in(1)->root();
  return length->isConst() ? length->bits() >= 0
                           : length->isLoadOf(Alias::Immutable) && length->place().offset == kLengthOffset;
}

// If a check that was added fails, the first check is compiled as a branch from then on, and so takes no others.
void smearChecksAfter(Graph& graph, Node* first) {
  const Index own = Index::of(first->in(0));
  int64_t low = own.constant;
  int64_t high = own.constant;
  int distance = 0;
  for (Node* node = first->next; node != nullptr && !node->is(Op::Call) && ++distance < kFurthestNode;
       node = node->next) {
    if (!isBoundsCheck(node) || node->in(1)->root() != first->in(1)->root()) continue;
    const Index other = Index::of(node->in(0));
    if (other.base != own.base || std::abs(other.constant - own.constant) > kFurthestNeighbour) continue;
    low = std::min(low, other.constant);
    high = std::max(high, other.constant);
    Graph::turnIntoPi(node);
  }
  const Inserter make(graph, first);
  auto check = [&](int64_t constant) {
    return make(Op::Add, first->in(0), graph.i32(static_cast<int32_t>(constant - own.constant)));
  };
  for (const int64_t end : {low, high}) {
    if (end != own.constant) make.require({Cond::Below, check(end), first->in(1)}, first->state, Reason::Check);
  }
}

bool isMergeable(const Node* node) {
  return node->isLoadOrStore() && node->memory().isPlain() && node->indexesElements() &&
         node->place().alias == elementAlias(node->place().access == Access::U8 ? Access::I8 : node->place().access) &&
         typeOf(node->place().access) == Type::I32;
}

// An access, and the bits of the wide value that it moves.
struct Piece {
  Node* access;
  int shift;
  [[nodiscard]] int64_t position() const { return Index::of(access->index()).constant; }
};

bool areNeighbours(const Node* a, const Node* b) {
  return a->place() == b->place() && a->base()->root() == b->base()->root() &&
         Index::of(a->index()).base == Index::of(b->index()).base;
}

// Sorts the pieces by address. Says whether their bytes are swapped; or nothing if they do not make up one value.
std::optional<bool> findOrder(std::vector<Piece>& pieces) {
  std::ranges::sort(pieces, {}, &Piece::position);
  const int bits = bitsOf(pieces[0].access->place().access);
  const bool isSwapped = pieces[0].shift > pieces.back().shift;
  for (int i = 0; i < std::ssize(pieces); ++i) {
    if (pieces[i].position() != pieces[0].position() + i ||
        pieces[i].shift != pieces[0].shift + (isSwapped ? -i : i) * bits)
      return std::nullopt;
  }
  return isSwapped && bits != bitsOf(Access::I8) ? std::nullopt : std::optional(isSwapped);
}

// A value, of which only the low bytes count, with those in reverse order.
Node* swapBytes(const Inserter& make, Graph& graph, Node* value, int bytes) {
  Node* swapped = make(Op::ByteSwap, value->type, {value});
  return bytes == sizeOf(Access::I16) ? make(Op::Shr, swapped, graph.i32(bitsOf(Access::I16))) : swapped;
}

Node* castTo(const Inserter& make, Type type, Node* value) {
  return value->type == type ? value : make(Op::Convert, type, {value});
}

// The value whose bits from `shift` on a store writes.
Node* sourceOf(const Node* store, int& shift) {
  const int bits = bitsOf(store->place().access);
  Node* value = store->lastInput()->root();
  for (shift = 0;; value = value->in(0)->root()) {
    const int kept = shift + bits;
    if ((value->is(Op::Sar) || value->is(Op::Shr)) && value->in(1)->isConst() &&
        kept + value->in(1)->bits() <= (value->type == Type::I64 ? 64 : 32)) {
      shift += static_cast<int>(value->in(1)->bits());
    } else if (!(value->is(Op::Extend) && kept <= bitsOf(value->extension().from)) &&
               !(value->is(Op::Convert) && isInteger(value->in(0)->type) && kept <= bitsOf(Access::I32)) &&
               !(value->is(Op::And) && value->in(1)->isConst() &&
                 (~value->in(1)->bits() >> shift & lowBits(bits)) == 0)) {
      return value;
    }
  }
}

// The stores are in the order of the program.
bool mergeStores(Graph& graph, std::span<Node* const> stores) {
  const int bits = bitsOf(stores[0]->place().access);
  const int bytes = static_cast<int>(stores.size()) * sizeOf(stores[0]->place().access);
  int64_t lowest = INT64_MAX;
  for (const Node* store : stores) lowest = std::min(lowest, Index::of(store->index()).constant);
  std::vector<Piece> pieces;
  Node* whole = nullptr;
  uint64_t constant = 0;
  for (Node* store : stores) {
    Piece& piece = pieces.emplace_back(Piece{store});
    Node* source = sourceOf(store, piece.shift);
    if (source->isConst() && piece.position() - lowest < std::ssize(stores)) {
      const auto stored = static_cast<uint64_t>(source->bits() >> piece.shift & lowBits(bits));
      piece.shift = static_cast<int>(piece.position() - lowest) * bits;
      constant |= stored << piece.shift;
      source = graph.i64(0);
    }
    if (std::exchange(whole, source) != source && store != stores[0]) return false;
  }
  const std::optional<bool> isSwapped = findOrder(pieces);
  if (!isSwapped) return false;
  Node* last = stores.back();
  const Inserter make(graph, last);
  if (whole->isConst()) whole = graph.i64(static_cast<int64_t>(constant));
  const Access wide = integerLaneOfSize(bytes);
  Node* value =
      castTo(make, typeOf(wide), make(Op::Shr, whole, graph.i32(std::min(pieces[0].shift, pieces.back().shift))));
  last->inputs[1] = pieces[0].access->index();
  last->inputs[2] = *isSwapped ? swapBytes(make, graph, value, bytes) : value;
  last->place().access = wide;
  for (Node* store : stores.first(stores.size() - 1)) Graph::remove(store);
  return true;
}

// Returns the node at which to go on.
Node* mergeStoresFrom(Graph& graph, Node* first) {
  const size_t most = kWidestBytes / sizeOf(first->place().access);
  std::vector<Node*> stores{first};
  int distance = 0;
  for (Node* node = first->next; node != nullptr && stores.size() < most && ++distance < kFurthestNode;
       node = node->next) {
    if (node->is(Op::Store) && isMergeable(node) && areNeighbours(first, node)) {
      stores.push_back(node);
    } else if (node->isLoadOrStore()
                   ? node->memory().isRaw() || node->memory().isOrdered() || node->place().alias == first->place().alias
                   : !node->hasEffect(kPure) && !node->is(Op::Pi)) {
      break;
    }
  }
  Node* previous = first->previous;
  for (size_t count = std::bit_floor(stores.size()); count >= 2; count /= 2) {
    if (mergeStores(graph, std::span(stores).first(count)))
      return previous != nullptr ? previous->next : first->block->first;
  }
  return first->next;
}

// Lists the loads that a tree of ors or sums joins. Each has no sign, unless that is shifted out or is the result's.
bool listPieces(Node* value, int shift, const Node* root, std::vector<Piece>& pieces, std::vector<Node*>& withSign) {
  if (value->is(Op::Or) || value->is(Op::Add))
    return value->type == root->type && pieces.size() < kWidestBytes &&
           listPieces(value->in(0), shift, root, pieces, withSign) &&
           listPieces(value->in(1), shift, root, pieces, withSign);
  if (value->is(Op::Shl) && value->in(1)->isConst() && value->type == root->type)
    return listPieces(value->in(0), shift + static_cast<int>(value->in(1)->bits()), root, pieces, withSign);
  int64_t kept = -1;
  for (; (value->is(Op::And) && value->in(1)->isConst()) || (value->is(Op::Convert) && value->type == Type::I64);
       value = value->in(0)) {
    if (value->is(Op::And)) kept &= value->in(1)->bits();
  }
  if (!value->is(Op::Load) || !isMergeable(value) || value->block != root->block) return false;
  if (kept == -1 && !isUnsigned(value->place().access)) withSign.push_back(value);
  pieces.push_back({value, shift});
  return kept == -1 || kept == lowBits(bitsOf(value->place().access));
}

void mergeLoads(Graph& graph, Node* root) {
  std::vector<Piece> pieces;
  std::vector<Node*> withSign;
  if (!listPieces(root, 0, root, pieces, withSign) || !std::has_single_bit(pieces.size())) return;
  const Node* first = pieces[0].access;
  const int bytes = static_cast<int>(pieces.size()) * sizeOf(first->place().access);
  if (bytes > (root->type == Type::I64 ? kWidestBytes : sizeOf(Access::I32)) ||
      !std::ranges::all_of(pieces, [=](const Piece& each) { return areNeighbours(first, each.access); }))
    return;
  const std::optional<bool> isSwapped = findOrder(pieces);
  if (!isSwapped || (*isSwapped ? pieces.back() : pieces[0]).shift != 0) return;
  if (withSign.size() > 1 || (withSign.size() == 1 && withSign[0] != (*isSwapped ? pieces[0] : pieces.back()).access))
    return;
  size_t found = 0;
  int distance = 0;
  for (const Node* node = root->previous; found < pieces.size(); node = node->previous) {
    const bool writes = !node->isDroppable() && !node->is(Op::Guard) &&
                        !(node->is(Op::Store) && node->memory().isField() && !node->clobbersMemory());
    if (writes || ++distance > kFurthestNode) return;
    found += std::ranges::count(pieces, node, &Piece::access);
  }
  const Inserter make(graph, root);
  const Access wide = integerLaneOfSize(bytes);
  Node* value = graph.clone(pieces[0].access);
  value->type = typeOf(wide);
  value->place().access = wide;
  root->block->insertBefore(root, value);
  if (*isSwapped) value = swapBytes(make, graph, value, bytes);
  if (wide == Access::I16 || (wide == Access::I32 && root->type == Type::I64 && withSign.empty())) {
    const Access from = wide == Access::I32 ? Access::U32 : (withSign.empty() ? Access::U16 : Access::I16);
    value = graph.insertBefore(root, Op::Extend, typeOf(from), {value});
    value->extension().from = from;
  }
  Graph::replaceUnchecked(root, castTo(make, root->type, value));
}

}  // namespace

void mergeAccesses(Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node = block->first; node != nullptr; node = node->next) {
      if (isBoundsCheck(node)) smearChecksAfter(graph, node);
    }
    // Last to first, so that a whole tree is tried before its parts.
    for (Node* node = block->last; node != nullptr;) {
      Node* previous = node->previous;
      if ((node->is(Op::Or) || node->is(Op::Add)) && isInteger(node->type)) mergeLoads(graph, node);
      node = previous;
    }
    for (Node* node = block->first; node != nullptr;)
      node = node->is(Op::Store) && isMergeable(node) ? mergeStoresFrom(graph, node) : node->next;
  }
}

}  // namespace jit
