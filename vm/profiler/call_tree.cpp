#include "vm/profiler/call_tree.h"

namespace vm::profiler {

// Two threads may race to add the same child. The duplicate is harmless, because the report merges nodes by name.
uint32_t CallTree::childOf(uint32_t parent, MethodKey method, uint32_t position, Work work) {
  std::atomic<uint32_t>& first = nodes_[parent].firstChild;
  for (uint32_t index = first; index != 0; index = nodes_[index].sibling) {
    const Node& child = nodes_[index];
    if (child.method == method && child.position == position && child.work == work) return index;
  }
  const uint32_t index = count_ < kMostNodes ? count_++ : kMostNodes;
  if (index >= kMostNodes) return 0;
  Node& child = nodes_[index];
  child.position = position;
  child.work = work;
  child.parent = parent;
  child.method = method;
  // Push the child onto its parent's list. A failed exchange stores the current head in `sibling`, ready for the retry.
  while (!first.compare_exchange_weak(child.sibling, index)) {
  }
  return index;
}

void CallTree::add(const Sample& sample) {
  const SampledFrame newest = sample.depth > 0 ? sample.frames[0] : SampledFrame{kNoMethod};
  uint32_t index = 0;
  for (size_t i = std::max<size_t>(sample.depth, 1); i-- > 0;) {
    index = i > 0 ? childOf(index, sample.frames[i].method, 0, Work::Other)
                  : childOf(index, newest.method, newest.position, sample.work);
    if (index == 0) break;
  }
  ++(index != 0 ? nodes_[index].samples : dropped_);
}

}  // namespace vm::profiler
