// Counts samples by their stacks, which share their callers. Signal handlers on any number of threads add to it.
#pragma once

#include <atomic>
#include <span>

#include "vm/profiler/sample.h"

namespace vm::profiler {

class CallTree {
 public:
  static constexpr uint32_t kMostNodes = 1 << 21;

  // The newest frame of a stack has a node for each position and kind of work; its callers have neither.
  struct Node {
    std::atomic<MethodKey> method;  // zero until the node is filled in
    uint32_t position;
    Work work;
    uint32_t parent;  // indexes of nodes; 0 is the root
    uint32_t sibling;
    std::atomic<uint32_t> firstChild;
    std::atomic<uint32_t> samples;
  };

  // `memory` is zeroed, and has room for kMostNodes.
  explicit CallTree(void* memory) : nodes_(static_cast<Node*>(memory)) {}

  void add(const Sample& sample);
  // Keeps a node from counting further samples, once its method's address may come to mean another.
  void close(uint32_t index) { nodes_[index].method = kClosed; }

  // With the root. The last few may not be filled in yet.
  [[nodiscard]] std::span<const Node> nodes() const { return {nodes_, std::min(count_.load(), kMostNodes)}; }
  [[nodiscard]] uint32_t droppedSamples() const { return dropped_; }

 private:
  static constexpr MethodKey kClosed = ~MethodKey{0};

  // Zero if the tree is full.
  uint32_t childOf(uint32_t parent, MethodKey method, uint32_t position, Work work);

  Node* nodes_;
  std::atomic<uint32_t> count_ = 1;
  std::atomic<uint32_t> dropped_ = 0;
};

}  // namespace vm::profiler
