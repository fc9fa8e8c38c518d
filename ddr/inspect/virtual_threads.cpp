#include "ddr/inspect/virtual_threads.h"

#include <fmt/core.h>

#include <algorithm>

namespace ddr {

uint64_t virtualThreadOn(const Value& thread) {
  if (!thread.has("currentThread")) return 0;
  const uint64_t current = thread["currentThread"].number();
  return current == thread["javaThread"].number() ? 0 : current;
}

std::vector<uint64_t> allVirtualThreads(const Target& target, const HeapView& heap, Report& report) {
  const HeapView::Type* wanted = heap.typeNamed("java.lang.VirtualThread");
  if (wanted == nullptr) return {};
  std::vector<std::pair<uint64_t, uint64_t>> idsAndObjects;
  heap.forEachObject([&](uint64_t object, const HeapView::Type& type, uint64_t /*bytes*/) {
    if (&type != wanted) return;
    report.attempt([&] {
      if (virtualThreadState(target, heap, object) != "Terminated")
        idsAndObjects.emplace_back(heap.field(object, "tid"), object);
    });
  });
  std::ranges::sort(idsAndObjects);
  std::vector<uint64_t> threads;
  threads.reserve(idsAndObjects.size());
  for (const auto& [id, object] : idsAndObjects) threads.push_back(object);
  return threads;
}

std::string virtualThreadName(const HeapView& heap, uint64_t virtualThread) {
  const uint64_t name = heap.field(virtualThread, "name");
  const std::string text = name == 0 ? "" : heap.stringAt(name);
  return text.empty() ? fmt::format("#{}", heap.field(virtualThread, "tid")) : text;
}

// The VM has no names for the states in which a thread only waits for a carrier, or is about to leave one.
std::string virtualThreadState(const Target& target, const HeapView& heap, uint64_t virtualThread) {
  constexpr uint64_t kSuspendedBit = 0x100;  // the JDK sets it while another thread reads the stack
  const uint64_t state = heap.field(virtualThread, "state") & ~kSuspendedBit;
  for (const Constant& known : target.structure("vm::VirtualState").constants) {
    if (known.value == state) return known.name;
  }
  return "Runnable";
}

std::optional<Value> carrierOf(const Target& target, const HeapView& heap, uint64_t virtualThread) {
  const uint64_t carrier = heap.field(virtualThread, "carrierThread");
  const uint64_t thread = carrier == 0 ? 0 : heap.field(carrier, "eetop");
  return thread == 0 ? std::nullopt : std::optional(target.at("vm::Thread", thread));
}

std::optional<StackImageView> stackImageOf(const Target& target, const HeapView& heap, uint64_t virtualThread) {
  const uint64_t continuation = heap.field(virtualThread, "cont");
  const uint64_t chunk = continuation == 0 ? 0 : heap.field(continuation, "tail");
  // The VM keeps the image's length in `bottom`. An empty chunk keeps its arrays, for the next yield.
  if (chunk == 0 || heap.field(chunk, "bottom") == 0) return std::nullopt;
  return StackImageView(target, heap.field(chunk, "vmImage"), heap.field(chunk, "vmReferences"));
}

}  // namespace ddr
