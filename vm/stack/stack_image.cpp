#include "vm/stack/stack_image.h"

#include <algorithm>
#include <cstring>

#include "gc/client.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/stack/interpreted_frame.h"

namespace vm {
namespace {

// A link is an offset in the image, whose lowest bit says that the reference there is compressed. 0 ends the chain.
constexpr uint32_t kCompressedBit = 1;

// The most native stack that the C++ frames and stubs take which resume one run.
#ifdef VM_SANITIZED
constexpr size_t kBytesAroundRun = 4096;
#else
constexpr size_t kBytesAroundRun = 1280;
#endif

}  // namespace

// Moves each reference that it visits on the stack to the list of roots, and links its place in the image.
class StackImageWriter::RootLinker final : public gc::SlotVisitor {
 public:
  explicit RootLinker(StackImageWriter& writer) : writer_(writer) {}

  // Says where in the image the slots that are visited next have been copied to.
  void map(const void* source, size_t offset) { toOffset_ = offset - reinterpret_cast<uintptr_t>(source); }

  void visit(gc::Object*& slot) override { link(&slot, slot, 0); }
  void visit(gc::CompressedRef& slot) override { link(&slot, slot.get(), kCompressedBit); }

  uint32_t lastLink = 0;

 private:
  void link(const void* slot, gc::Object* object, uint32_t kind) {
    if (object == nullptr) return;
    const auto offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(slot) + toOffset_);
    std::memcpy(reinterpret_cast<uint8_t*>(writer_.words.data()) + offset, &lastLink, sizeof lastLink);
    lastLink = offset | kind;
    writer_.roots.push_back(static_cast<Object*>(object));
  }

  StackImageWriter& writer_;
  uintptr_t toOffset_ = 0;
};

void StackImage::putRootsInto(StackImage target, Ref<Array> objects) const {
  size_t index = header().rootCount;
  for (uint32_t link = header().lastRootLink; link != 0;) {
    const uint32_t offset = link & ~kCompressedBit;
    const bool isCompressed = (link & kCompressedBit) != 0;
    std::memcpy(&link, start_ + offset, sizeof link);
    Object* object = objects->load(--index).get();
    if (isCompressed) {
      *reinterpret_cast<gc::CompressedRef*>(target.start_ + offset) = gc::CompressedRef::of(object);
    } else {
      *reinterpret_cast<Object**>(target.start_ + offset) = object;
    }
  }
}

size_t StackImageWriter::append(const void* source, size_t bytes) {
  const size_t offset = words.size() * sizeof(uint64_t);
  const auto* first = static_cast<const uint64_t*>(source);
  words.insert(words.end(), first, first + bytes / sizeof(uint64_t));
  return offset;
}

// A frame also lists a lock that it is still waiting for, and an eliminated object as null.
void StackImageWriter::addLock(const Thread& thread, Object* object) {
  if (object != nullptr && object->lockOwner == thread.lockId) locks.push_back(object);
}

// `result` comes in as the type that the run's callee returns, and goes out as the type that the run returns.
uint32_t StackImageWriter::appendRun(const Thread& thread, uintptr_t exitSp, bool hasRegisters, RootLinker& linker,
                                     Type& result) {
  StackImage::Run run{.calleeResult = result, .hasRegisters = hasRegisters};
  const size_t firstFrame = code.size();
  uintptr_t end = exitSp;
  for (CompiledFrame frame(end); frame; frame = CompiledFrame(end)) {
    code.push_back(&frame.code());
    end = frame.callerExitSp();
  }
  if (code.size() > firstFrame) result = code.back()->method->returnType;
  run.bytes = end - exitSp;
  run.result = result;
  const size_t offset = append(&run, sizeof run);
  // The return address into the stub is copied too, because it ends a cursor's walk of the run.
  const uintptr_t start = exitSp - (hasRegisters ? sizeof(SavedRegisters) : 0);
  const auto* source = reinterpret_cast<const void*>(start);
  linker.map(source, append(source, end - start + sizeof(uintptr_t)));

  for (CompiledMethod* method : std::span(code).subspan(firstFrame)) {
    const CompiledFrame frame(exitSp, method);
    exitSp = frame.callerExitSp();
    const Site& site = frame.site();
    frame.visitRoots(site, linker);
    for (Chunk chunk = site.holdsLocks ? site.scope : 0; chunk != 0;) {
      const Scope scope = frame.code().debugInfo.scope(chunk);
      for (const FrameValue& monitor : frame.readValues(scope.monitors)) addLock(thread, monitor.slot.object());
      chunk = scope.caller;
    }
  }
  StackImage(words.data()).header().nativeBytes += run.bytes + kBytesAroundRun;
  return offset;
}

