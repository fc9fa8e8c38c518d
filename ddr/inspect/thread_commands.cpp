// The inspector's commands for platform and virtual threads, and their stacks.
#include <fmt/core.h>

#include "ddr/inspect/commands.h"
#include "ddr/inspect/virtual_threads.h"

namespace ddr {
namespace {

void showFrame(const Invocation& call, const HeapView& heap, const JavaFrame& frame, bool withSlots) {
  call.report.attempt([&] {
    std::vector<Cell> cells{{"at", methodName(call.target, frame.method)}, {"bci", frame.bci}, {"kind", frame.kind}};
    if (int line = lineNumber(call.target, frame.method, frame.bci); line >= 0)
      cells.insert(cells.begin() + 1, {"line", line});
    if (isObsolete(frame.method)) cells.push_back({"body", "obsolete"});
    call.report.add(cells, 1);
  });
  for (size_t i = 0; withSlots && i < frame.slots.size(); ++i) {
    call.report.add(
        {{"slot", frame.slots[i].name}, {"value", frame.slots[i].bits ? heap.describe(*frame.slots[i].bits) : "none"}},
        2);
  }
}

// A carrier's stack starts with the frames of the virtual thread that it carries.
void showFrames(const Invocation& call, bool withSlots) {
  HeapView heap(call.target, call.report);
  for (const Value& thread : allThreads(call.target, call.report)) {
    std::string name = "?";
    call.report.attempt([&] { name = heap.threadName(thread); });
    if (!call.selects(name) && !call.selects(hex(thread.address()))) continue;
    call.report.add({{"thread", name}, {"address", hex(thread.address())}});
    for (bool wasVirtual = false; const JavaFrame& frame : framesOf(call.target, thread, call.report)) {
      if (frame.isOfVirtualThread && !wasVirtual) {
        call.report.attempt([&] {
          const uint64_t carried = virtualThreadOn(thread);
          call.report.add({{"virtual-thread", carried == 0 ? "(changing)" : virtualThreadName(heap, carried)}}, 1);
        });
      } else if (wasVirtual && !frame.isOfVirtualThread) {
        call.report.add({{"carrier", name}}, 1);
      }
      wasVirtual = frame.isOfVirtualThread;
      showFrame(call, heap, frame, withSlots);
    }
  }
}

std::vector<JavaFrame> virtualFramesOf(const Invocation& call, const HeapView& heap, uint64_t thread) {
  if (std::optional<StackImageView> image = stackImageOf(call.target, heap, thread))
    return framesOf(call.target, *image, call.report);
  const std::optional<Value> carrier = carrierOf(call.target, heap, thread);
  if (!carrier) return {};
  std::vector<JavaFrame> frames = framesOf(call.target, *carrier, call.report);
  std::erase_if(frames, [](const JavaFrame& frame) { return !frame.isOfVirtualThread; });
  return frames;
}

enum class Detail : uint8_t { Threads, Frames, Slots };

void showVirtual(const Invocation& call, Detail detail) {
  const HeapView heap(call.target, call.report);
  for (uint64_t thread : allVirtualThreads(call.target, heap, call.report)) {
    call.report.attempt([&] {
      const std::string name = virtualThreadName(heap, thread);
      const uint64_t id = heap.field(thread, "tid");
      if (!call.selects(name) && !call.selects(hex(thread)) && !call.selects(fmt::format("#{}", id))) return;
      std::vector<Cell> cells{{"virtual-thread", name},
                              {"id", id},
                              {"object", hex(thread)},
                              {"state", virtualThreadState(call.target, heap, thread)}};
      if (std::optional<Value> carrier = carrierOf(call.target, heap, thread))
        cells.emplace_back("carrier", heap.threadName(*carrier));
      call.report.add(cells);
      if (detail == Detail::Threads) return;
      for (const JavaFrame& frame : virtualFramesOf(call, heap, thread))
        showFrame(call, heap, frame, detail == Detail::Slots);
    });
  }
}

// Since JDK 21, what only a platform thread has is in a separate object. That is null while the thread is constructed.
uint64_t statusOf(const HeapView& heap, uint64_t javaThread) {
  const uint64_t holder =
      heap.typeNamed("java.lang.Thread$FieldHolder") == nullptr ? javaThread : heap.field(javaThread, "holder");
  return holder == 0 ? 0 : heap.field(holder, "threadStatus");
}

}  // namespace

void showThreads(const Invocation& call) {
  HeapView heap(call.target, call.report);
  for (const Value& thread : allThreads(call.target, call.report)) {
    call.report.attempt([&] {
      std::vector<Cell> cells{{"thread", heap.threadName(thread)},
                              {"address", hex(thread.address())},
                              {"tid", threadField(thread, "identity", "osId").number()},
                              {"state", threadField(thread, "safepoint", "state").enumName()}};
      uint64_t object = thread["javaThread"].number();
      const uint64_t bits = object == 0 ? 0 : statusOf(heap, object);
      for (const Constant& status : call.target.structure("vm::JavaStatus").constants) {
        if (object != 0 && status.value == bits) cells.emplace_back("status", status.name);
      }
      if (uint64_t carried = virtualThreadOn(thread)) cells.emplace_back("carries", virtualThreadName(heap, carried));
      call.report.add(cells);
    });
  }
}

void showStacks(const Invocation& call) { showFrames(call, false); }
void showStackSlots(const Invocation& call) { showFrames(call, true); }

void showVirtualThreads(const Invocation& call) { showVirtual(call, Detail::Threads); }
void showVirtualStacks(const Invocation& call) { showVirtual(call, Detail::Frames); }
void showVirtualStackSlots(const Invocation& call) { showVirtual(call, Detail::Slots); }

}  // namespace ddr
