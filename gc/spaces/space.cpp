#include "gc/spaces/space.h"

#include "gc/spaces/workers.h"
#include "port/backoff.h"

namespace gc {
namespace {

bool commitCards(AddressRange range) {
  const auto addressOfCard = [](uintptr_t address) { return reinterpret_cast<uintptr_t>(cardOf(memoryAt(address))); };
  const uintptr_t start = port::alignDown(addressOfCard(range.start), port::kPageSize);
  const uintptr_t end = port::alignUp(addressOfCard(range.end), port::kPageSize);
  return port::commit(memoryAt(start), end - start);
}

// Another thread may be using the byte, which an atomic addition of 0 does not disturb. It is written in assembly so
// that the compiler cannot turn it into a load.
void writeWithoutChange(uintptr_t address) { asm volatile("lock addb $0, (%0)" : : "r"(address) : "cc"); }

}  // namespace

Space::Space(const char* name, AddressRange range, size_t smallPagedBytes, const ObjectBitmap& bitmap)
    : reserved_(range),
      smallPagedBytes_(smallPagedBytes),
      bitmap_(bitmap),
      committedEnd_(range.start),
      untouchedStart_(range.start),
      top_(range.start) {
  std::string_view(name).copy(name_, sizeof(name_) - 1);
}

Space::~Space() { port::release(memoryAt(reserved_.start), committedEnd_ - reserved_.start); }

void Space::setCapacity(size_t bytes) {
  bytes = std::min(port::alignDown(bytes, port::kPageSize), reserved_.size());
  const bool shrinks = bytes < capacity_.exchange(bytes);
  const uintptr_t keptEnd = port::alignUp(std::max(reserved_.start + bytes, extent().end), port::kHugePageSize);
  // A space whose size swings by a page or two would spend its pauses on unmapping and on page faults.
  constexpr size_t kLeastReleasedBytes = 3 * port::kHugePageSize;
  if (keptEnd + kLeastReleasedBytes > committedEnd_) return;
  // A space that is growing will soon need the pages that were touched ahead of it.
  if (!shrinks && untouchedStart_ <= keptEnd) return;
  const port::LockGuard guard(commitLock_);
  for (port::Backoff backoff; touchers_ != 0;) backoff.pause(true);
  port::release(memoryAt(keptEnd), committedEnd_ - keptEnd);
  committedEnd_ = keptEnd;
  untouchedStart_ = std::min(untouchedStart_, keptEnd);
  touchedEnd_ = std::min(touchedEnd_, keptEnd);
}

Block Space::extend(size_t least, size_t preferred, size_t limit) {
  const uintptr_t limitAddress = reserved_.start + std::min(limit, reserved_.size());
  uintptr_t start = top_.load(std::memory_order_relaxed);
  uintptr_t end = 0;
  do {
    const size_t room = subtractOrZero(limitAddress, start);
    if (room < least) return {};
    end = start + std::min(room, preferred);
    if (end > committedEnd_.load(std::memory_order_acquire) && !commitUpTo(end)) return {};
  } while (!top_.compare_exchange_weak(start, end, std::memory_order_relaxed));
  return {{start, end}, start >= untouchedStart_};
}

bool Space::commitUpTo(uintptr_t end) {
  const port::LockGuard guard(commitLock_);
  const uintptr_t start = committedEnd_;
  if (end <= start) return true;
  // Commit an extra quarter of what is committed already, so that growth is geometric and needs few system calls.
  // If the system refuses that, it may still give what is needed now, and a collection cannot go on without it.
  const auto rounded = [&](uintptr_t at) { return std::min(port::alignUp(at, port::kHugePageSize), reserved_.end); };
  return commitNext({start, rounded(end + (start - reserved_.start) / 4)}) || commitNext({start, rounded(end)});
}

bool Space::commitNext(AddressRange range) {
  const auto [start, end] = range;
  if (!commitCards(range) || !bitmap_.commit(range)) return false;
  if (port::reserveAt(start, end - start, port::Access::ReadWrite, port::MemoryCategory::JavaHeap) == nullptr)
    return false;
  const uintptr_t hugeStart = std::max(start, reserved_.start + smallPagedBytes_);
  if (hugeStart < end) port::adviseHugePages(memoryAt(hugeStart), end - hugeStart);
  committedEnd_.store(end, std::memory_order_release);
  return true;
}

AddressRange Space::commitAhead(size_t bytes, size_t limit) {
  const uintptr_t start = port::alignUp(std::max(untouchedStart_, extent().end), port::kHugePageSize);
  const uintptr_t end = port::alignUp(std::min(extent().end + bytes, reserved_.start + limit), port::kHugePageSize);
  return start < end && commitUpTo(end) ? AddressRange{start, end} : AddressRange{};
}

// The write comes first, because a system call would keep every other thread from mapping memory, as malloc does, until
// the page had come. The call is then quick, unless the system has given only a small page.
void Space::touch(AddressRange page) {
  {
    const port::LockGuard guard(commitLock_);
    if (page.end > committedEnd_) return;
    ++touchers_;
  }
  writeWithoutChange(page.start);
  --touchers_;
  port::populate(memoryAt(page.start), page.size());
}

void Pages::touch() const {
  const Stripes hugePages{range, port::kHugePageSize};
  for (size_t i = 0; i < hugePages.count(); ++i)
    space != nullptr ? space->touch(hugePages[i]) : port::populate(memoryAt(hugePages[i].start), hugePages[i].size());
}

bool Space::commitBitsIn(const ObjectBitmap& other) {
  const port::LockGuard guard(commitLock_);
  return other.commit(committed());
}

void Space::touchCapacity() {
  const uintptr_t start = std::max(touchedEnd_, reserved_.start);
  const uintptr_t end = reserved_.start + capacity();
  if (end <= start || !commitUpTo(end)) return;
  port::populate(memoryAt(start), end - start);
  touchedEnd_ = end;
}

bool Space::adopt(size_t bytes) {
  adoptedEnd_ = extend(bytes, bytes, capacity()).end;
  return adoptedEnd_ != 0;
}

void Space::discardAboveTop() {
  const uintptr_t start = port::alignUp(std::max(extent().end, adoptedEnd_), port::kPageSize);
  if (start >= committedEnd_) return;
  port::discard(memoryAt(start), committedEnd_ - start);
  untouchedStart_ = std::min(untouchedStart_, start);
}

void Space::lowerTop(uintptr_t top) {
  untouchedStart_ = std::max(untouchedStart_, extent().end);
  top_ = top;
}

Object* Space::indexRun(AddressRange run) const {
  for (uintptr_t address = run.start; address < run.end;) {
    Object* object = objectAt(address);
    if (headerOf(object) == 0) {
      address += kNarrowAlignment;
      continue;
    }
    if (!hasValidHeader(object, run.end)) return object;
    bitmap_.set(address);
    address += heapSize(object);
  }
  return nullptr;
}

bool hasValidHeader(const Object* object, uintptr_t limit) {
  if (!port::kMetadataRange.contains(object->shapeAddress) || object->shapeAddress % alignof(Shape) != 0) return false;
  const Shape& shape = object->shape();
  if (shape.kind > ShapeKind::PrimitiveArray) return false;
  const size_t room = limit - addressOf(object);
  const size_t fixedBytes = isArray(shape) ? Array::kElementsOffset : shape.instanceSize;
  return fixedBytes >= sizeof(Object) && fixedBytes <= room && heapSize(object) <= room;
}

}  // namespace gc
