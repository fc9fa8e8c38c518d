#include "gc/scenario/shadow_heap.h"

#include <fmt/core.h>

#include "gc/object_model.h"
#include "hooks/gc_events.h"
#include "port/thread.h"

namespace gc {

ShadowHeap::ShadowHeap()
    : subscriptions_{hooks::Hooks::on<hooks::ConcurrentKickoff>([this](const auto&) { ++concurrentStarts_; }),
                     hooks::Hooks::on<hooks::ConcurrentEnded>([this](const auto&) { ++concurrentEnds_; })},
      nodes_(1) {
  client_.weakRoots.push_back(nullptr);
}

ShadowHeap::~ShadowHeap() {
  if (heap_) heap_->detach(mutator_);
}

Problem ShadowHeap::start(const Settings& settings) {
  OrProblem<std::unique_ptr<Heap>> created = createHeap(settings, client_);
  if (created.failed()) return created.problem();
  heap_ = std::move(*created);
  heap_->attach(mutator_);
  return {};
}

ShadowHeap::Id ShadowHeap::allocate(size_t slots, bool tenured) {
  Object* object = client_.newObject(*heap_, mutator_, slots, tenured);
  checkIfCollected();
  if (object == nullptr) return kNone;
  client_.weakRoots.push_back(object);
  nodes_.push_back({static_cast<uint32_t>(slots), 0, {}});
  return nodes_.size() - 1;
}

void ShadowHeap::collect(CollectionReason reason) {
  heap_->collect(mutator_, reason);
  checkIfCollected();
}

// A policy either collects at once, or asks its thread to. A collection that is under way began too early to count.
void ShadowHeap::collectConcurrently() {
  const uint64_t earlier = concurrentStarts_;
  const uint64_t globals = heap_->statistics().globals.count;
  collect(CollectionReason::Background);
  if (heap_->statistics().globals.count != globals || client_.threadsStarted() == 0) return;
  while (concurrentEnds_ <= earlier) {
    client_.poll(mutator_);
    checkIfCollected();
    port::yieldProcessor();
  }
}

void ShadowHeap::link(Id from, size_t slot, Id to) {
  std::vector<Id>& edges = nodes_[from].edges;
  if (slot >= edges.size()) edges.resize(slot + 1);
  edges[slot] = to;
  StandaloneClient::store(objectOf(from), slot, objectOf(to));
}

void ShadowHeap::addRoot(Id id) {
  roots_.push_back(id);
  client_.roots.push_back(objectOf(id));
}

bool ShadowHeap::removeRoot(Id id) {
  const auto found = std::find(roots_.rbegin(), roots_.rend(), id);
  if (found == roots_.rend()) return false;
  const ptrdiff_t index = roots_.rend() - found - 1;
  roots_.erase(roots_.begin() + index);
  client_.roots.erase(client_.roots.begin() + index);
  return true;
}

void ShadowHeap::hash(Id id) {
  if (nodes_[id].hash == 0) nodes_[id].hash = identityHash(objectOf(id));
}

void ShadowHeap::checkIfCollected() {
  // The collector's own thread may have made a pause, and a pause that holds no cycle may move objects too.
  if (std::exchange(stopsChecked_, client_.stops()) == client_.stops() || fault_) return;

  for (size_t i = 0; i < roots_.size() && !fault_; ++i) {
    faultyObject_ = roots_[i];
    if (client_.roots[i] != objectOf(roots_[i])) fault_ = "is a root, but the root no longer refers to it";
  }
  const std::vector<bool> isReachable = reachable();
  for (Id id = 1; id < nodes_.size() && !fault_; ++id) {
    faultyObject_ = id;
    if (isReachable[id]) fault_ = differenceAt(id);
  }
}

std::vector<bool> ShadowHeap::reachable() const {
  std::vector<bool> seen(nodes_.size());
  for (std::vector<Id> waiting = roots_; !waiting.empty();) {
    const Id id = waiting.back();
    waiting.pop_back();
    if (id == kNone || seen[id]) continue;
    seen[id] = true;
    waiting.insert(waiting.end(), nodes_[id].edges.begin(), nodes_[id].edges.end());
  }
  return seen;
}

Problem ShadowHeap::differenceAt(Id id) const {
  const Node& node = nodes_[id];
  Object* object = objectOf(id);
  if (object == nullptr) return "is reachable, but was collected";
  const size_t slots = isArray(object->shape()) ? static_cast<Array*>(object)->length : object->shape().referenceCount;
  if (slots != node.slots) return fmt::format("has {} slots in place of {}", slots, node.slots);
  if (node.hash != 0 && identityHash(object) != node.hash) return "has another identity hash than before";
  for (size_t slot = 0; slot < slots; ++slot) {
    const Object* actual = StandaloneClient::slotOf(object, slot).get();
    const Object* expected = objectOf(targetOf(id, slot));
    if (actual != expected)
      return fmt::format("holds {:#x} in slot {} in place of {:#x}", addressOf(actual), slot, addressOf(expected));
  }
  return {};
}

}  // namespace gc
