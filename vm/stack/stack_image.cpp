#include "vm/stack/stack_image.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "gc/client.h"
#include "port/address_map.h"
#include "port/check.h"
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

// A run is copied with the return address into its stub, because that ends a cursor's walk of it.
size_t copiedBytesOf(const StackImage::Run& run) {
  return (run.hasRegisters ? sizeof(SavedRegisters) : 0) + run.bytes + sizeof(uintptr_t);
}

// A thread parks at the same few calls again and again, so measuring remembers them by their return addresses. It does
// so only for a frame that holds no lock and has no saved registers, and whose code has a token (see
// continuations/stack_chunk.cpp). The token keeps the code, and so the address, in use until the next collection.
struct alignas(uint64_t) PlainFrame {
  uint32_t pc;
  uint16_t bytes;
  uint8_t objectCount;
  Type result;
};
constinit std::atomic<PlainFrame> plainFrames[256];
static_assert(std::atomic<PlainFrame>::is_always_lock_free && port::kCodeCacheRange.end <= UINT32_MAX);

bool canBeUnloaded(const Method& method) { return !method.version().loader->isPermanent; }

// Moves each reference that it visits in an image to the list of objects, and leaves a link in its place.
class RootLinker final : public gc::SlotVisitor {
 public:
  RootLinker(const uint8_t* image, Ref<Array> objects) : image_(image), objects_(objects) {}

  void visit(gc::Object*& slot) override { link(&slot, slot, 0); }
  void visit(gc::CompressedRef& slot) override { link(&slot, slot.get(), kCompressedBit); }
  void append(gc::Object* object) { objects_->store(count++, Ref<Object>(static_cast<Object*>(object))); }

  uint32_t lastLink = 0;
  uint32_t count = 0;

 private:
  void link(void* slot, gc::Object* object, uint32_t kind) {
    if (object == nullptr) return;
    std::memcpy(slot, &lastLink, sizeof lastLink);
    lastLink = (static_cast<uint8_t*>(slot) - image_) | kind;
    append(object);
  }

  const uint8_t* image_;
  Ref<Array> objects_;
};

template <typename Visit>
void forEachCompiledFrame(StackImage image, Visit visit) {
  auto visitRun = [&](uintptr_t offset) {
    if (offset == 0) return;
    const auto exitSp = reinterpret_cast<uintptr_t>(image.runAt(offset).frames().data());
    for (CompiledFrame frame(exitSp); frame; frame = CompiledFrame(frame.callerExitSp())) visit(frame);
  };
  visitRun(image.header().newestRun);
  for (const Frame& record : image.records()) visitRun(record.exitSp);
}

}  // namespace

void StackImage::settle(Ref<Array> objects) const {
  RootLinker linker(start_, objects);
  linker.count = header().lockCount;
  forEachCompiledFrame(*this, [&](const CompiledFrame& frame) { frame.visitRoots(linker); });
  for (const Slot* calleeSlots = nullptr; Frame record : records()) {
    record.slots = slots().data() + reinterpret_cast<uintptr_t>(record.slots);
    if (record.method != nullptr) visitInterpretedRoots(record, calleeSlots, linker);
    calleeSlots = record.slots;
  }
  header().lastRootLink = linker.lastLink;
  header().rootsEnd = linker.count;

  forEachCompiledFrame(*this, [&](const CompiledFrame& frame) {
    VM_CHECK(frame.code().token() != nullptr);
    linker.append(frame.code().token());
  });
  for (const Frame& record : records()) {
    if (record.method != nullptr && canBeUnloaded(*record.method))
      linker.append(record.method->version().mirror().get());
  }
  header().objectCount = linker.count;
  header().isSettled = true;
}