bool StackImageWriter::capture(const Thread& thread, const Frame& base) {
  const std::span<const Frame> records(thread.stack.frame, &base);
  // The oldest record is the boundary through which `base` called the frames.
  for (const Frame& record : records.first(records.size() - 1)) {
    if (record.method == nullptr && boundaryKindOf(record) != BoundaryKind::TierChange) return false;
  }
  words.clear(), roots.clear(), locks.clear(), code.clear(), unloadableTypes.clear();
  const std::span<const Slot> slots(records.back().slots, firstFreeSlot(records.front()));
  const StackImage::Header header{static_cast<uint32_t>(records.size()), static_cast<uint32_t>(slots.size())};
  append(&header, sizeof header);
  append(records.data(), records.size_bytes());
  const size_t slotsOffset = append(slots.data(), slots.size_bytes());

  RootLinker linker(*this);
  Type result = Type::Void;
  const uint32_t newestRun =
      thread.stack.exitSp == 0 ? 0 : appendRun(thread, thread.stack.exitSp, true, linker, result);
  const Slot* slotsEnd = slots.data();
  for (size_t i = 0; i < records.size(); ++i) {
    const Frame& record = records[i];
    uint32_t run = 0;
    if (record.method != nullptr) {
      linker.map(slots.data(), slotsOffset);
      visitInterpretedRoots(thread, record, linker);
      for (Slot monitor : record.ip != nullptr ? monitorsOf(record) : std::span<const Slot>())
        addLock(thread, monitor.object());
      if (!record.method->holder->loader->isPermanent) unloadableTypes.push_back(record.method->holder);
      result = record.method->returnType;
    } else if (record.exitSp != 0) {
      run = appendRun(thread, record.exitSp, false, linker, result);
    }
    slotsEnd = std::max<const Slot*>(slotsEnd, firstFreeSlot(record));
    Frame& copy = StackImage(words.data()).records()[i];
    copy.slots = reinterpret_cast<Slot*>(record.slots - slots.data());
    copy.exitSp = run;
  }

  StackImage::Header& written = StackImage(words.data()).header();
  written.newestRun = newestRun;
  written.lastRootLink = linker.lastLink;
  written.rootCount = roots.size();
  written.interpreterBytes = (slotsEnd - slots.data()) * sizeof(Slot) + records.size_bytes();
  return true;
}

StackImageView::StackImageView(std::span<uint64_t> image, Ref<Array> objects) : words_(image.begin(), image.end()) {
  const StackImage copy(words_.data());
  auto exitSpOf = [&](uintptr_t run) {
    return run == 0 ? 0 : reinterpret_cast<uintptr_t>(copy.runAt(run).frames().data());
  };
  for (Frame& record : copy.records()) {
    record.slots = copy.slots().data() + reinterpret_cast<uintptr_t>(record.slots);
    record.exitSp = exitSpOf(record.exitSp);
  }
  standIn_.lockId = kUnmountedLockId;
  standIn_.stack.frame = copy.records().data();
  standIn_.stack.oldestFrame = &copy.records().back();
  standIn_.stack.exitSp = exitSpOf(copy.header().newestRun);
  refresh(image, objects);
}

void StackImageView::refresh(std::span<uint64_t> image, Ref<Array> objects) {
  StackImage(image.data()).putRootsInto(StackImage(words_.data()), objects);
}

}  // namespace vm