void StackImage::putRootsInto(StackImage target, Ref<Array> objects) const {
  size_t index = header().rootsEnd;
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

// A frame also lists a lock that it is still waiting for, and an eliminated object as null.
void StackImageWriter::addLock(const Thread& thread, Object* object) {
  if (object != nullptr && object->lockOwner == thread.lockId) locks.push_back(object);
}

void StackImageWriter::addLocks(const Thread& thread, const CompiledFrame& frame) {
  for (Chunk chunk = frame.site().scope; chunk != 0;) {
    const Scope scope = frame.code().debugInfo.scope(chunk);
    for (const FrameValue& monitor : frame.readValues(scope.monitors)) addLock(thread, monitor.slot.object());
    chunk = scope.caller;
  }
}

// Returns the type of the run's result.
Type StackImageWriter::measureRun(const Thread& thread, uintptr_t exitSp, const Frame* boundary, Type calleeResult) {
  StackImage::Run run{.result = calleeResult, .calleeResult = calleeResult};
  uintptr_t end = exitSp;
  for (;;) {
    const uintptr_t pc = *reinterpret_cast<const uintptr_t*>(end);
    std::atomic<PlainFrame>& remembered = plainFrames[pc % std::size(plainFrames)];
    if (const PlainFrame known = remembered.load(std::memory_order_relaxed); known.pc == pc) {
      run.result = known.result;
      objectCount += known.objectCount;
      end += known.bytes;
      continue;
    }
    const CompiledFrame frame(end);
    if (!frame) break;
    CompiledMethod& code = frame.code();
    const Site& site = frame.site();
    const size_t objects = code.debugInfo.rootCount(site.roots) + 1;
    const size_t bytes = frame.callerExitSp() - end;
    run.hasRegisters |= site.kind == SiteKind::SlowPath;
    run.result = code.method->returnType;
    objectCount += objects;
    end += bytes;
    if (site.holdsLocks) addLocks(thread, frame);
    if (code.token() == nullptr) {
      withoutToken.push_back(&code);
    } else if (!site.holdsLocks && site.kind != SiteKind::SlowPath && bytes <= UINT16_MAX && objects <= UINT8_MAX) {
      remembered.store(
          {static_cast<uint32_t>(pc), static_cast<uint16_t>(bytes), static_cast<uint8_t>(objects), run.result},
          std::memory_order_relaxed);
    }
  }
  run.bytes = end - exitSp;
  runs_.push_back({run, exitSp, boundary});
  wordCount += (sizeof run + copiedBytesOf(run)) / sizeof(uint64_t);
  header.nativeBytes += run.bytes + kBytesAroundRun;
  return run.result;
}

void StackImageWriter::forgetCode() {
  for (std::atomic<PlainFrame>& frame : plainFrames) frame.store({}, std::memory_order_relaxed);
}

bool StackImageWriter::measure(const Thread& thread, const Frame& base) {
  records_ = {thread.stack.frame, &base};
  // The oldest record is the boundary through which `base` called the frames.
  for (const Frame& record : records_.first(records_.size() - 1)) {
    if (record.method == nullptr && boundaryKindOf(record) != BoundaryKind::TierChange) return false;
  }
  locks.clear();
  withoutToken.clear();
  runs_.clear();
  const Slot* slots = records_.back().slots;
  header = {static_cast<uint32_t>(records_.size()), static_cast<uint32_t>(firstFreeSlot(records_.front()) - slots)};
  wordCount = (sizeof header + records_.size_bytes()) / sizeof(uint64_t) + header.slotCount;
  objectCount = 0;

  Type result = thread.stack.exitSp == 0 ? Type::Void : measureRun(thread, thread.stack.exitSp, nullptr, Type::Int);
  const Slot* slotsEnd = slots;
  for (const Frame& record : records_) {
    slotsEnd = std::max<const Slot*>(slotsEnd, firstFreeSlot(record));
    if (record.method == nullptr) {
      if (record.exitSp != 0) result = measureRun(thread, record.exitSp, &record, result);
      continue;
    }
    result = record.method->returnType;
    objectCount += mostRootsOf(record) + (canBeUnloaded(*record.method) ? 1 : 0);
    if (record.ip == nullptr) continue;
    for (Slot monitor : monitorsOf(record)) addLock(thread, monitor.object());
  }
  objectCount += locks.size();
  header.objectCount = header.lockCount = locks.size();
  header.interpreterBytes = (slotsEnd - slots) * sizeof(Slot) + records_.size_bytes();
  return true;
}

void StackImageWriter::write(uint64_t* words) const {
  const StackImage image(words);
  image.header() = header;
  const Slot* slots = records_.back().slots;
  std::ranges::transform(records_, image.records().begin(), [&](const Frame& record) {
    return Frame{record.ip, reinterpret_cast<Slot*>(record.slots - slots), record.method, 0};
  });
  auto* next = reinterpret_cast<uint8_t*>(std::copy_n(slots, header.slotCount, image.slots().data()));
  for (const auto& [run, exitSp, boundary] : runs_) {
    const uint32_t offset = next - reinterpret_cast<uint8_t*>(words);
    if (boundary == nullptr) {
      image.header().newestRun = offset;
    } else {
      image.records()[boundary - records_.data()].exitSp = offset;
    }
    std::memcpy(next, &run, sizeof run);
    const auto* source = reinterpret_cast<const uint8_t*>(exitSp) - (run.hasRegisters ? sizeof(SavedRegisters) : 0);
    next = std::copy_n(source, copiedBytesOf(run), next + sizeof run);
  }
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
  const StackImage original(image.data());
  if (original.header().isSettled) original.putRootsInto(StackImage(words_.data()), objects);
}

}  // namespace vm
